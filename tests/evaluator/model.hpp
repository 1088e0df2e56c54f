// Sections 3 to 5 of the language, day by day and item by item. It shares no code with the evaluator, and asks a
// zone only for its offset at an instant.
#pragma once

#include <vector>

#include "sched/ast/rule.hpp"
#include "sched/evaluator/zone.hpp"

namespace sched::test {

struct Modelled {
  std::vector<Instant> instants;  ///< After the start, in order, as if no run were ever used up.
  std::size_t runs = 0;           ///< How many of them `N times` leaves.
};

/// Up to `horizon`. The rule has no names, and at most one allowed clause with times. A difference takes out
/// whole days, and a rule with an offset counts no more than every week, month or year.
Modelled model(const ast::Rule& rule, const ast::Set& workdays, const Zone& zone, Instant start, Instant horizon);

}  // namespace sched::test
