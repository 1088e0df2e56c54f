// Rules with a period: which one is meant, and which wordings it leaves in doubt.
#include "sched/text/names.hpp"
#include "schedule/draft.hpp"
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

class EveryFinisher {
  using Kind = Factor::Kind;
  using Step = ast::CalendarStep;
  using enum ast::CalendarUnit;

 public:
  EveryFinisher(const Match& match, RuleDraft& draft) : match_(match), draft_(draft) {}

  void finish() {
    every_ = draft_.period ? draft_.period->every : implied_period();
    // `every day on the hour`
    if (rule_.offsets && every_ == ast::Every{Step{}} && !draft_.find(Kind::clock))
      every_.period = implied_period().period;
    step_ = std::get_if<Step>(&every_.period);
    check_periods();
    check_ranks();
    check_counts();
    take_bare_dates();
    step_ ? finish_calendar() : finish_elapsed(std::get<Duration>(every_.period));
    if (draft_.utc_offset)
      refuse_clause(match_, draft_.utc_offset->span, "a rule that repeats", "name a zone, as in 'zone Europe/Paris'");
  }

 private:
  [[nodiscard]] std::string text(Span span) const { return match_.excerpt(span); }
  [[nodiscard]] bool has_unit(ast::CalendarUnit unit) const { return step_ && step_->unit == unit; }

  [[nodiscard]] ast::Every implied_period() const {
    const Span span = draft_.every.value_or(match_.span());
    const bool open_hours = std::ranges::any_of(factors_, [](const Factor& factor) {
      const auto* set = factor.first_as<ast::SetName>();
      return factor.kind == Kind::name && set && same_name(set->name, "business-hours");
    });
    if (rule_.offsets && rule_.offsets->unit == ast::Offsets::Unit::second) return {std::chrono::minutes{1}, span};
    if (rule_.offsets || (open_hours && !draft_.find(Kind::clock))) return {std::chrono::hours{1}, span};
    bool months = false;
    bool weeks = false;
    bool days = false;
    for (const Factor& factor : factors_) {
      for (const ast::Item& item : factor.items) {
        months |= holds<ast::Months>({&item, 1});
        weeks |= holds<ast::IsoWeeks>({&item, 1});
        days |= !holds<ast::Months, ast::IsoWeeks, ast::Time, ast::Window>({&item, 1});
      }
    }
    if ((months || weeks) && !days && !draft_.every) refuse_no_period(match_, "every day");
    return {.period = Step{1, days     ? day
                              : weeks  ? week
                              : months ? month
                                       : day},
            .span = span,
            .implied = draft_.every.has_value()};
  }

  /// Whether the rule picks days out of each such unit.
  [[nodiscard]] bool names_days_of(ast::CalendarUnit unit) const {
    if (!draft_.find_day() || (step_ && step_->count > 1)) return false;
    return std::ranges::any_of(factors_, [&](const Factor& factor) {
      if (!factor.is_simple()) return unit == year || factor.kind != Kind::date;
      const bool ranked = holds<ast::RankedWeekday>(factor.items);
      return factor.kind == (unit == year               ? Kind::month
                             : unit == month && !ranked ? Kind::month_day
                                                        : Kind::weekday) &&
             !(ranked && unit == week);
    });
  }

  /// A second period may only repeat what the rule says anyway: `every hour every day`.
  void check_periods() const {
    if (const auto& second = draft_.longer) {
      const auto* longer = std::get_if<Step>(&second->every.period);
      const bool idle =
          longer && longer->count == 1 && (!step_ || has_unit(day)) &&
          (second->wording == Period::Wording::scoping || (longer->unit == day ? !step_ : names_days_of(longer->unit)));
      if (!idle)
        refuse_clause(match_, second->every.span, match_.quoted(every_.span),
                      "a rule has one period; join two rules with 'also'");
    }
    if (draft_.recurs && !draft_.daypart && has_unit(day) && step_->count > 1) {
      match_.complain("is ambiguous: the count may go on, or restart",
                      "leave out 'of the …' for a count that goes on, or name the days");
    }
    if (draft_.joined_every && draft_.period &&
        (!step_ || step_->count != 1 || (!has_unit(day) && draft_.period->wording != Period::Wording::scoping)))
      refuse(*draft_.joined_every, "this 'every' begins a second rule", "write 'also' in place of 'and'");
  }

  void check_ranks() const {
    if (const auto& rank = draft_.rank_after_every; rank && !has_unit(month) && !has_unit(year) && !draft_.recurs) {
      refuse(rank->span,
             fmt::format("'every {}' is ambiguous: it may count weeks, or weekdays of the month", text(rank->span)),
             fmt::format("write 'every {} of the month' or 'every {} weeks on …'", text(rank->span), rank->value));
    }
    const Factor* weekdays = draft_.find(Kind::weekday);
    const auto* one = weekdays ? weekdays->first_as<ast::Weekdays>() : nullptr;
    if (const auto& rank = draft_.rank_after_not; rank && one && one->first == one->last) {
      match_.complain(
          rank->span, "is ambiguous: it may count days, or those weekdays",
          fmt::format("write '#{}' or '{} {}'", rank->value, text(rank->span), ast::print(weekdays->items[0])));
    }
  }

  /// How many runs the rule names in each of its periods.
  [[nodiscard]] std::size_t runs_named() const {
    if (!step_) return rule_.offsets ? rule_.offsets->values.size() : 0;
    const auto days = std::ranges::find_if_not(factors_, &Factor::is_time);
    const Factor* named = has_unit(day) ? draft_.find(Kind::clock) : days == factors_.end() ? nullptr : &*days;
    return named ? named->size() : 0;
  }

  /// `twice a day` says nothing unless both times are named, and `every day twice` may mean the same.
  void check_counts() const {
    if (const auto& frequency = draft_.frequency;
        frequency && frequency->value != std::max<std::size_t>(runs_named(), 1)) {
      match_.complain({frequency->span.begin, std::max(every_.span.end, frequency->span.end)},
                      "is ambiguous: it does not say when",
                      "give the period, as in 'every 12 hours', or each run, as in 'every day at 9:00 and 17:00'");
    }
    if (!draft_.loose_count) return;
    const auto [count, span] = *draft_.loose_count;
    if (count == 1) {
      // `once every monday`, `once on mondays`
      if (!draft_.period &&
          (draft_.every ? span.begin < draft_.every->begin : draft_.find(Recurrence::each) != nullptr))
        return;
      rule_.times = *draft_.loose_count;
      if (span.begin == rule_.span.begin) return;
    }
    if (const Factor* clocks = draft_.find(Kind::clock); step_ && clocks && clocks->size() != count) return;
    match_.complain(
        span, "is ambiguous: it may count all runs, or those of each period",
        fmt::format("write 'for {} time{}' for all runs, or name each run, as in 'every day at 9:00 and 17:00'", count,
                    count == 1 ? "" : "s"));
  }

  /// `1-Mar-2027 - 31-Mar-2027` on its own is `from` and `until`.
  void take_bare_dates() {
    if (rule_.from || rule_.until || rule_.lasting || !draft_.period || draft_.allowed.adds_up()) return;
    for (auto factor = factors_.begin(); factor != factors_.end(); ++factor) {
      const auto* range = factor->first_as<ast::DateRange>();
      const auto* first = range ? std::get_if<ast::CalendarDate>(&range->first) : nullptr;
      if (!first || !first->year || factor->kind != Kind::date || factor->size() > 1 || factor->has_lead() ||
          factor->wording == Wording::whole_months)
        continue;
      rule_.from = ast::Moment{.date = range->first, .span = factor->span};
      rule_.until = ast::Moment{.date = range->last, .span = factor->span};
      factors_.erase(factor);
      return;
    }
  }

  void finish_calendar() {
    if (const Factor* hours = draft_.find(Wording::bare_hours)) refuse_bare_hours(match_, hours->span);
    if (const Factor* open = draft_.find(Wording::open_window); open && !draft_.find(Kind::clock))
      match_.complain(open->span, "names no time to run at", "write 'at', or give a period of hours or less");
    if (const Factor* whole = draft_.find(Wording::whole_months); whole && !has_unit(day) && draft_.count_days() == 1)
      match_.complain(whole->span, "allows each of its days", "name the day to run on, or write 'from' and 'until'");
    for (Factor& factor : factors_) {
      if (factor.wording == Wording::counted_day && holds<ast::MonthDays>(factor.items)) count_days_in_unit(factor);
      if (factor.wording == Wording::counted_day && holds<ast::BusinessDay>(factor.items)) place_in_year(factor);
    }
    check_days_fit();
    move_quarters();
    allow();
    take_time_of_until();
    if (rule_.offsets)
      refuse_clause(match_, rule_.offsets->span, "a period of days or more", "give the whole time, as in 'at 09:15'");
    if (rule_.otherwise && !rule_.otherwise->business && rule_.forbidden.empty()) {
      refuse(rule_.otherwise->span, "'else' moves a forbidden day, but this rule forbids none",
             "add a 'not', as in 'not [sat sun]'; a month's last day is #-1");
    }
  }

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

  /// Whether the rule is yearly, and no other words say where in the year its days are.
  [[nodiscard]] bool counts_in_year() const {
    return has_unit(year) && std::ranges::none_of(factors_, [](const Factor& other) {
             return other.wording != Wording::counted_day && (other.kind == Kind::month || !other.is_simple());
           });
  }

  /// `every year on the last business day` is in December.
  void place_in_year(Factor& factor) const {
    if (!counts_in_year()) return;
    factor.kind = Kind::date;
    for (ast::Item& item : factor.items) {
      const auto* ranked = std::get_if<ast::BusinessDay>(&item.value);
      if (!ranked || std::abs(ranked->rank) > 15)
        refuse(item.span, "a yearly rule that names a day must name its month");
      const std::chrono::month edge = ranked->rank > 0 ? std::chrono::January : std::chrono::December;
      item.value = ast::Set{{item, {ast::Months{edge, edge}, item.span}}, item.span};
    }
  }

  /// `the 31st day` counts days of the rule's own unit.
  void count_days_in_unit(Factor& factor) const {
    if (has_unit(week)) {
      match_.complain(factor.span, "is ambiguous: people count the days of a week differently",
                      "name the weekday, or write a day of the month as in '#1'");
    }
    if (!counts_in_year()) return;
    factor.kind = Kind::date;
    for (ast::Item& item : factor.items) {
      const auto* days = std::get_if<ast::MonthDays>(&item.value);
      if (!days) refuse(item.span, "a yearly rule that names a day must name its month");
      const ast::YearDay first{days->first};
      const ast::YearDay last{days->last};
      item.value = ast::DateRange{first, last};
      if (first == last) item.value = ast::SingleDate{first};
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
      if (factor.kind == Kind::weekday && !monthly && factor.recurrence != Recurrence::each &&
          (has_unit(month) || (has_unit(year) && draft_.find(Kind::month)))) {
        match_.complain(factor.span, "is ambiguous: it may be one such day of the month, or each",
                        fmt::format("write 'the first {0}' or '[{0}]'", ast::print(factor.items[0])));
      }
      if (has_unit(week) && monthly && factor.wording != Wording::hash_day) {
        match_.complain(factor.span, "is ambiguous: it may be meant every month, or only in the weeks that count",
                        fmt::format("write 'every month on {}' or '{} on {}'", text(factor.span), text(every_.span),
                                    ast::print(ast::Set{factor.items})));
      }
    }
  }

  /// Adds the allowed sets, with the months of a quarterly period. A dated `from` begins the first quarter.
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
      every_.period = Step{3, month};
      return;
    }
    const std::chrono::month first = fixed ? fixed->month : ranked ? ranked->month : std::chrono::January;
    const Span span = quarterly->every.span;
    add_quarter_months(place + static_cast<int>(unsigned{first}) - 1, span,
                       rule_.allowed.emplace_back(ast::Set{{}, span}).items);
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

  void finish_elapsed(Duration period) {
    constexpr std::string_view head = "a period of hours or less";
    if (const Factor* clock = draft_.find(Kind::clock); clock && !draft_.at_after_not) check_bare_hour(*clock);
    if (draft_.allowed.adds_up() && std::ranges::count(factors_, Kind::clock, &Factor::kind) > 1)
      refuse_clause(match_, draft_.find(Kind::clock)->span, head, "join two rules with 'also'");
    // Only `at TIME` moves the anchor; a time alone filters.
    for (Factor& factor : factors_) {
      if (factor.kind == Kind::clock && factor.lead != Factor::Lead::at) factor.kind = Kind::window;
    }
    allow();
    if (draft_.at_after_not) refuse_reach_of_not(match_, *draft_.at_after_not);
    if (rule_.at.size() > 1)
      refuse_clause(match_, rule_.at[1].span, head,
                    "there 'at' says when to begin; for fixed times write 'every day at …'");
    if (!rule_.at.empty()) begin_at(rule_.at[0].value, rule_.at[0].span);
    rule_.at.clear();
    if (!rule_.offsets) return;
    const bool minutes = rule_.offsets->unit == ast::Offsets::Unit::minute;
    const Duration unit = minutes ? std::chrono::minutes{1} : std::chrono::seconds{1};
    if (period % (60 * unit) == Duration{}) return;
    if (60 * unit % period != Duration{} || rule_.offsets->values.size() > 1) {
      refuse_clause(match_, rule_.offsets->span, "this period",
                    minutes ? "write 'every hour at minute …'" : "write 'every minute at second …'");
    }
    begin_at(rule_.offsets->values[0] * unit, rule_.offsets->span);
    rule_.offsets.reset();
  }

  /// `hourly at 10`
  void check_bare_hour(const Factor& times) const {
    const Clock& clock = times.clocks[0];
    const auto number = std::chrono::floor<std::chrono::hours>(clock.of_day).count();
    const std::string_view written = match_.lexer.text_of(clock.span);
    if (times.lead != Factor::Lead::at || times.size() > 1 || !clock.bare || number == 0 ||
        (written.size() > 2 && written[0] <= '9'))
      return;
    match_.complain(clock.span, "is ambiguous: it may be minutes past the hour, or the hour at which to begin",
                    fmt::format("write 'at :{:02}' or 'from {}'", number, ast::print_clock(clock.of_day)));
  }

  void begin_at(Duration time, Span span) {
    if (rule_.from && (rule_.from->time || !rule_.from->date))
      refuse(span, "this rule already has the time at which it begins",
             "with a period of hours or less, 'at' means 'from'");
    if (!rule_.from) rule_.from.emplace().span = span;
    rule_.from->time = time;
  }

  const Match& match_;
  RuleDraft& draft_;
  ast::Rule& rule_ = draft_.rule;
  List<Factor>& factors_ = draft_.allowed.factors;
  ast::Every& every_ = std::get<ast::Every>(rule_.head);
  const Step* step_ = nullptr;  ///< Null for a period of hours or less.
};

}  // namespace

void finish_every(const Match& match, RuleDraft& draft) { EveryFinisher{match, draft}.finish(); }

}  // namespace sched::grammar
