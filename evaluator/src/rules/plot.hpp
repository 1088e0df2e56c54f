// From a rule and its job's start to the values that the search works with.
#pragma once

#include "rules/compiled_rule.hpp"

namespace sched::evaluation {

[[nodiscard]] bool depends_on_start(const CompiledRule& rule);

/// Fills in a new `course`.
void plot(const CompiledRule& rule, Instant start, Course& course);

}  // namespace sched::evaluation
