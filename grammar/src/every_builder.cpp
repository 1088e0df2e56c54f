// Rules with a period: which one is meant, and which wordings it leaves in doubt.
#include "phrase_actions.hpp"
#include "rule_draft.hpp"
#include "sched/ast/print.hpp"
#include "sched/text/names.hpp"

namespace sched::grammar {
namespace {

using Step = ast::CalendarStep;

bool counts_from_end(const ast::Item& item) {
  return std::visit(
      []<class Sort>(const Sort& day) {
        if constexpr (requires { day.rank; }) return day.rank < 0;
        if constexpr (std::is_same_v<Sort, ast::MonthDays>) return day.first < 0;
        return false;
      },
      item.value);
}

class EveryBuilder : RuleDraft {
 public:
  explicit EveryBuilder(const RuleDraft& draft) : RuleDraft(draft) {}

  void build() {
    ast::Every every = parts_.head ? std::get<ast::Every>(parts_.head->value) : implied_period();
    // `every day on the hour`
    if (rule_.offsets && every == ast::Every{Step{}} && !find_kind(Factor::Kind::clock))
      every.period = implied_period().period;
    const Step* step = std::get_if<Step>(&every.period);
    rule_.head = every;
    check_periods(step);
    check_ranks(step);
    check_wording(step);
    check_night();
    check_frequency(every);
    check_count(every);
    if (step) count_days_in(step->unit);
    if (step) check_days_fit(*step);
    if (!step) check_bare_hour();
    take_bare_dates();

    const bool times_differ =
        parts_.allowed.adds_up() && std::ranges::count(factors_, Factor::Kind::clock, &Factor::kind) > 1;
    if (!step && times_differ)
      refuse_clause(find_kind(Factor::Kind::clock)->span, "a period of hours or less", "join two rules with 'also'");
    if (!step) keep_bare_times_as_a_set();
    const int quarter_month = ends_quarters() ? 2 : 0;
    const bool names_days = find(&Factor::is_day) != nullptr;
    parts_.allowed.allow(rule_);
    if (const Piece* quarterly = find_quarterly()) add_quarters(quarter_month, names_days, *quarterly);
    if (step) {
      check_calendar();
    } else {
      finish_elapsed(std::get<Duration>(every.period));
    }
    check_until();
    if (parts_.utc_offset)
      refuse_clause(parts_.utc_offset->span, "a rule that repeats", "name a zone, as in 'zone Europe/Paris'");
  }

 private:
  [[nodiscard]] ast::Every implied_period() const {
    const Span span = parts_.every.value_or(match_.span());
    const bool timed = find_kind(Factor::Kind::clock) != nullptr;
    const bool open_hours = find([](const Factor& factor) {
                              return factor.kind == Factor::Kind::name &&
                                     same_name(std::get<ast::SetName>(factor.items[0].value).name, "business-hours");
                            }) != nullptr;
    if (rule_.offsets && rule_.offsets->unit == ast::Offsets::Unit::second) return {std::chrono::minutes{1}, span};
    if (rule_.offsets || (open_hours && !timed)) return {std::chrono::hours{1}, span};
    const auto names = [&]<class... Sorts>() {
      return find([](const Factor& factor) { return holds<Sorts...>(factor.items); }) != nullptr;
    };
    const bool only_months =
        names.operator()<ast::Months>() &&
        !names.operator()<ast::MonthDays, ast::NearestWeekday, ast::BusinessDay, ast::Weekdays, ast::RankedWeekday,
                          ast::SingleDate, ast::DateRange, ast::Set, ast::SetName>();
    if (only_months && !parts_.every) refuse_no_period("every day");
    return {.period = Step{1, only_months ? ast::CalendarUnit::month : ast::CalendarUnit::day},
            .span = span,
            .implied = parts_.every.has_value()};
  }

  [[nodiscard]] const Piece* find_quarterly() const {
    for (const Piece* period : {parts_.head, parts_.longer}) {
      if (period && period->has(Piece::quarterly)) return period;
    }
    return nullptr;
  }

  /// `every quarter on the last day` counts from the end of the unit that it names.
  [[nodiscard]] bool ends_quarters() const {
    const auto at_end = [](const Factor& factor) {
      return factor.is_time() ||
             (factor.kind != Factor::Kind::block && std::ranges::all_of(factor.items, counts_from_end));
    };
    const Piece* quarterly = find_quarterly();
    return quarterly && quarterly->has(Piece::counted_day) && find(&Factor::is_day) &&
           std::ranges::all_of(factors_, at_end);
  }

  /// A dated `from` begins the first quarter. If its month is not written, only its own day can be counted from it.
  void add_quarters(int place, bool names_days, const Piece& period) {
    const Span span = period.span;
    const ast::Date* from = rule_.from && rule_.from->date ? &*rule_.from->date : nullptr;
    if (const auto* fixed = std::get_if<ast::CalendarDate>(from)) {
      place += static_cast<int>(unsigned{fixed->month}) - 1;
    } else if (const auto* ranked = std::get_if<ast::RankedDate>(from)) {
      place += static_cast<int>(unsigned{ranked->month}) - 1;
    } else if (rule_.from && (from || rule_.from->is_now()) && !names_days && &period == parts_.head) {
      std::get<ast::Every>(rule_.head).period = Step{3, ast::CalendarUnit::month};
      return;
    }
    ast::Set& set = rule_.allowed.emplace_back(ast::Set{{}, span});
    for (const ast::Months month : quarter_months(place % 3)) set.items.push_back({month, span});
  }

  /// A second period may only repeat what the rule says anyway: `every hour every day`.
  void check_periods(const Step* step) const {
    if (parts_.longer) {
      const auto* longer = std::get_if<Step>(&std::get<ast::Every>(parts_.longer->value).period);
      const bool idle = longer && longer->count == 1 && (!step || step->unit == ast::CalendarUnit::day) &&
                        ((!step && longer->unit == ast::CalendarUnit::day) || parts_.longer->has(Piece::scoping) ||
                         find(&Factor::is_day));
      if (!idle)
        refuse_clause(parts_.longer->span, reader_.quoted(parts_.head->span),
                      "a rule has one period; join two rules with 'also'");
    }
    if (parts_.recurs && !parts_.daypart && step && step->count > 1 && step->unit == ast::CalendarUnit::day) {
      match_.complain("is ambiguous: the count may go on, or restart",
                      "leave out 'of the …' for a count that goes on, or name the days");
    }
    if (parts_.joined_every && parts_.head && (!step || *step != Step{}) &&
        (!step || step->count != 1 || !parts_.head->has(Piece::scoping))) {
      refuse(*parts_.joined_every, "this 'every' begins a second rule", "write 'also' in place of 'and'");
    }
  }

  void check_ranks(const Step* step) const {
    const bool monthly = (step && step->unit >= ast::CalendarUnit::month) || parts_.recurs;
    if (const auto& rank = parts_.rank_after_every; rank && !monthly) {
      refuse(rank->span,
             fmt::format("'every {}' is ambiguous: it may count weeks, or weekdays of the month", text(rank->span)),
             fmt::format("write 'every {} of the month' or 'every {} weeks on …'", text(rank->span), rank->value));
    }
    const Factor* weekdays = find_kind(Factor::Kind::weekday);
    const auto* day = weekdays ? std::get_if<ast::Weekdays>(&weekdays->items[0].value) : nullptr;
    if (const auto& rank = parts_.rank_after_not; rank && day && day->first == day->last) {
      reader_.complain(
          rank->span, "is ambiguous: it may count days, or those weekdays",
          fmt::format("write '#{}' or '{} {}'", rank->value, text(rank->span), ast::print(weekdays->items[0])));
    }
  }

  void check_wording(const Step* step) const {
    for (const Factor& factor : factors_) {
      if (step && factor.kind == Factor::Kind::window && factor.has(Piece::bare_hours)) {
        refuse_bare_hours(reader_, factor.span);
      }
      if (step && factor.has(Piece::open_ended) && !find_kind(Factor::Kind::clock)) {
        reader_.complain(factor.span, "names no time to run at", "write 'at', or give a period of hours or less");
      }
      if (find_quarterly() && !ends_quarters() && factor.kind != Factor::Kind::block &&
          std::ranges::any_of(factor.items, counts_from_end)) {
        reader_.complain(factor.span, "is ambiguous: it may be in the quarter's first month or in its last",
                         fmt::format("write '{0} of every quarter' or 'every month in [jan apr jul oct] on {0}'",
                                     text(factor.span)));
      }
    }
    if (parts_.once && (parts_.head || !parts_.every || parts_.once->span.begin > parts_.every->begin)) {
      if (find_trait(Piece::plural) && !parts_.head && !parts_.every) return;  // `once on mondays`
      rule_.times = ast::Clause<std::uint32_t>{1, parts_.once->span};
    }
  }

  /// `twice a day` says nothing unless both times are named.
  void check_frequency(const ast::Every& every) const {
    if (!parts_.frequency || parts_.frequency->number() == 1) return;
    const Step* step = std::get_if<Step>(&every.period);
    const Factor* named = step && step->unit == ast::CalendarUnit::day
                              ? find_kind(Factor::Kind::clock)
                              : find([](const Factor& factor) { return !factor.is_time(); });
    const std::size_t count = !step   ? (rule_.offsets ? rule_.offsets->values.size() : 0)
                              : named ? named->items.size()
                                      : 0;
    if (std::cmp_equal(count, parts_.frequency->number())) return;
    const Span span{parts_.frequency->span.begin, std::max(every.span.end, parts_.frequency->span.end)};
    reader_.complain(span, "is ambiguous: it does not say when",
                     "give the period, as in 'every 12 hours', or each run, as in 'every day at 9:00 and 17:00'");
  }

  /// `every day twice` may count the runs of each day, unless the rule names another number of times.
  void check_count(const ast::Every& every) const {
    const auto is_unsure = [](const Piece& piece) { return piece.has(Piece::unsure); };
    const auto count = std::ranges::find_if(match_.pieces(), is_unsure);
    if (count == match_.pieces().end() ||
        (count->role == Role::once && (!rule_.times || count->span.begin == rule_.span.begin)))
      return;
    const Factor* clocks = find_kind(Factor::Kind::clock);
    const auto* step = std::get_if<Step>(&every.period);
    if (step && clocks && std::cmp_not_equal(clocks->items.size(), count->number())) return;
    reader_.complain(
        count->span, "is ambiguous: it may count all runs, or those of each period",
        fmt::format("write 'for {} time{}' for all runs, or name each run, as in 'every day at 9:00 and 17:00'",
                    count->number(), count->number() == 1 ? "" : "s"));
  }

  /// `hourly at 10`
  void check_bare_hour() const {
    const Factor* clock = find_kind(Factor::Kind::clock);
    if (!clock || !clock->link.at || clock->items.size() > 1 || !clock->has(Piece::bare_hours) || parts_.daypart ||
        parts_.at_after_not)
      return;
    const Duration time = std::get<ast::Time>(clock->items[0].value).of_day;
    const auto number = std::chrono::floor<std::chrono::hours>(time);
    if (number.count() == 0 || (text(clock->span).size() > 2 && text(clock->span)[0] <= '9')) return;
    reader_.complain(clock->span, "is ambiguous: it may be minutes past the hour, or the hour at which to begin",
                     fmt::format("write 'at :{:02}' or 'from {}'", number.count(), ast::print_clock(time)));
  }

  /// `every month on monday` and `every 2 weeks on the 15th` name days of another unit than their period's.
  void check_days_fit(Step step) const {
    const Factor* days = find(&Factor::is_day);
    if (!days || !parts_.head || parts_.recurs ||
        (!parts_.allowed.adds_up() && std::ranges::count_if(factors_, &Factor::is_day) > 1))
      return;
    for (const Factor& factor : factors_) {
      if (factor.link.every) return;
      if (!days->link.preposition || !factor.is_day() || (&factor != days && !factor.begins_term)) continue;
      if (&factor + 1 != factors_.end() && (&factor + 1)->is_day() && !(&factor + 1)->begins_term) continue;
      const std::string words = text(factor.span);
      if (step.unit >= ast::CalendarUnit::month && factor.kind == Factor::Kind::weekday && !factor.has(Piece::plural) &&
          !holds<ast::RankedWeekday>(factor.items) &&
          (step.unit == ast::CalendarUnit::month || find_kind(Factor::Kind::month))) {
        const std::string day = ast::print(factor.items[0]);
        reader_.complain(factor.span, "is ambiguous: it may be one such day of the month, or each",
                         fmt::format("write 'the first {0}' or '[{0}]'", day));
      }
      const bool monthly = factor.kind == Factor::Kind::month_day || holds<ast::RankedWeekday>(factor.items);
      if (step.unit == ast::CalendarUnit::week && monthly && !factor.has(Piece::with_hash)) {
        reader_.complain(factor.span, "is ambiguous: it may be meant every month, or only in the weeks that count",
                         fmt::format("write 'every month on {}' or '{} on {}'", words, text(parts_.head->span),
                                     ast::print(ast::Set{factor.items})));
      }
    }
  }

  /// `the 31st day` counts days of the rule's own unit, and `in 2028` names none.
  void count_days_in(ast::CalendarUnit unit) {
    const bool names_months = find([](const Factor& factor) {
                                return factor.kind == Factor::Kind::month || factor.kind >= Factor::Kind::date;
                              }) != nullptr;
    const auto day_factors = std::ranges::count_if(factors_, &Factor::is_day);
    for (Factor& factor : factors_) {
      if (unit != ast::CalendarUnit::day && factor.has(Piece::whole_months) && day_factors == 1) {
        reader_.complain(factor.span, "allows each of its days", "name the day to run on, or write 'from' and 'until'");
      }
      if (!factor.has(Piece::counted_day) || !holds<ast::MonthDays>(factor.items)) continue;
      if (unit == ast::CalendarUnit::week) {
        reader_.complain(factor.span, "is ambiguous: people count the days of a week differently",
                         "name the weekday, or write a day of the month as in '#1'");
      }
      if (unit != ast::CalendarUnit::year || names_months) continue;
      factor.kind = Factor::Kind::date;
      for (ast::Item& item : factor.items) {
        const auto* days = std::get_if<ast::MonthDays>(&item.value);
        if (!days) refuse(item.span, "a yearly rule that names a day must name its month");
        const ast::YearDay first{days->first};
        const ast::YearDay last{days->last};
        item.value = ast::DateRange{first, last};
        if (first == last) item.value = ast::SingleDate{first};
      }
    }
  }

  /// `1-Mar-2027 - 31-Mar-2027` on its own is `from` and `until`.
  void take_bare_dates() {
    if (rule_.from || rule_.until || rule_.lasting || parts_.allowed.adds_up() || !parts_.head) return;
    const auto bare = std::ranges::find_if(factors_, [](const Factor& factor) {
      const auto* range = std::get_if<ast::DateRange>(&factor.items[0].value);
      const auto* first = range ? std::get_if<ast::CalendarDate>(&range->first) : nullptr;
      return factor.kind == Factor::Kind::date && factor.items.size() == 1 && !factor.link.has_word() &&
             !factor.has(Piece::whole_months) && first && first->year;
    });
    if (bare == factors_.end()) return;
    const auto& range = std::get<ast::DateRange>(bare->items[0].value);
    rule_.from = ast::Moment{.date = range.first, .span = bare->span};
    rule_.until = ast::Moment{.date = range.last, .span = bare->span};
    factors_.erase(bare, bare + 1);
  }

  /// Only `at TIME` moves the anchor of a short period; a time alone filters.
  void keep_bare_times_as_a_set() {
    for (Factor& factor : factors_) {
      if (factor.kind == Factor::Kind::clock && !factor.link.at) factor.kind = Factor::Kind::window;
    }
  }

  void check_calendar() const {
    if (rule_.offsets)
      refuse_clause(rule_.offsets->span, "a period of days or more", "give the whole time, as in 'at 09:15'");
    if (rule_.otherwise && rule_.forbidden.empty()) {
      refuse(rule_.otherwise->span, "'else' moves a forbidden day, but this rule forbids none",
             "add a 'not', as in 'not [sat sun]'; a month's last day is #-1");
    }
  }

  void finish_elapsed(Duration period) {
    if (parts_.at_after_not) refuse_reach_of_not(reader_, *parts_.at_after_not);
    if (rule_.at.size() > 1) {
      refuse_clause(rule_.at[1].span, "a period of hours or less",
                    "there 'at' says when to begin; for fixed times write 'every day at …'");
    }
    if (!rule_.at.empty()) begin_at(rule_.at[0].value, rule_.at[0].span);
    rule_.at.clear();
    if (!rule_.offsets) return;
    const bool minutes = rule_.offsets->unit == ast::Offsets::Unit::minute;
    const Duration unit = minutes ? std::chrono::minutes{1} : std::chrono::seconds{1};
    if (period % (60 * unit) == Duration{}) return;
    if (60 * unit % period != Duration{} || rule_.offsets->values.size() > 1) {
      refuse_clause(rule_.offsets->span, "this period",
                    minutes ? "write 'every hour at minute …'" : "write 'every minute at second …'");
    }
    begin_at(rule_.offsets->values[0] * unit, rule_.offsets->span);
    rule_.offsets.reset();
  }

  void begin_at(Duration time, Span span) {
    if (rule_.from && (rule_.from->time || !rule_.from->date)) {
      refuse(span, "this rule already has the time at which it begins",
             "with a period of hours or less, 'at' means 'from'");
    }
    if (!rule_.from) rule_.from.emplace().span = span;
    rule_.from->time = time;
  }
};

}  // namespace

void build_every(const RuleDraft& draft) { EveryBuilder{draft}.build(); }

}  // namespace sched::grammar
