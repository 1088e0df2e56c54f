// Counts the instants at which any of several rules fires, without visiting each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "rules/cursor.hpp"

namespace sched::evaluation {

/// For each stretch (`edges[n]`, `edges[n + 1]`], how many instants any of `cursors` yields. The edges are in order,
/// and no cursor looks beyond the last.
[[nodiscard]] std::vector<std::uint64_t> count_instants(std::vector<Cursor> cursors, std::span<const Instant> edges);

/// The instant of the rule's `nth` occurrence after `after`, counted from 1, or `until` if that is sooner.
[[nodiscard]] Instant nth_or(const BoundRule& bound, Instant after, std::uint64_t nth, Instant until);

}  // namespace sched::evaluation
