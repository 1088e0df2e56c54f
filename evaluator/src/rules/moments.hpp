// Moments and lengths as instants.
#pragma once

#include <optional>

#include "civil.hpp"
#include "sched/ast/rule.hpp"
#include "sched/evaluator/zone.hpp"

namespace sched::evaluation {

struct Point {
  Instant at;
  WallTime wall;  ///< As it was written, even if the clocks skip it.
};

/// As sched::resolve. A date with no year, or the end of the month, is the next one on or after `earliest`, if that is
/// later than today.
[[nodiscard]] std::optional<Point> locate_moment(const ast::Moment& moment, const Zone& zone, Instant now,
                                                 bool end_of_day = false, Instant earliest = min_instant);

/// The first instant later than `after` at which the clock shows the moment's time.
[[nodiscard]] Point next_showing(const ast::Moment& moment, const Zone& zone, Instant after);

/// `max_instant` if that is beyond the calendar.
[[nodiscard]] Instant add_length(Point from, const ast::Length& length, const Zone& zone);

}  // namespace sched::evaluation
