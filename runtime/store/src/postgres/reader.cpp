// Reads a plan's schema, and forwards commands to its nodes.
#include "sql/reader.hpp"

#include <fmt/format.h>

#include "back_ends.hpp"
#include "postgres/nodes.hpp"
#include "postgres/notify.hpp"
#include "postgres/schema.hpp"
#include "sched/text/names.hpp"
#include "sql/packing.hpp"

namespace sched::store::postgres {
namespace {

using runtime::CommandResult;

/// Nothing while the command is still on its way. Otherwise the command is gone, and cannot take effect later.
std::optional<CommandResult> collect(ServerSession& connection, std::int64_t id, const std::string& job) {
  std::optional<CommandResult> result;
  connection.run(
      R"(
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
          result = CommandResult::failure("the node that took the request went away; it may have been carried out");
        } else if (job.empty()) {
          result = CommandResult::failure("no node took the request, and nothing was done");
        } else {
          result = CommandResult::failure(fmt::format("no node runs '{}' at the moment, and nothing was done", job));
        }
      });
  return result;
}

/// Returns the id of each, or 0 if no node is up.
std::vector<std::int64_t> send_commands(ServerSession& connection, std::int64_t version,
                                        std::span<const runtime::Command> commands) {
  std::vector<std::int64_t> ids(commands.size());
  if (version == 0) return ids;
  const auto is_new = [](const runtime::Command& command) {
    return command.kind == runtime::Command::Kind::stop || command.due || command.until || !command.params.empty();
  };
  const auto needs_version_3 = [](const runtime::Command& command) {
    return command.kind >= runtime::Command::Kind::backfill || !command.additions.empty() ||
           !command.removals.empty() || command.shortest != Duration{};
  };
  if ((version == 1 && std::ranges::any_of(commands, is_new)) ||
      (version < 3 && std::ranges::any_of(commands, needs_version_3))) {
    refuse("the cluster's nodes run an older sched, which cannot do that");
  }
  connection.script("BEGIN");
  // Deletes the commands that expired over 30 days ago.
  connection.run(R"(
    DELETE FROM sched_letters WHERE id IN (
      SELECT id FROM sched_letters WHERE until < now() - interval '30 days' FOR UPDATE SKIP LOCKED))");
  for (auto id = ids.begin(); const runtime::Command& command : commands) {
    // It waits long enough for a dead owner's jobs to move.
    *id = connection.number(
        R"(
      INSERT INTO sched_letters (key, content, until)
      SELECT $1, $2, now() + least(1.5 * max(until - renewed), $3::bigint * interval '1 ms')
      FROM sched_nodes WHERE NOT ended AND until > now()
      HAVING count(*) > 0 RETURNING id)",
        {lower_case(command.job), version < 3 ? pack(OlderCommand{command}) : pack(command),
         command.timeout.value_or(std::chrono::days{1})});
    if (command.kind == runtime::Command::Kind::stop) {
      connection.run("UPDATE sched_letters SET for_runs = true WHERE id = $1", {*id});
    }
    ++id;
  }
  notify_nodes(connection);
  connection.script("COMMIT");
  return ids;
}

class ClusterReader final : public SqlReader {
 public:
  explicit ClusterReader(Address address) : address_(std::move(address)) {}

  [[nodiscard]] bool shared() const override { return true; }

  std::vector<runtime::NodeStatus> nodes() override {
    const std::string_view sql = R"(
      SELECT name, (extract(epoch FROM since) * 1000)::bigint, jobs, now() - renewed > until - now()
      FROM sched_nodes WHERE NOT ended AND until > now() ORDER BY name, since)";
    const auto read = [](Row& row) {
      return runtime::NodeStatus{row.text(), row.get<Instant>(), row.get<std::size_t>(), row.get<bool>()};
    };
    return with_session([&](Session& session) { return session.list(sql, {}, read); });
  }

  std::vector<runtime::PoolLoad> pools() override {
    return with_session([&](Session& session) -> std::vector<runtime::PoolLoad> {
      if (version_of(session) < 3 || !scheduler_up(session)) return {};
      return runtime::total_loads(select_demands(session));
    });
  }

  std::vector<std::string> stranded_jobs() override {
    return with_session([&](Session& session) {
      return version_of(session) > 1 ? select_stranded(session) : std::vector<std::string>{};
    });
  }

  CommandResult post(const runtime::Command& command, const std::stop_token& stop) override {
    return std::move(post_all({&command, 1}, stop).front());
  }

  /// On a connection of its own, since the wait can be as long as a run.
  std::vector<CommandResult> post_all(std::span<const runtime::Command> commands,
                                      const std::stop_token& stop) override {
    // Few enough that they are all taken before the first expires.
    constexpr std::size_t most_at_once = 500;
    ServerSession connection(address_, stop);
    const std::int64_t version = schema_version(connection);
    if (version != 0) listen_for_replies(connection);
    std::vector<CommandResult> results;
    while (results.size() < commands.size()) {
      const auto chunk = commands.subspan(results.size(), std::min(most_at_once, commands.size() - results.size()));
      for (const std::int64_t id : send_commands(connection, version, chunk)) {
        std::optional<CommandResult> result;
        if (id == 0) result = CommandResult::failure(fmt::format("no scheduler is running on {}", address_.shown));
        while (!result) {
          result = collect(connection, id, commands[results.size()].job);
          if (!result) connection.notifications(std::chrono::milliseconds(500));
        }
        results.push_back(*std::move(result));
      }
    }
    return results;
  }

 private:
  std::unique_ptr<Session> connect() override {
    auto connection = std::make_unique<ServerSession>(address_);
    return schema_version(*connection) != 0 ? std::move(connection) : nullptr;
  }
  std::int64_t version_of(Session& session) override { return session.number("SELECT version FROM sched_plan"); }
  bool scheduler_up(Session& session) override {
    return session.number("SELECT count(*) FROM sched_nodes WHERE NOT ended AND until > now()") != 0;
  }
  [[nodiscard]] std::string_view ordered_key() const override { return "substr(key, 1, 2000)"; }

  const Address address_;
};

}  // namespace

std::unique_ptr<runtime::StoreReader> open_reader(const Address& address) {
  return std::make_unique<ClusterReader>(address);
}

}  // namespace sched::store::postgres
