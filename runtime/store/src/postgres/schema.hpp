// The tables of a plan's schema, and how an older schema gets them.
//
// Locks are taken in this order, so no two batches wait for each other: the node's own row; sched_plan, which alone
// guards sched_jobs and sched_timings; the sched_progress rows that the node owns (others are only tried); sched_runs
// and then sched_standings, each by key.
#pragma once

#include "postgres/connection.hpp"
#include "sql/migration.hpp"

namespace sched::store::postgres {

/// 0 if the schema holds no state. Throws StoreError for a newer one.
[[nodiscard]] std::int64_t schema_version(ServerSession& connection);

/// Creates the schema or brings it up to this release's version, whoever else is doing the same.
void migrate(ServerSession& connection, const Warn& warn);

}  // namespace sched::store::postgres
