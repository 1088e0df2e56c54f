// The search for a rule's last occurrence: the mirror of a Cursor's.
#pragma once

#include "rules/bound_rule.hpp"

namespace sched::evaluation {

/// The last occurrence in (after, until], or `never`. It uses the forward search, which passes over barren years.
[[nodiscard]] Instant last_by_halving(const BoundRule& bound, Instant after, Instant until);

/// The last occurrence up to `until`, or `never`. A rule that has no beginning of its own reaches back before `start`.
/// `N times` ends it as if every occurrence since `start` had run.
[[nodiscard]] Instant last_occurrence(const BoundRule& bound, Instant start, Instant until);

}  // namespace sched::evaluation
