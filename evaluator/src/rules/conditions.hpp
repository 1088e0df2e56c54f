// A rule's allowed and forbidden clauses, compiled. Rules that differ only in their times or zones share them.
#pragma once

#include <memory>

#include "few.hpp"
#include "sched/evaluator/schedule.hpp"
#include "sets/compiled_set.hpp"

namespace sched::evaluation {

struct Conditions {
  Few<SharedSet> allowed;  ///< One for each clause.
  Few<SharedSet> forbidden;
  SetTraits allows;
  SetTraits forbids;
  int timed_clauses = 0;  ///< Of `allowed`.
};

/// Those of a rule with no such clause.
[[nodiscard]] std::shared_ptr<const Conditions> no_conditions();

/// Never null. Equal conditions that `pool` has met before stand in for `conditions`; `pool` may be null.
[[nodiscard]] std::shared_ptr<const Conditions> share(Conditions&& conditions, ClausePool* pool);

}  // namespace sched::evaluation
