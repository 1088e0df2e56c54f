// Which clause of a rule decides an instant.
#pragma once

#include "rules/bound_rule.hpp"
#include "sched/evaluator/timeline.hpp"

namespace sched::evaluation {

/// `N times` is judged as if every earlier occurrence since `start` had run.
[[nodiscard]] Verdict judge(const BoundRule& bound, Instant start, Instant at);

}  // namespace sched::evaluation
