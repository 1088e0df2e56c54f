// Takes a command about a backfill to every job that it bears on.
#pragma once

#include "loop/shared_agenda.hpp"

namespace sched::runtime {

/// Works out each job's part, which reads history and may be slow, and has those begun.
void begin_backfill(SharedAgenda& shared, StoreReader& reader, const Submission& submission);
/// Takes a command that stops a job's backfill, if others may have been begun with that.
[[nodiscard]] bool stop_downstream_first(SharedAgenda& shared, const Submission& submission);

}  // namespace sched::runtime
