#include "postgres/reader.hpp"

#include <fmt/format.h>

#include "postgres/notify.hpp"
#include "postgres/schema.hpp"
#include "sched/text/names.hpp"
#include "sql/packing.hpp"

namespace sched::store::postgres {
namespace {

using runtime::CommandResult;

CommandResult undelivered(std::string cause) {
  return {.status = CommandResult::Status::failed, .message = std::move(cause)};
}

/// Nothing while the command is still on its way. Otherwise the command is gone, and cannot take effect later.
std::optional<CommandResult> collect(ServerSession& connection, std::int64_t id, const std::string& job) {
  std::optional<CommandResult> result;
  connection.run(R"(
    WITH up AS (SELECT id FROM sched_nodes WHERE NOT ended AND until > now())
    DELETE FROM sched_letters WHERE id = $1 AND CASE
      WHEN reply IS NOT NULL THEN true
      WHEN taker IS NULL THEN until < now() OR NOT EXISTS (SELECT FROM up)
      ELSE taker NOT IN (SELECT id FROM up) END
    RETURNING reply, taker)",
                 {id}, [&](Row& row) {
                   if (const std::string_view reply = row.bytes(); !reply.empty()) {
                     result = unpack<CommandResult>(reply);
                   } else if (row.maybe()) {
                     result = undelivered("the node that took the request went away; it may have been carried out");
                   } else if (job.empty()) {
                     result = undelivered("no node took the request, and nothing was done");
                   } else {
                     result = undelivered(fmt::format("no node runs '{}' at the moment, and nothing was done", job));
                   }
                 });
  return result;
}

}  // namespace

std::unique_ptr<Session> ClusterReader::connect() {
  auto connection = std::make_unique<ServerSession>(address_);
  return schema_version(*connection) != 0 ? std::move(connection) : nullptr;
}

std::int64_t ClusterReader::version_of(Session& session) { return session.number("SELECT version FROM sched_plan"); }

std::vector<std::string> select_stranded(Session& session) {
  // Without a willing node, each takes every free row that it can run.
  std::vector<std::string> names;
  session.run(R"(
    SELECT name FROM sched_rows WHERE free AND retired IS NULL AND NOT (finished AND hash = timing) AND
      (SELECT NOT bool_or(willing) FROM sched_nodes WHERE NOT ended AND until > now() AND NOT leaving AND batch > 0)
    ORDER BY name)",
              {}, [&](Row& row) { names.push_back(row.text()); });
  return names;
}

std::vector<std::string> ClusterReader::stranded_jobs() {
  const auto sql = sessions.borrow();
  return sql != nullptr && version_of(*sql) > 1 ? select_stranded(*sql) : std::vector<std::string>{};
}

bool ClusterReader::scheduler_up(Session& session) {
  return session.number("SELECT count(*) FROM sched_nodes WHERE NOT ended AND until > now()") != 0;
}

std::vector<runtime::NodeStatus> ClusterReader::nodes() {
  std::vector<runtime::NodeStatus> found;
  const auto sql = sessions.borrow();
  if (sql == nullptr) return found;
  sql->run(R"(
    SELECT name, (extract(epoch FROM since) * 1000)::bigint, jobs
    FROM sched_nodes WHERE NOT ended AND until > now() ORDER BY name, since)",
           {}, [&](Row& row) { found.push_back({row.text(), row.get<Instant>(), row.get<std::size_t>()}); });
  return found;
}

/// On a connection of its own, since the wait can be as long as a run.
CommandResult ClusterReader::post(const runtime::Command& command, const std::stop_token& stop) {
  ServerSession connection(address_, stop);
  std::int64_t id = 0;
  if (schema_version(connection) != 0) {
    listen_for_replies(connection);
    // It waits long enough for a dead owner's jobs to move. The commands of those who stopped waiting go in the end.
    id = connection.number(R"(
      WITH old AS (DELETE FROM sched_letters WHERE id IN (
        SELECT id FROM sched_letters WHERE until < now() - interval '30 days' FOR UPDATE SKIP LOCKED))
      INSERT INTO sched_letters (key, content, until)
      SELECT $1, $2, now() + 1.5 * max(until - renewed) FROM sched_nodes WHERE NOT ended AND until > now()
      HAVING count(*) > 0 RETURNING id)",
                           {lower_case(command.job), pack(command)});
  }
  if (id == 0) return undelivered(fmt::format("no scheduler is running on {}", address_.shown));
  notify_nodes(connection);
  for (;;) {
    connection.notifications(std::chrono::milliseconds(500));
    if (auto result = collect(connection, id, command.job)) return std::move(*result);
  }
}

}  // namespace sched::store::postgres
