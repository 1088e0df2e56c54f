// Copies jobs, with their progress and history, from one state file into another.
#pragma once

#include "sched/store/open.hpp"
#include "sqlite/transaction.hpp"

namespace sched::store::sqlite {

/// As store::import_jobs, in one transaction.
void import_jobs(Database& database, WriterState& state, const Import& import);

}  // namespace sched::store::sqlite
