// Fills in a BoundRule.
#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "rules/barren_years.hpp"
#include "rules/cursor.hpp"
#include "rules/days.hpp"
#include "rules/moments.hpp"

namespace sched::evaluation {
namespace {

constexpr std::uint64_t all_sixty = (std::uint64_t{1} << 60) - 1;

bool any_day(Day /*day*/) { return true; }

class RuleBinder {
 public:
  RuleBinder(BoundRule& bound, Instant start, const Anchors& anchors)
      : bound_(bound), start_(start), anchors_(anchors) {}

  void run() {
    bound_.zone = &zone_.table();
    if (conditions_.traits.has(trait::relative)) bound_.today = day_of(zone_.wall_time(start_));
    if (cadence_ == Cadence::once) return bind_once();
    if (cadence_ == Cadence::startup) return bind_startup();
    if (cadence_ == Cadence::manual || (cadence_ == Cadence::after_run && !anchors_.run_end)) return end_at_once();

    if ((cadence_ != Cadence::cron || rule_.from) && !set_anchor()) return end_at_once();
    set_end();
    if (cadence_ == Cadence::after_run) anchor_.at = in_range(*rule_.delay_end(anchors_));
    bound_.mode = rule_.is_fixed_time() ? ClockMode::fixed : ClockMode::ticking;
    if (cadence_ == Cadence::cron) {
      bind_cron(*rule_.cron());
    } else if (cadence_ == Cadence::series) {
      bind_series(*rule_.series());
    } else if (cadence_ == Cadence::calendar) {
      bind_calendar(rule_.step());
    } else {
      bind_period(rule_.period());
    }
    if (bound_.mode == ClockMode::once) return;
    plan_days();
    plan_months();
    plan_times();
    if (rule_.times) count_used(rule_.times->value);
  }

 private:
  /// For a rule that can be seen to have no occurrence.
  void end_at_once() {
    bound_.mode = ClockMode::once;
    bound_.first = max_instant;
    bound_.last = min_instant;
  }

  /// `at startup` is no occurrence: it is not later than the start.
  void bind_startup() {
    end_at_once();
    if (const auto at = rule_.delay_end(anchors_)) bound_.first = bound_.last = in_range(*at);
  }

  void bind_once() {
    std::optional<Instant> at;
    if (const auto* in = std::get_if<ast::In>(&rule_.head); in != nullptr && in->business) {
      at = after_business_days(static_cast<int>(in->length.days.count()));
    } else if (in != nullptr) {
      at = add_length({start_, zone_.wall_time(start_)}, in->length, zone_);
    } else if (const ast::Moment& moment = std::get<ast::At>(rule_.head).moment; moment.time && !moment.date) {
      at = next_showing(moment, zone_, start_).at;
    } else {
      at = resolve(moment, zone_, start_);
    }
    end_at_once();
    if (at && day_of(zone_.wall_time(*at)) <= final_day) bound_.first = bound_.last = *at;
    bound_.runs = 1;
  }

  /// The first from `day` on that `accept` takes.
  std::optional<Day> find_business_day(Day day, const auto& accept) const {
    return find_day(day, final_day, std::bind_front(&DayContext::business_days, context_of(bound_)), accept);
  }

  /// On the `count`th business day after the start's, or the first one after that which is not forbidden.
  std::optional<Instant> after_business_days(int count) {
    const WallTime now = zone_.wall_time(start_);
    const auto is_due = [&](Day day) { return --count <= 0 && !is_among(forbidden_days, bound_, day); };
    const std::optional<Day> day = find_business_day(day_of(now) + 1, is_due);
    if (!day) return std::nullopt;
    return zone_.resolve(midnight_of(*day) + (rule_.at.empty() ? Duration{time_of(now)} : rule_.at[0].value)).first;
  }

  bool set_anchor() {
    const std::optional<Point> anchor = locate_moment(rule_.anchor(), zone_, start_);
    if (!anchor) return false;
    anchor_ = *anchor;
    if (rule_.from) bound_.first = anchor_.at;
    return true;
  }

  void set_end() {
    if (rule_.lasting) {
      bound_.last = rule_.from ? add_length(anchor_, *rule_.lasting, zone_) - Duration{1}
                               : add_length({start_, zone_.wall_time(start_)}, *rule_.lasting, zone_);
    }
    if (!rule_.until) return;
    // What `until` leaves open is the next one after both the start and `from`.
    const ast::Moment& until = *rule_.until;
    const std::optional<Point> end = until.time && !until.date
                                         ? next_showing(until, zone_, std::max(start_, bound_.first))
                                         : locate_moment(until, zone_, start_, true, bound_.first);
    if (end) bound_.last = std::min(bound_.last, end->at);
  }

  void bind_cron(const ast::Cron& cron) {
    const std::uint64_t minutes = cron.minute.values & all_sixty;
    const std::uint64_t seconds = cron.second.values & all_sixty;
    if (minutes == 0 || seconds == 0) return end_at_once();
    bound_.own_days.add(cron);
    bound_.names_years = !cron.years.empty();
    if (rule_.foreign) bind_foreign();
    if (const ast::Progressions* milliseconds = rule_.milliseconds()) {
      bound_.ticks = {.period = milliseconds->step};
      return;
    }

    // Evenly spaced ticks are a plain period, which is quicker to step through and to count.
    const int minute_step = even_step(minutes, 60);
    const int second_step = even_step(seconds, 60);
    if ((second_step == 60 && minute_step != 0) || (minute_step == 1 && second_step != 0)) {
      bound_.ticks = {.period = std::int64_t{minute_step} * second_step * second_length};
      bound_.usual_time = std::countr_zero(minutes) * minute_length + std::countr_zero(seconds) * second_length;
    } else {
      bound_.ticks = minute_step == 1 ? Ticks{minute_length, 1, seconds} : Ticks{hour_length, minutes, seconds};
    }
  }

  void bind_foreign() {
    bound_.passes = rule_.passes();
    if (bound_.passes != ast::Passes::as_cron) bound_.mode = ClockMode::fixed;
    if (!rule_.is_from(ast::Notation::systemd)) return;
    const Instant end = zone_.resolve(midnight_of(first_day_of(ast::last_foreign_year + 1))).first;
    bound_.last = std::min(bound_.last, end - Duration{1});
  }

  void bind_series(const ast::Series& written) {
    const bool is_dated = written.start || (rule_.from && rule_.from->date);
    auto series = std::make_shared<BoundSeries>(
        written, zone_, anchor_.wall, is_dated ? std::nullopt : std::optional{zone_.wall_time(start_) + Duration{1}});
    std::erase_if(series->added, [this](Instant at) { return DayPlanner{bound_}.forbids(zone_.wall_time(at)); });
    bound_.mode = ClockMode::fixed;
    bound_.own_days = series->days.kinds();
    bound_.counted = series->days.counted();
    bound_.ticks = series->times.ticks();
    bound_.series = std::move(series);
  }

  void bind_period(Duration period) {
    // Any longer, and the second tick would still lie beyond the calendar.
    bound_.ticks.period = std::min(period, max_instant - min_instant).count();
    bound_.spills = conditions_.allows.has(trait::overnight);

    Duration into_unit{};
    if (const auto& offsets = rule_.offsets; offsets && !offsets->values.empty()) {
      std::uint64_t& chosen = offsets->unit == ast::Offsets::Unit::minute ? bound_.ticks.minutes : bound_.ticks.seconds;
      chosen = 0;
      for (const int value : offsets->values) chosen |= std::uint64_t{1} << value;
      into_unit = Duration{time_of(anchor_.wall)} % offsets->cycle();
    }

    if (cadence_ == Cadence::windows) {
      bound_.placement = Placement::from_openings;
    } else if (cadence_ == Cadence::wall_clock) {
      bound_.usual_time = time_of(anchor_.wall - into_unit);
    } else {
      bound_.mode = ClockMode::elapsed;
      bound_.usual_time = static_cast<TimeOfDay>(into_unit.count());
      bound_.first = anchor_.at;
    }
  }

  void bind_calendar(ast::CalendarStep step) {
    bound_.placement = rule_.at.empty() ? Placement::at_openings : Placement::at_times;
    bound_.usual_time = time_of(anchor_.wall);
    bound_.spills =
        conditions_.allows.has(trait::overnight) && conditions_.allows.has(trait::days) && !rule_.at.empty();
    const ImpliedDay implied = rule_.implied_day();
    imply_day(implied);
    imply_month();
    if (rule_.counts_business_days()) {
      const std::optional<Day> first = find_business_day(day_of(anchor_.wall), any_day);
      if (!first) return end_at_once();
      bound_.business_count = std::make_shared<const BusinessCount>(bound_, *first, step.count);
    } else if (step.count > 1) {
      const std::optional<Day> first = first_chosen_day();
      if (!first) return end_at_once();
      bound_.counted = CountedUnits{step, *first};
      if (step.unit != ast::CalendarUnit::day && conditions_.allows.has(trait::shifted)) count_bases(step, *first);
    }
    if (implied == ImpliedDay::first_free) {
      // The count began with the 1st; the rule runs on the first day that is not forbidden.
      bound_.own_days = DayKinds{};
      imply_month();
      bound_.first_free_day = true;
    }
    if (rule_.otherwise && (rule_.otherwise->business || !conditions_.forbidden.empty()))
      bound_.move = rule_.otherwise->value == ast::Else::next ? 1 : -1;
  }

  /// An offset may carry a day out of its month, so the count begins with the nearest unit that gives `first`.
  void count_bases(ast::CalendarStep step, Day first) {
    const Month month = Month::of(first);
    bound_.counts_bases = true;
    for (int weeks = 0; 7 * (weeks - 1) <= 2 * limits::offset_days; ++weeks) {
      for (const Day base : {first - 7 * weeks, first + 7 * weeks}) {
        bound_.counted = CountedUnits{step, base};
        if (has_bit(chosen_days(bound_, month), first - month.first)) return;
      }
    }
  }

  void imply_day(ImpliedDay implied) {
    const Day day = day_of(anchor_.wall);
    if (implied == ImpliedDay::sunday || implied == ImpliedDay::weekday_of_from) {
      const std::chrono::weekday weekday{
          static_cast<unsigned>(implied == ImpliedDay::sunday ? sunday : weekday_of(day))};
      bound_.own_days.add(ast::Weekdays{weekday, weekday});
    } else if (implied != ImpliedDay::none) {
      const int of_month = implied == ImpliedDay::day_of_from ? day - Month::of(day).first + 1 : 1;
      bound_.own_days.add(ast::MonthDays{of_month, of_month});
    }
  }

  void imply_month() {
    if (!rule_.implies_month()) return;
    const std::chrono::month month{
        rule_.has_dated_from() ? static_cast<unsigned>(Month::of(day_of(anchor_.wall)).number) : 1};
    bound_.own_days.add(ast::Months{month, month});
  }

  /// On or after the anchor's date.
  std::optional<Day> first_chosen_day() const {
    std::optional<Day> found;
    const auto search = [&](Day first, Day last) {
      found = find_day(first, last, std::bind_front(chosen_days, std::cref(bound_)), any_day);
      return found.has_value();
    };
    const Day anchor = day_of(anchor_.wall);
    if (!search(anchor, anchor + 366)) search_years(bound_, {}, anchor + 367, final_day, search);
    return found;
  }

  void plan_days() {
    const SetTraits& allows = conditions_.allows;
    const SetTraits& forbids = conditions_.forbids;
    const bool counts_all = bound_.counted.counts_all() && !bound_.business_count && !bound_.names_years &&
                            !bound_.first_free_day && !(bound_.series && bound_.series->narrows_days());
    const bool moves_plainly = !rule_.otherwise || !(rule_.otherwise->business || rule_.otherwise->within_month);
    const SetTraits dated = trait::days | trait::months | trait::iso_weeks | trait::differences;
    const bool chooses_all = counts_all && !allows.has(dated) && bound_.own_days.empty();
    bound_.varies = allows.has(trait::timed_groups) || forbids.has(trait::timed_groups) ||
                    (bound_.spills && !chooses_all) || (bound_.series && bound_.series->varies());

    if (chooses_all && !forbids.has(dated) && moves_plainly) {
      bound_.day_test = DayTest::none;
      return;
    }
    if (counts_all && !bound_.spills && bound_.own_days.repeats_weekly() && moves_plainly &&
        !conditions_.traits.has(trait::beyond_weekdays)) {
      constexpr Month begins_on_sunday{1970, 3, first_day_of(1970, 3), 31};
      bound_.fortnight = static_cast<std::uint16_t>(active_days(bound_, begins_on_sunday));
      if (bound_.fortnight == 0) return give_up_search();
      bound_.day_test = DayTest::weekday;
    } else if (bound_.business_count || !moves_plainly ||
               conditions_.traits.has(trait::workdays | trait::shifted | trait::iso_weeks | trait::differences)) {
      bound_.active_cache = std::make_shared<const MonthCache>();
    }
  }

  [[nodiscard]] MonthMask possible_months(bool leap) const {
    MonthMask months = bound_.own_days.possible_months(leap);
    if (bound_.series) months &= bound_.series->days.months();
    for (const SharedMasks& set : conditions_.allowed) {
      if (!decided_by_windows(bound_, *set)) months &= set->possible_months(leap);
    }
    return months;
  }

  void plan_months() {
    MonthMask months = possible_months(true);
    bound_.leap_years_only = months == february && possible_months(false) == 0 && !rule_.otherwise && !bound_.spills;
    // A moved day can pass over all of February.
    if (bound_.move != 0) months |= shifted(months, bound_.move) | shifted(months, 2 * bound_.move);
    if (bound_.spills) months |= shifted(months, 1);
    if (months == 0) return give_up_search();
    bound_.months = months;
  }

  void plan_times() {
    bound_.steps = bound_.placement == Placement::on_ticks || bound_.placement == Placement::from_openings;
    if (bound_.series && bound_.series->has_no_times()) return give_up_search();
    if (bound_.varies) return;
    DayPlanner planner{bound_};
    bound_.spans = planner.plan(std::nullopt);
    if (bound_.spans.empty()) return give_up_search();
    bound_.latest_time = bound_.spans.back().reach;
    bound_.steps =
        bound_.series || std::ranges::any_of(bound_.spans, [](const TickSpan& one) { return one.first < one.last; });
  }

  /// Nothing is left to search, but a verdict can still say why.
  void give_up_search() {
    const bool has_dates = bound_.series && !bound_.series->added.empty();
    bound_.known_end.set(has_dates ? in_range(bound_.series->added.back()) : min_instant);
  }

  void count_used(std::uint32_t times) {
    bound_.runs = times;
    if (!rule_.from || !rule_.from->date || bound_.first > start_) return;
    const std::uint64_t used = Cursor{bound_, start_}.count(std::max(min_instant, bound_.first - Duration{1}), times);
    bound_.runs -= static_cast<std::uint32_t>(std::min<std::uint64_t>(used, times));
  }

  BoundRule& bound_;
  Instant start_;
  const Anchors& anchors_;
  const ResolvedRule& rule_ = bound_.resolved;
  const Zone& zone_ = rule_.zone;
  Cadence cadence_ = rule_.cadence();
  const Conditions& conditions_ = bound_.conditions;
  Point anchor_;
};

}  // namespace

BoundRule::BoundRule(const Schedule& schedule, std::uint32_t its_index, Instant start, const Anchors* anchors)
    : index(its_index), resolved(schedule.rule(index)) {
  const bool rests = std::holds_alternative<ast::AfterEachRun>(resolved.head);
  const Instant first_run = rests ? start + schedule.startup_delay().value_or(Duration{}) : start;
  const Anchors assumed{start, first_run, first_run};
  RuleBinder{*this, in_range(start), anchors != nullptr ? *anchors : assumed}.run();
  end = last;
  if (anchors == nullptr) return;
  if (resolved.cadence() == Cadence::startup) anchoring = Anchoring::startup;
  if (rests) anchoring = Anchoring::run;
  if (rests && anchors->run_end)
    last = std::min(last, Cursor{*this, max_instant}.next_after(in_range(*anchors->run_end - Duration{1})));
}

}  // namespace sched::evaluation
