// Whether a rule's days come back each time the calendar does, so that watching some years tells of all.
#pragma once

#include "sched/evaluator/resolved_rule.hpp"

namespace sched::explaining {

[[nodiscard]] bool is_regular(const ResolvedSet& set);
/// Of its sets and its business days.
[[nodiscard]] bool has_regular_days(const ResolvedRule& rule);
/// Of its head.
[[nodiscard]] bool keeps_step_with_calendar(const ResolvedRule& rule);

}  // namespace sched::explaining
