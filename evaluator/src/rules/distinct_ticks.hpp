// Counting the instants of several rules without visiting them.
#pragma once

#include <cstdint>
#include <span>

#include "rules/ticks.hpp"

namespace sched::evaluation {

/// How many instants lie in at least one of `runs`, each of which is at most a day long.
[[nodiscard]] std::uint64_t count_distinct(std::span<const TickRun> runs);

}  // namespace sched::evaluation
