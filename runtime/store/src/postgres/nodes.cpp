#include "postgres/nodes.hpp"

#include "postgres/notify.hpp"
#include "sql/history.hpp"
#include "sql/migration.hpp"
#include "sql/packing.hpp"

namespace sched::store::postgres {

void end_leases(ServerSession& connection, std::int64_t also) {
  if (connection.number("SELECT 1 FROM sched_nodes WHERE NOT ended AND (until < now() OR id = $1)", {also}) == 0)
    return;

  // The server's timeouts do not end a session that is stuck in writing to a frozen node. It holds that node's row.
  connection.run(R"(
    SELECT pg_terminate_backend(pid) FROM sched_nodes AS n JOIN pg_stat_activity ON backend_xid = n.xmax
    WHERE NOT ended AND until < now() AND usename = current_user AND state_change < now() - interval '5 s')");

  connection.script("BEGIN");
  if (also != 0) connection.run("SELECT FROM sched_nodes WHERE id = $1 FOR UPDATE", {also});
  const std::int64_t ended = connection.number(R"(
    UPDATE sched_nodes SET ended = true WHERE id IN
      (SELECT id FROM sched_nodes WHERE NOT ended AND (until < now() OR id = $1) FOR UPDATE SKIP LOCKED)
    RETURNING 1)",
                                               {also});
  if (ended != 0) {
    check_version(connection.shown(), connection.number("SELECT version FROM sched_plan"));
    interrupt_runs(connection, "AND r.lease IN (SELECT id FROM sched_nodes WHERE ended) ORDER BY r.id FOR UPDATE OF r");
    // An ended lease stays a while: its node may come back to ask whether its last batch went in.
    connection.script(R"(
      DELETE FROM sched_nodes WHERE id IN
        (SELECT id FROM sched_nodes WHERE ended AND until < now() - interval '1 day' FOR UPDATE SKIP LOCKED))");
    notify_nodes(connection);
    notify_senders(connection);
  }
  connection.script("COMMIT");
}

runtime::Allotment exchange_places(ServerSession& connection, std::int64_t lease, runtime::PlaceDemand demand) {
  // It does not wait for the lock: a frozen holder would stall the other nodes' claims and renewals.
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
  return session.list("SELECT places FROM sched_nodes WHERE NOT ended AND places IS NOT NULL AND id <> $1",
                      {but_for_lease}, [](Row& row) { return unpack<runtime::PlaceDemand>(row.bytes()); });
}

std::vector<std::string> select_stranded(Session& session) {
  // Without a willing node, each takes every free row that it can run.
  return session.list(R"(
    SELECT name FROM sched_rows WHERE free AND retired IS NULL AND NOT (finished AND hash = timing) AND
      (SELECT NOT bool_or(willing) FROM sched_nodes WHERE NOT ended AND until > now() AND NOT leaving AND batch > 0)
    ORDER BY name)",
                      {}, &Row::text);
}

}  // namespace sched::store::postgres
