// The places of pools. Each node's row holds its demand, which counts until its lease has been ended.
#pragma once

#include <vector>

#include "postgres/connection.hpp"

namespace sched::store::postgres {

/// Stores a node's demand and grants what it can. The turn lasts until the transaction ends, so take it last.
/// `others_can_go` is set only if this call has brought that about.
[[nodiscard]] runtime::Allotment exchange_places(ServerSession& connection, std::int64_t lease,
                                                 runtime::PlaceDemand demand);

[[nodiscard]] std::vector<runtime::PlaceDemand> select_demands(Session& session, std::int64_t but_for_lease = 0);

}  // namespace sched::store::postgres
