#include "rules/days.hpp"

#include <bit>

namespace sched::evaluation {
namespace {

/// The position of the bit of `days` that one meets first when going in `direction`.
int first_met(DayMask days, int direction) { return direction > 0 ? std::countr_zero(days) : highest(days); }

/// The day of an earlier month (a later one, for `else previous`) that is moved over the edge of `month`, if any.
/// Only the nearest matters, since all such days land together.
std::optional<Day> day_moving_in(const BoundRule& bound, const Month& month) {
  const int back = -bound.move;
  Month source = month;
  for (int months = 0; months < 2; ++months) {
    source = source.next(back);
    const DayMask free = source.all() & ~closed_days(bound, source);
    DayMask run = source.all();
    if (free != 0) run = back > 0 ? bits(0, first_met(free, back) - 1) : run & ~bits(0, first_met(free, back));
    if (const DayMask moving = run == 0 ? 0 : chosen_days(bound, source) & run; moving != 0) {
      return source.first + first_met(moving, back);
    }
    if (free != 0) break;
  }
  return std::nullopt;
}

/// The one of `free` to which a day of the same month moves, if any.
DayMask landing_within(const BoundRule& bound, int moving, DayMask free) {
  const DayMask earlier = bits(0, moving);
  const DayMask ahead = free & (bound.move > 0 ? ~earlier : earlier);
  if (ahead != 0) return 1U << first_met(ahead, bound.move);
  return free != 0 && bound.resolved.otherwise->within_month ? 1U << first_met(free, -bound.move) : 0;
}

DayMask after_moving(const BoundRule& bound, const Month& month, DayMask chosen, DayMask free) {
  if (free == 0) return 0;
  DayMask days = chosen & free;
  each_bit(chosen & ~free, [&](int moving) { days |= landing_within(bound, moving, free); });
  const int edge = first_met(free, bound.move);
  if (has_bit(days, edge) || bound.resolved.otherwise->within_month) return days;
  const std::optional<Day> source = day_moving_in(bound, month);
  return source && std::abs(month.first + edge - *source) <= longest_move ? days | 1U << edge : days;
}

DayMask find_active_days(const BoundRule& bound, const Month& month) {
  DayMask days = chosen_days(bound, month);
  if (bound.move == 0 && !bound.spills && (days == 0 || bound.conditions.forbidden.empty())) return days;
  const DayMask free = month.all() & ~forbidden_days(bound, month);
  if (bound.move != 0) {
    const bool business = bound.resolved.moves_to_business_day();
    days = after_moving(bound, month, days, business ? free & context_of(bound).working_days(month) : free);
  }
  // Whether last month spills into the first day is left to that day's plan.
  if (bound.spills) days |= days << 1 | 1;
  return days & free;
}

}  // namespace

int next_selected_year(const BoundRule& bound, int year) {
  if (!bound.names_years) return year;
  int next = limits::last_year + 1;
  for (const auto& [first, last, step] : bound.resolved.cron()->years) {
    const std::int64_t found = year <= first ? first : year + modulo(first - year, std::max(step, 1));
    if (found <= last) next = std::min(next, static_cast<int>(found));
  }
  return next;
}

DayMask forbidden_days(const BoundRule& bound, const Month& month) {
  DayMask days = 0;
  for (const SharedMasks& set : bound.conditions.forbidden) days |= set->forbidden_days(month, context_of(bound));
  return days;
}

DayMask closed_days(const BoundRule& bound, const Month& month) {
  const DayMask days = forbidden_days(bound, month);
  return bound.resolved.moves_to_business_day() ? days | (month.all() & ~context_of(bound).working_days(month)) : days;
}

DayMask counted_days(const BoundRule& bound, const Month& month) {
  if (bound.business_count) return bound.business_count->days(bound, month);
  return bound.counted.counts_all() || bound.counts_bases ? month.all() : bound.counted.days(month);
}

DayMask chosen_days(const BoundRule& bound, const Month& month) {
  DayMask days = bound.own_days.all_hold(month) & counted_days(bound, month);
  if (bound.names_years && next_selected_year(bound, month.year) != month.year) return 0;
  if (bound.series && days != 0 && bound.series->narrows_days()) days &= bound.series->narrowed_days(month);
  for (const SharedMasks& set : bound.conditions.allowed) {
    if (days != 0 && !decided_by_windows(bound, *set)) days &= set->allowed_days(month, context_of(bound, *set));
  }
  if (bound.first_free_day && days != 0) {
    days &= ~forbidden_days(bound, month);
    days &= ~days + 1;
  }
  return days;
}

DayMask active_days(const BoundRule& bound, const Month& month) {
  const auto find = [&] { return find_active_days(bound, month); };
  return bound.active_cache ? bound.active_cache->get(month, find) : find();
}

bool is_among(DayMask (*days_of)(const BoundRule&, const Month&), const BoundRule& bound, Day day) {
  const Month month = Month::of(day);
  return has_bit(days_of(bound, month), day - month.first);
}

std::optional<Day> landing_day(const BoundRule& bound, Day day) {
  if (bound.move != 0 && bound.resolved.otherwise->within_month) {
    const Month month = Month::of(day);
    const DayMask landing = landing_within(bound, day - month.first, month.all() & ~closed_days(bound, month));
    return landing != 0 ? std::optional{month.first + std::countr_zero(landing)} : std::nullopt;
  }
  for (int distance = 1; bound.move != 0 && distance <= longest_move; ++distance) {
    const Day landing = day + distance * bound.move;
    if (!is_among(closed_days, bound, landing)) return landing;
  }
  return std::nullopt;
}

Month next_likely_month(const BoundRule& bound, const Month& month) {
  int index = month.index() + 1;
  if (!bound.counted.counts_all() && !bound.counts_bases) {
    const int lag = (bound.move > 0 ? longest_move : 0) + (bound.spills ? 1 : 0);
    const Day likely = bound.counted.next(month.end() - lag) - (bound.move < 0 ? longest_move : 0);
    index = std::max(index, Month::of(std::min(likely, final_day + 1)).index());
  }
  if (bound.names_years) index = std::max(index, 12 * next_selected_year(bound, index / 12));
  if (bound.leap_years_only) return Month::nth((index + 46) / 48 * 48 + 1);  // February of every fourth year.
  const std::uint32_t two_years = std::uint32_t{bound.months} << 12 | bound.months;
  return Month::nth(index + std::countr_zero(two_years >> index % 12));
}

}  // namespace sched::evaluation
