// Rules with a period: which one is meant, which wordings it leaves in doubt, and when one of hours or less begins.
#include <functional>

#include "sched/ast/print.hpp"
#include "sched/text/names.hpp"
#include "sched/text/plural.hpp"
#include "schedule/finisher.hpp"

namespace sched::grammar {
namespace {

class EveryFinisher : Finisher {
  using Step = ast::CalendarStep;
  using enum ast::CalendarUnit;

 public:
  using Finisher::Finisher;

  void finish() {
    every_ = draft_.period ? draft_.period->every : implied_period();
    // `every day on the hour`
    if (rule_.offsets && every_ == ast::Every{Step{}} && !draft_.find(Kind::clock))
      every_.period = implied_period().period;
    check_periods();
    check_ranks();
    check_counts();
    take_bare_dates();
    step() ? finish_calendar(match_, draft_) : finish_elapsed(std::get<Duration>(every_.period));
    if (draft_.utc_offset)
      refuse_clause(draft_.utc_offset->span, "a rule that repeats", "name a zone, as in 'zone Europe/Paris'");
  }

 private:
  [[nodiscard]] ast::Every implied_period() const {
    const Span span = draft_.every.value_or(match_.span());
    const bool open_hours = std::ranges::any_of(factors_, [](const Factor& factor) {
      const auto* set = factor.first_as<ast::SetName>();
      return factor.kind == Kind::name && set && same_name(set->name, "business-hours");
    });
    if (rule_.offsets && rule_.offsets->unit == ast::Offsets::Unit::second) return {std::chrono::minutes{1}, span};
    if (rule_.offsets || (open_hours && !draft_.find(Kind::clock))) return {std::chrono::hours{1}, span};
    const auto names = [&](auto test) {
      return std::ranges::any_of(factors_,
                                 [&](const Factor& factor) { return std::ranges::any_of(factor.items, test); });
    };
    const bool months = names(is_one_of<ast::Months>);
    const bool weeks = names(is_one_of<ast::IsoWeeks>);
    const bool days = names(std::not_fn(is_one_of<ast::Months, ast::IsoWeeks, ast::Time, ast::Window>));
    if ((months || weeks) && !days && !draft_.every) refuse_no_period("every day");
    const ast::CalendarUnit unit = days || (!weeks && !months) ? day : weeks ? week : month;
    return {.period = Step{1, unit}, .span = span, .implied = draft_.every.has_value()};
  }

  /// Whether the rule picks days out of each such unit.
  [[nodiscard]] bool names_days_of(ast::CalendarUnit unit) const {
    if (!draft_.find_day() || (step() && step()->count > 1)) return false;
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
      const bool idle = longer && longer->count == 1 && (!step() || has_unit(day)) &&
                        (second->wording == Period::Wording::scoping ||
                         (longer->unit == day ? !step() : names_days_of(longer->unit)));
      if (!idle)
        refuse_clause(second->every.span, match_.quoted(every_.span),
                      "a rule has one period; join two rules with 'also'");
    }
    if (draft_.recurs && !draft_.daypart && has_unit(day) && step()->count > 1) {
      match_.complain("is ambiguous: the count may go on, or restart",
                      "leave out 'of the …' for a count that goes on, or name the days");
    }
    if (draft_.joined_every && draft_.period &&
        (!step() || step()->count != 1 || (!has_unit(day) && draft_.period->wording != Period::Wording::scoping)))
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
    if (!step()) return rule_.offsets ? rule_.offsets->values.size() : 0;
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
          (draft_.every ? span.begin < draft_.every->begin : draft_.find(Repetition::each) != nullptr))
        return;
      rule_.times = *draft_.loose_count;
      if (span.begin == rule_.span.begin) return;
    }
    if (const Factor* clocks = draft_.find(Kind::clock); step() && clocks && clocks->size() != count) return;
    match_.complain(span, "is ambiguous: it may count all runs, or those of each period",
                    fmt::format("write 'for {} {}' for all runs, or name each run, as in 'every day at 9:00 and 17:00'",
                                count, plural(count, "time")));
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

  void finish_elapsed(Duration period) {
    constexpr std::string_view head = "a period of hours or less";
    if (const Factor* clock = draft_.find(Kind::clock); clock && !draft_.at_after_not) check_bare_hour(*clock);
    if (draft_.allowed.adds_up() && std::ranges::count(factors_, Kind::clock, &Factor::kind) > 1)
      refuse_clause(draft_.find(Kind::clock)->span, head, "join two rules with 'also'");
    // Only `at TIME` moves the anchor; a time alone filters.
    for (Factor& factor : factors_) {
      if (factor.kind == Kind::clock && factor.lead != Factor::Lead::at) factor.kind = Kind::window;
    }
    add_allowed_sets(match_, draft_);
    if (draft_.at_after_not) refuse_reach_of_not(match_, *draft_.at_after_not);
    if (rule_.at.size() > 1)
      refuse_clause(rule_.at[1].span, head, "there 'at' says when to begin; for fixed times write 'every day at …'");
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

  /// `hourly at 10`
  void check_bare_hour(const Factor& times) const {
    const ClockTime& clock = times.clocks[0];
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

  ast::Every& every_ = std::get<ast::Every>(rule_.head);
};

}  // namespace

void finish_every(const Match& match, RuleDraft& draft) { EveryFinisher{match, draft}.finish(); }

}  // namespace sched::grammar
