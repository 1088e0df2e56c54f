#include "rules/plot.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "rules/barren_years.hpp"
#include "rules/cursor.hpp"
#include "rules/days.hpp"
#include "rules/moments.hpp"

namespace sched::evaluation {
namespace {

constexpr std::uint64_t all_sixty = (std::uint64_t{1} << 60) - 1;

/// The step between the values of a cron field of sixty, if it is the same all the way round; else 0.
int even_step(std::uint64_t values) {
  const auto step = !has_several_bits(values) ? 60 : static_cast<int>(even_bits(values).step);
  return ((values << step | values >> (60 - step)) & all_sixty) == values ? step : 0;
}

class Plotter {
 public:
  Plotter(const CompiledRule& rule, Instant start, Course& course)
      : rule_(rule), syntax_(*rule.syntax), zone_(rule.zone), start_(start), course_(course) {}

  void run() {
    course_.rule = &rule_;
    course_.zone = &zone_.table();
    if (syntax_.is_one_off()) return plot_once();
    if (syntax_.is_at_startup()) return end_at_once();
    if (conditions_.allows.relative || conditions_.forbids.relative) course_.today = day_of(zone_.wall_time(start_));

    const auto* cron = std::get_if<ast::Cron>(&syntax_.head);
    if ((cron == nullptr || syntax_.from) && !set_anchor()) return end_at_once();
    set_end();
    if (cron != nullptr) {
      plot_cron(*cron);
    } else if (const auto* period = period_of<Duration>(syntax_)) {
      plot_period(*period);
    } else {
      plot_calendar(*period_of<ast::CalendarStep>(syntax_));
    }
    if (course_.timing == Timing::once) return;
    plan_days();
    plan_months();
    plan_times();
    if (syntax_.times) count_used(syntax_.times->value);
  }

 private:
  /// For a rule that can be seen to have no occurrence.
  void end_at_once() {
    course_.timing = Timing::once;
    course_.first = max_instant;
    course_.last = min_instant;
  }

  void plot_once() {
    std::optional<Instant> at;
    if (const auto* in = std::get_if<ast::In>(&syntax_.head)) {
      at = add_length({start_, zone_.wall_time(start_)}, in->length, zone_);
    } else if (const ast::Moment& moment = std::get<ast::At>(syntax_.head).moment; moment.time && !moment.date) {
      at = next_showing(moment, zone_, start_).at;
    } else {
      at = resolve(moment, zone_, start_);
    }
    end_at_once();
    if (at && day_of(zone_.wall_time(*at)) <= final_day) course_.first = course_.last = *at;
    course_.runs = 1;
  }

  bool set_anchor() {
    const std::optional<Point> anchor = locate_moment(from_.value_or(ast::Moment{.time = Duration{}}), zone_, start_);
    if (!anchor) return false;
    anchor_ = *anchor;
    if (from_) course_.first = anchor_.at;
    return true;
  }

  void set_end() {
    if (syntax_.lasting) {
      course_.last = from_ ? add_length(anchor_, *syntax_.lasting, zone_) - Duration{1}
                           : add_length({start_, zone_.wall_time(start_)}, *syntax_.lasting, zone_);
    }
    if (!syntax_.until) return;
    // What `until` leaves open is the next one after both the start and `from`.
    const ast::Moment& until = *syntax_.until;
    const std::optional<Point> end = until.time && !until.date
                                         ? next_showing(until, zone_, std::max(start_, course_.first))
                                         : locate_moment(until, zone_, start_, true, course_.first);
    if (end) course_.last = std::min(course_.last, end->at);
  }

  void plot_cron(const ast::Cron& cron) {
    const std::uint64_t minutes = cron.minute.values & all_sixty;
    const std::uint64_t seconds = cron.second.values & all_sixty;
    if (minutes == 0 || seconds == 0) return end_at_once();
    course_.timing = cron.minute.starred || cron.hour.starred ? Timing::ticking : Timing::fixed;
    course_.own_days = DayKinds{cron};
    course_.names_years = !cron.years.empty();

    // Evenly spaced ticks are a plain period, which is quicker to step through and to count.
    const int minute_step = even_step(minutes);
    const int second_step = even_step(seconds);
    if ((second_step == 60 && minute_step != 0) || (minute_step == 1 && second_step != 0)) {
      course_.ticks = {.period = std::int64_t{minute_step} * second_step * second_length};
      course_.usual_time = std::countr_zero(minutes) * minute_length + std::countr_zero(seconds) * second_length;
    } else {
      course_.ticks = minute_step == 1 ? Ticks{minute_length, 1, seconds} : Ticks{hour_length, minutes, seconds};
    }
    if (course_.ticks.plain() && course_.ticks.period == hour_length) step_over_hours(hours_of(cron));
  }

  /// Once an hour, in evenly spaced hours, is a longer period.
  void step_over_hours(std::uint32_t hours) {
    if (!has_several_bits(hours)) return;
    const int first = std::countr_zero(hours);
    const auto [step, length] = even_bits(hours);
    if (first + length + 1 < static_cast<int>(std::bit_width(hours))) return;
    course_.ticks.period *= step;
    course_.usual_time += first * hour_length;
  }

  void plot_period(Duration period) {
    // Any longer, and the second tick would still lie beyond the calendar.
    course_.ticks.period = std::min(period, max_instant - min_instant).count();
    course_.timing = period.count() <= hour_length ? Timing::ticking : Timing::fixed;
    course_.spills = conditions_.allows.overnight;

    Duration into_unit{};
    if (const auto& offsets = syntax_.offsets; offsets && !offsets->values.empty()) {
      std::uint64_t& chosen = unit_around(*offsets) == hour_length ? course_.ticks.minutes : course_.ticks.seconds;
      chosen = 0;
      for (const int value : offsets->values) chosen |= std::uint64_t{1} << value;
      into_unit = Duration{time_of(anchor_.wall) % unit_around(*offsets)};
    }

    const bool from_now = from_ && from_->is_now();
    if (conditions_.allows.windows && !from_now && !(from_ && from_->time)) {
      course_.placement = Placement::from_openings;
    } else if (day_length % course_.ticks.period == 0 && !from_now) {
      course_.usual_time = time_of(anchor_.wall - into_unit);
    } else {
      course_.timing = Timing::elapsed;
      course_.usual_time = static_cast<TimeOfDay>(into_unit.count());
      course_.first = anchor_.at;
    }
  }

  void plot_calendar(ast::CalendarStep step) {
    course_.placement = syntax_.at.empty() ? Placement::at_openings : Placement::at_times;
    course_.usual_time = time_of(anchor_.wall);
    course_.spills = conditions_.allows.overnight && conditions_.allows.days && !syntax_.at.empty();
    if (!conditions_.allows.days) imply_days(step.unit);
    if (step.count > 1) {
      const std::optional<Day> first = first_chosen_day();
      if (!first) return end_at_once();
      course_.cadence = Cadence{step, *first};
    }
    if (!conditions_.allows.days && step.unit >= ast::CalendarUnit::month && !has_dated_from() &&
        !conditions_.forbidden.empty()) {
      // The count began with the 1st; the rule runs on the first day that is not forbidden.
      course_.own_days = DayKinds{};
      imply_month(step.unit);
      course_.first_free_day = true;
    }
    if (syntax_.otherwise && !conditions_.forbidden.empty())
      course_.move = syntax_.otherwise->value == ast::Else::next ? 1 : -1;
  }

  [[nodiscard]] bool has_dated_from() const { return from_ && (from_->date || from_->is_now()); }

  void imply_days(ast::CalendarUnit unit) {
    const Day day = day_of(anchor_.wall);
    if (unit == ast::CalendarUnit::week) {
      const std::chrono::weekday weekday{static_cast<unsigned>(has_dated_from() ? weekday_of(day) : sunday)};
      course_.own_days.add(ast::Weekdays{weekday, weekday});
    } else if (unit != ast::CalendarUnit::day) {
      const int of_month = has_dated_from() ? day - Month::of(day).first + 1 : 1;
      course_.own_days.add(ast::MonthDays{of_month, of_month});
      imply_month(unit);
    }
  }

  void imply_month(ast::CalendarUnit unit) {
    if (unit != ast::CalendarUnit::year || conditions_.allows.months) return;
    const std::chrono::month month{has_dated_from() ? static_cast<unsigned>(Month::of(day_of(anchor_.wall)).number)
                                                    : 1};
    course_.own_days.add(ast::Months{month, month});
  }

  /// On or after the anchor's date.
  std::optional<Day> first_chosen_day() const {
    std::optional<Day> found;
    const auto search = [&](Day first, Day last) {
      for (Month month = Month::of(first); month.first <= last && !found; month = month.next()) {
        const DayMask days = chosen_days(course_, month) & month.between(first, last);
        if (days != 0) found = month.first + std::countr_zero(days);
      }
      return found.has_value();
    };
    const Day anchor = day_of(anchor_.wall);
    if (!search(anchor, anchor + 366)) search_years(course_, {}, anchor + 367, final_day, search);
    return found;
  }

  void plan_days() {
    const SetTraits& allows = conditions_.allows;
    const SetTraits& forbids = conditions_.forbids;
    const bool counts_all = course_.cadence.counts_all() && !course_.names_years && !course_.first_free_day;
    const bool chooses_own = counts_all && !allows.days && !allows.months;
    const bool chooses_all = chooses_own && course_.own_days.empty();
    course_.varies = allows.timed_groups || forbids.timed_groups || (course_.spills && !chooses_all);

    if (chooses_own && !forbids.days && !forbids.months) {
      if (chooses_all) {
        course_.day_test = DayTest::none;
        return;
      }
      if (!course_.spills) course_.day_test = DayTest::own_days;
    }
    if (counts_all && !course_.spills && course_.own_days.repeats_weekly() && !allows.beyond_weekdays &&
        !forbids.beyond_weekdays) {
      constexpr Month begins_on_sunday{1970, 3, first_day_of(1970, 3), 31};
      course_.fortnight = static_cast<std::uint16_t>(active_days(course_, begins_on_sunday));
      if (course_.fortnight == 0) return give_up_search();
      course_.day_test = DayTest::weekday;
    }
  }

  [[nodiscard]] MonthMask possible_months(bool leap) const {
    MonthMask months = course_.own_days.possible_months(leap);
    for (const SharedSet& set : conditions_.allowed) {
      if (!decided_by_windows(course_, *set)) months &= set->possible_months(leap);
    }
    return months;
  }

  void plan_months() {
    MonthMask months = possible_months(true);
    course_.leap_years_only =
        months == february && possible_months(false) == 0 && !syntax_.otherwise && !course_.spills;
    // A moved day can pass over all of February.
    if (course_.move != 0) months |= shifted(months, course_.move) | shifted(months, 2 * course_.move);
    if (course_.spills) months |= shifted(months, 1);
    if (months == 0) return give_up_search();
    course_.months = months;
  }

  void plan_times() {
    course_.steps = course_.placement == Placement::on_ticks || course_.placement == Placement::from_openings;
    if (course_.varies) return;
    course_.stretches = DayPlanner::usual_plan(course_);
    if (course_.stretches.empty()) return give_up_search();
    course_.latest_time = course_.stretches.back().reach;
    course_.steps = std::ranges::any_of(course_.stretches, [](const Stretch& one) { return one.first < one.last; });
  }

  /// Nothing is left to search, but a verdict can still say why.
  void give_up_search() { course_.known_end.set(min_instant); }

  void count_used(std::uint32_t times) {
    course_.runs = times;
    if (!from_ || !from_->date || course_.first > start_) return;
    const std::uint64_t used = Cursor{course_, start_}.count(std::max(min_instant, course_.first - Duration{1}), times);
    course_.runs -= static_cast<std::uint32_t>(std::min<std::uint64_t>(used, times));
  }

  const CompiledRule& rule_;
  const ast::Rule& syntax_;
  const Conditions& conditions_ = *rule_.conditions;
  const Zone& zone_;
  Instant start_;
  Course& course_;
  const ast::Box<ast::Moment>& from_ = syntax_.from;
  Point anchor_;
};

}  // namespace

bool depends_on_start(const CompiledRule& rule) {
  const ast::Rule& syntax = *rule.syntax;
  const Conditions& conditions = *rule.conditions;
  if (const auto* at = std::get_if<ast::At>(&syntax.head)) return !is_absolute(at->moment);
  if (syntax.is_one_off() || conditions.allows.relative || conditions.forbids.relative) return true;
  if (syntax.until && !is_absolute(*syntax.until)) return true;
  if (syntax.from) return !is_absolute(*syntax.from) || syntax.times.has_value();
  if (syntax.lasting) return true;
  if (const auto* period = period_of<Duration>(syntax)) {
    return !conditions.allows.windows && day_length % period->count() != 0;
  }
  const auto* step = period_of<ast::CalendarStep>(syntax);
  return step != nullptr && step->count > 1;
}

void plot(const CompiledRule& rule, Instant start, Course& course) { Plotter{rule, in_range(start), course}.run(); }

}  // namespace sched::evaluation
