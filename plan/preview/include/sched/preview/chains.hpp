// Draws which jobs are `after` which.
#pragma once

#include <string>
#include <vector>

#include "sched/job/job.hpp"

namespace sched {

/// A tree from each job that waits for none, a line for each `after`. A job that is met again is not followed again,
/// and a very deep tree goes on in a new one. Empty if no job has an upstream.
[[nodiscard]] std::vector<std::string> draw_chains(const Jobs& jobs);

}  // namespace sched
