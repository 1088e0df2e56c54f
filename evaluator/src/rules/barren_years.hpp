// Long searches. The calendar has few kinds of year, so a rule that finds nothing in one finds nothing in the others
// of its kind.
#pragma once

#include <cstdint>
#include <functional>

#include "rules/bound_rule.hpp"

namespace sched::evaluation {

/// Ticks that run on from day to day instead of starting anew; `origin` is on the wall clock.
struct Drift {
  std::int64_t period = 1;
  WallTime origin;
};

/// Calls `search(first, last)` on the days from `first` to `last`, a year at a time, until it returns true. It leaves
/// out each year that is like one in which nothing was found.
bool search_years(const BoundRule& bound, Drift drift, Day first, Day last,
                  const std::function<bool(Day, Day)>& search);

}  // namespace sched::evaluation
