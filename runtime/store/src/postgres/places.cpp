#include "postgres/places.hpp"

#include "sql/packing.hpp"

namespace sched::store::postgres {

runtime::Allotment exchange_places(ServerSession& connection, std::int64_t lease, runtime::PlaceDemand demand) {
  // It does not wait for its turn: a node that froze in its own would hold up the claims and renewals of the rest.
  if (connection.number("SELECT pg_try_advisory_xact_lock('sched_nodes'::regclass::bigint)") == 0) {
    return {.postponed = true};
  }
  runtime::Allotment allotment = allot(demand, select_demands(connection, lease));
  const bool changed =
      connection.number("UPDATE sched_nodes SET places = $2 WHERE id = $1 AND places IS DISTINCT FROM $2 RETURNING 1",
                        {lease, blob(pack(demand))}) != 0;
  allotment.others_can_go = allotment.others_can_go && changed;
  return allotment;
}

std::vector<runtime::PlaceDemand> select_demands(Session& session, std::int64_t but_for_lease) {
  std::vector<runtime::PlaceDemand> demands;
  session.run("SELECT places FROM sched_nodes WHERE NOT ended AND places IS NOT NULL AND id <> $1", {but_for_lease},
              [&](Row& row) { demands.push_back(unpack<runtime::PlaceDemand>(row.bytes())); });
  return demands;
}

}  // namespace sched::store::postgres
