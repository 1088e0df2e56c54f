// Runs that a change of the forbidden days moves across the time of the edit.
#pragma once

#include <vector>

#include "sched/job/job.hpp"

namespace sched {

/// Makes each once: puts the last due time past those that are dealt with, and returns those that are owed.
[[nodiscard]] std::vector<Occurrence> follow_moves(const Timeline& before, const Timeline& after, JobProgress& progress,
                                                   Instant at);

}  // namespace sched
