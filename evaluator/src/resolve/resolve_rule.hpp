// Looks up a rule's names, and refuses what can be seen only then.
#pragma once

#include "sched/evaluator/schedule.hpp"

namespace sched::evaluation {

/// What it returns is of no use if it adds to `diagnostics`.
[[nodiscard]] ResolvedRule resolve_rule(ast::Rule syntax, const Vocabulary& vocabulary, Diagnostics& diagnostics);

}  // namespace sched::evaluation
