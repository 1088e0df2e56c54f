// sched_nodes, which has a row for each lease. The row holds the node's demand for the places of pools, which counts
// until the lease is ended. Then its jobs are free and its runs interrupted.
#pragma once

#include "postgres/connection.hpp"

namespace sched::store::postgres {

/// Ends the leases that have run out, and `also` if given, whose row it waits for. It is a transaction of its own.
void end_leases(ServerSession& connection, std::int64_t also = 0);

/// Stores a node's demand and grants what it can. The turn lasts until the transaction ends, so take it last.
/// `others_can_go` is set only if this call has brought that about.
[[nodiscard]] runtime::Allotment exchange_places(ServerSession& connection, std::int64_t lease,
                                                 runtime::PlaceDemand demand);

[[nodiscard]] std::vector<runtime::PlaceDemand> select_demands(Session& session, std::int64_t but_for_lease = 0);

/// As StoreReader::stranded_jobs.
[[nodiscard]] std::vector<std::string> select_stranded(Session& session);

}  // namespace sched::store::postgres
