// Rules with a period of days or more: what their days count, and which months a quarter has.
#include "schedule/finisher.hpp"
#include "schedule/ranked_days.hpp"
#include "schedule/times.hpp"

namespace sched::grammar {
namespace {

bool counts_from_end(const ast::Item& item) {
  if (const auto* days = std::get_if<ast::MonthDays>(&item.value)) return days->first < 0;
  if (const auto* day = std::get_if<ast::BusinessDay>(&item.value)) return day->rank < 0;
  const auto* ranked = std::get_if<ast::RankedWeekday>(&item.value);
  return ranked && ranked->rank < 0;
}

class CalendarFinisher : Finisher {
  using enum ast::CalendarUnit;

 public:
  using Finisher::Finisher;

  void finish() {
    if (const Factor* hours = draft_.find(Wording::bare_hours)) refuse_bare_hours(match_, hours->span);
    if (const Factor* open = draft_.find(Wording::open_window); open && !draft_.find(Kind::clock))
      match_.complain(open->span, "names no time to run at", "write 'at', or give a period of hours or less");
    if (const Factor* whole = draft_.find(Wording::whole_months); whole && !has_unit(day) && draft_.count_days() == 1)
      match_.complain(whole->span, "allows each of its days", "name the day to run on, or write 'from' and 'until'");
    for (Factor& factor : factors_) {
      if (factor.wording == Wording::counted_day && holds<ast::MonthDays, ast::BusinessDay>(factor.items))
        count_in_unit(factor);
    }
    check_days_fit();
    move_quarters();
    allow();
    take_time_of_until();
    if (rule_.offsets)
      refuse_clause(rule_.offsets->span, "a period of days or more", "give the whole time, as in 'at 09:15'");
    if (rule_.otherwise && !rule_.otherwise->business && rule_.forbidden.empty()) {
      refuse(rule_.otherwise->span, "'else' moves a forbidden day, but this rule forbids none",
             "add a 'not', as in 'not [sat sun]'; a month's last day is #-1");
    }
  }

  /// A dated `from` begins the first quarter.
  void allow() {
    const bool own = draft_.period && draft_.period->is_quarterly();
    const Period* quarterly = own                                              ? &*draft_.period
                              : draft_.longer && draft_.longer->is_quarterly() ? &*draft_.longer
                                                                               : nullptr;
    const int place = quarterly ? place_in_quarter(*quarterly) : 0;
    const bool names_days = draft_.find_day() != nullptr;
    draft_.allowed.allow(match_, rule_);
    if (!quarterly) return;
    const ast::Date* from = rule_.from && rule_.from->date ? &*rule_.from->date : nullptr;
    const auto* fixed = std::get_if<ast::CalendarDate>(from);
    const auto* ranked = std::get_if<ast::RankedDate>(from);
    // With no month to name, only the day of `from` itself can be counted from it.
    if (!fixed && !ranked && rule_.from && (from || rule_.from->is_now()) && !names_days && own) {
      std::get<ast::Every>(rule_.head).period = ast::CalendarStep{3, month};
      return;
    }
    const std::chrono::month first = fixed ? fixed->month : ranked ? ranked->month : std::chrono::January;
    const Span span = quarterly->every.span;
    add_quarter_months(place + static_cast<int>(unsigned{first}) - 1, span,
                       rule_.allowed.emplace_back(ast::Set{{}, span}).items);
  }

 private:
  /// In `every tuesday until 28 feb at 2pm`, the only time that is named is that of the runs too.
  void take_time_of_until() {
    const auto may_hold_times = [](const ast::Set& set) {
      const auto is_timed_group = [](const ast::Item& item) {
        const auto* group = std::get_if<ast::Set>(&item.value);
        return group && holds<ast::Time, ast::Window, ast::SetName>(group->items);
      };
      return holds<ast::Time, ast::Window, ast::WeeklyWindow, ast::SetName, ast::SetFile, ast::Difference>(set.items) ||
             std::ranges::any_of(set.items, is_timed_group);
    };
    if (!draft_.until_at || !rule_.until || !rule_.until->time || rule_.until->offset || !rule_.at.empty() ||
        draft_.daypart)
      return;
    if ((rule_.from && (rule_.from->time || rule_.from->is_now())) ||
        std::ranges::any_of(rule_.allowed, may_hold_times))
      return;
    rule_.at.push_back({*rule_.until->time, *draft_.until_at});
  }

  /// In `last day of every quarter starting february 1`, a `from` on the 1st of a month begins the first quarter.
  void move_quarters() {
    const auto* from = rule_.from && rule_.from->date ? std::get_if<ast::CalendarDate>(&*rule_.from->date) : nullptr;
    if (!from || from->day != std::chrono::day{1}) return;
    for (Factor& factor : factors_) {
      if (factor.wording != Wording::in_quarters) continue;
      for (ast::Item& group : factor.items) {
        for (ast::Item& item : std::get<ast::Set>(group.value).items) {
          if (auto* months = std::get_if<ast::Months>(&item.value))
            months->last = months->first += (from->month - std::chrono::January) % 3;
        }
      }
    }
  }

  /// `the 31st day` counts days of the rule's own unit, and `every year on the last business day` is in December.
  void count_in_unit(Factor& factor) const {
    const bool all_days = holds<ast::MonthDays>(factor.items);
    if (all_days && has_unit(week)) {
      match_.complain(factor.span, "is ambiguous: people count the days of a week differently",
                      "name the weekday, or write a day of the month as in '#1'");
    }
    const auto says_where = [](const Factor& other) {
      return other.wording != Wording::counted_day && (other.kind == Kind::month || !other.is_simple());
    };
    if (!has_unit(year) || std::ranges::any_of(factors_, says_where)) return;
    factor.kind = Kind::date;
    for (ast::Item& item : factor.items) {
      const auto* ranked = std::get_if<ast::BusinessDay>(&item.value);
      if (const auto* days = std::get_if<ast::MonthDays>(&item.value)) {
        item.value = year_days({days->first, days->last});
      } else if (ranked && !all_days && std::abs(ranked->rank) <= most_business_days_in_year) {
        const std::chrono::month edge = ranked->rank > 0 ? std::chrono::January : std::chrono::December;
        item.value = ast::Set{{item, {ast::Months{edge, edge}, item.span}}, item.span};
      } else {
        refuse(item.span, "a yearly rule that names a day must name its month");
      }
    }
  }

  /// `every month on monday` and `every 2 weeks on the 15th` name days of another unit than their period's.
  void check_days_fit() const {
    const Factor* days = draft_.find_day();
    if (!days || days->lead != Factor::Lead::on || !draft_.period || draft_.recurs || draft_.every) return;
    const bool adds_up = draft_.allowed.adds_up();
    const bool several = draft_.count_days() > 1;
    for (std::size_t at = 0; at < factors_.size(); ++at) {
      const Factor& factor = factors_[at];
      const auto narrows = [&](std::size_t next) {
        return next < factors_.size() && factors_[next].is_day() && !factors_[next].begins_term();
      };
      if (!factor.is_day() || (adds_up ? narrows(at + 1) || (&factor != days && narrows(at)) : several)) continue;
      const bool monthly =
          factor.kind == Kind::month_day || (factor.kind == Kind::weekday && holds<ast::RankedWeekday>(factor.items));
      if (factor.kind == Kind::weekday && !monthly && factor.recurrence != Repetition::each &&
          (has_unit(month) || (has_unit(year) && draft_.find(Kind::month)))) {
        match_.complain(factor.span, "is ambiguous: it may be one such day of the month, or each",
                        fmt::format("write 'the first {0}' or '[{0}]'", ast::print(factor.items[0])));
      }
      if (has_unit(week) && monthly && factor.wording != Wording::hash_day) {
        match_.complain(factor.span, "is ambiguous: it may be meant every month, or only in the weeks that count",
                        fmt::format("write 'every month on {}' or '{} on {}'", text(factor.span),
                                    text(draft_.period->every.span), ast::print(ast::Set{factor.items})));
      }
    }
  }

  /// `every quarter on the last day` counts from the end of the unit that it names.
  [[nodiscard]] int place_in_quarter(const Period& quarterly) const {
    const auto at_end = [](const Factor& factor) {
      return factor.is_time() || (factor.kind != Kind::block && std::ranges::all_of(factor.items, counts_from_end));
    };
    if (quarterly.wording == Period::Wording::each_quarter && draft_.find_day() &&
        std::ranges::all_of(factors_, at_end))
      return 2;
    for (const Factor& factor : factors_) {
      const bool shifted = factor.first_as<ast::Shifted>() != nullptr;
      if (!shifted && (factor.kind == Kind::block || std::ranges::none_of(factor.items, counts_from_end))) continue;
      match_.complain(
          factor.span, "is ambiguous: it may be in the quarter's first month or in its last",
          fmt::format("write '{0} of every quarter' or 'every month in [jan apr jul oct] on {0}'", text(factor.span)));
    }
    return 0;
  }
};

}  // namespace

void finish_calendar(const Match& match, RuleDraft& draft) { CalendarFinisher{match, draft}.finish(); }
void add_allowed_sets(const Match& match, RuleDraft& draft) { CalendarFinisher{match, draft}.allow(); }

}  // namespace sched::grammar
