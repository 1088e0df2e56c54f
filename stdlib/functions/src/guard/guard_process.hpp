// The guard: a process beside the scheduler that sends every signal to the runs' processes, and kills them all when the
// scheduler dies or its lease runs out. It sleeps unless it is told something or waits for a tree to empty.
#pragma once

#include "sched/os/process.hpp"

namespace sched::functions {

/// Its argument is the location of the scheduler's state.
[[nodiscard]] Helper guard_process();

}  // namespace sched::functions
