// Keeps the anchors of the heads that are not on the calendar. Their occurrences then come from the job's timeline, as
// any others do.
#pragma once

#include "loop/workspace.hpp"

namespace sched::runtime::heads {

/// The job has become this scheduler's to run, or has been edited.
void take_up(Workspace& space, Slot slot);
/// Within the change of a claim: `D after each run` has no due time until the job is idle again.
void note_claim(Workspace& space, Entry& entry);
/// If the job is idle, and the wait of `D after each run` is not running, begins it now.
void begin_wait(Workspace& space, Slot slot);

}  // namespace sched::runtime::heads
