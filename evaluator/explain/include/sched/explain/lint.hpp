// Warnings about schedules that are valid but seldom what their author meant.
#pragma once

#include <string_view>

#include "sched/ast/source.hpp"
#include "sched/evaluator/timeline.hpp"

namespace sched {

/// Appends a warning, with its fix as the hint, for each trap in the timeline's rules. A rule with none costs
/// one `next_after` and a walk over its syntax.
void lint(const Timeline& timeline, Diagnostics& diagnostics);

/// For a timeline with no run: the fix, if a rule lacks only `from now`; else empty. Cheaper than `lint`.
[[nodiscard]] std::string_view from_now_hint(const Timeline& timeline);

}  // namespace sched
