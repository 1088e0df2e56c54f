#include "rules/moments.hpp"

#include "sched/evaluator/schedule.hpp"
#include "sets/dates.hpp"

namespace sched {
namespace evaluation {
namespace {

/// On the clock of the moment's own offset, if it has one.
Day day_seen(const ast::Moment& moment, const Zone& zone, Instant at) {
  return day_of(moment.offset ? to_wall(at, *moment.offset) : zone.wall_time(at));
}

Point pin(WallTime wall, const ast::Moment& moment, const Zone& zone) {
  if (!moment.offset) return {zone.resolve(wall).first, wall};
  const Instant at = to_instant(wall, *moment.offset);
  return {at, zone.wall_time(at)};
}

}  // namespace

std::optional<Point> locate_moment(const ast::Moment& moment, const Zone& zone, Instant now, bool end_of_day,
                                   Instant earliest) {
  if (moment.is_now()) return Point{now, zone.wall_time(now)};
  const auto* edge = moment.date ? std::get_if<ast::PeriodEdge>(&*moment.date) : nullptr;
  const bool is_open = moment.date && (recurs(*moment.date) || (edge != nullptr && !edge->next));
  const Day today = day_seen(moment, zone, is_open ? std::max(now, earliest) : now);
  const std::optional<Day> day = moment.date ? next_day_named(*moment.date, today) : today;
  if (!day) return std::nullopt;
  if (moment.time || !end_of_day) return pin(midnight_of(*day) + moment.time.value_or(Duration{}), moment, zone);
  const Point end = pin(midnight_of(*day + 1), moment, zone);
  return Point{end.at - Duration{1}, end.wall - Duration{1}};
}

Point next_showing(const ast::Moment& moment, const Zone& zone, Instant after) {
  for (Day day = day_seen(moment, zone, after);; ++day) {
    if (const Point point = pin(midnight_of(day) + *moment.time, moment, zone); point.at > after) return point;
  }
}

Instant add_length(Point from, const ast::Length& length, const Zone& zone) {
  const Duration whole_calendar = max_instant - min_instant;
  if (length.months > std::chrono::years{limits::last_year} || length.days.count() > final_day ||
      length.elapsed > whole_calendar) {
    return max_instant;
  }
  if (length.months.count() != 0 || length.days.count() != 0) {
    const Day day = day_of(from.wall);
    const Month month = Month::of(day);
    const Month later = month.next(static_cast<int>(length.months.count()));
    const WallTime wall = midnight_of(later.first + std::min(day - month.first, later.length - 1)) + length.days +
                          Duration{time_of(from.wall)};
    if (day_of(wall) > final_day + 1) return max_instant;
    from.at = zone.resolve(wall).first;
  }
  return std::min(from.at + length.elapsed, max_instant);
}

}  // namespace evaluation

std::optional<Instant> resolve(const ast::Moment& moment, const Zone& zone, Instant now, bool end_of_day) {
  const auto point = evaluation::locate_moment(moment, zone, evaluation::in_range(now), end_of_day);
  return point ? std::optional{point->at} : std::nullopt;
}

}  // namespace sched
