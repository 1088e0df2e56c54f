// Warnings about schedules that are valid but seldom what their author meant.
#pragma once

#include "sched/ast/source.hpp"
#include "sched/evaluator/timeline.hpp"

namespace sched {

/// Appends a warning, with its fix as the hint, for each trap in the timeline's rules. A rule with none costs
/// one `next_after` and a walk over its clauses.
void lint(const Timeline& timeline, Diagnostics& diagnostics);

/// Only the warning that `m` is months, which needs no timeline.
void lint_quickly(const Schedule& schedule, Diagnostics& diagnostics);

}  // namespace sched
