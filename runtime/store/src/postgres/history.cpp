#include "postgres/history.hpp"

#include <fmt/format.h>

#include "postgres/news.hpp"
#include "sql/tables.hpp"

namespace sched::store::postgres {
namespace {

constexpr std::size_t bytes_per_statement = std::size_t{4} << 20;

std::int64_t slot_of(const Writing& writing) { return run_slot(writing.job, writing.record->number); }

void write_runs(Connection& connection, const std::vector<Writing>& writings, const std::string& node) {
  static const std::string sql = fmt::format(R"(
    INSERT INTO sched_runs AS old
    SELECT * FROM unnest($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
    {}, lease = excluded.lease WHERE excluded.number >= old.number)",
                                             replace_run);
  for (auto next = writings.begin(); next != writings.end();) {
    Columns rows;
    Column leases;
    std::size_t bytes = 0;
    for (std::size_t count = 0; next != writings.end() && count < rows_per_statement && bytes < bytes_per_statement;
         ++next) {
      if (next + 1 != writings.end() && slot_of(next[1]) == slot_of(*next)) continue;
      const RunRecord& record = *next->record;
      with_columns(next->job, record, record.node.empty() ? node : record.node, [&](Values row) { rows.add(row); });
      leases.add(next->lease);
      bytes += record.result.output.size() + (record.result.steps.size() * sizeof(runtime::StepRecord));
      ++count;
    }
    connection.run_on(sql, rows, {leases});
  }
}

void write_standings(Connection& connection, const std::vector<Writing>& writings) {
  static const std::string sql =
      fmt::format("INSERT INTO sched_standings AS old SELECT * FROM unnest($1, $2, $3, $4) {}", merge_standing);
  std::vector<std::pair<JobId, runtime::Standing>> standings;
  for (const Writing& writing : writings) {
    if (writing.record->result.outcome == Outcome::running) continue;
    if (standings.empty() || standings.back().first != writing.job) standings.push_back({writing.job, {}});
    standings.back().second.note(*writing.record);
  }
  in_chunks(standings, [&](auto chunk) {
    Columns rows;
    for (const auto& [job, standing] : chunk) rows.add({job, standing.last, standing.last_run, standing.last_success});
    connection.run_on(sql, rows);
  });
}

}  // namespace

void write_history(Connection& connection, std::vector<Writing> writings, const std::string& node) {
  for (std::size_t place = 0; place < writings.size(); ++place) writings[place].place = place;
  std::ranges::sort(writings, {},
                    [](const Writing& each) { return std::tuple(slot_of(each), each.record->number, each.place); });
  write_runs(connection, writings, node);
  std::ranges::sort(writings, {}, [](const Writing& each) { return std::pair(each.job, each.place); });
  write_standings(connection, writings);
}

void end_leases(Connection& connection, std::int64_t own) {
  if (connection.number("SELECT 1 FROM sched_nodes WHERE NOT ended AND (until < now() OR id = $1)", {own}) == 0) return;

  // The server's timeouts do not end a session that is stuck in writing to a frozen node. It holds that node's row.
  connection.run(R"(
    SELECT pg_terminate_backend(pid) FROM sched_nodes AS n JOIN pg_stat_activity ON backend_xid = n.xmax
    WHERE NOT ended AND until < now() AND usename = current_user AND state_change < now() - interval '5 s')");

  connection.script("BEGIN");
  std::vector<std::int64_t> leases;
  connection.run(R"(
    UPDATE sched_nodes SET ended = true WHERE id IN
      (SELECT id FROM sched_nodes WHERE NOT ended AND (until < now() OR id = $1) FOR UPDATE SKIP LOCKED)
    RETURNING id)",
                 {own}, [&](Row& row) { leases.push_back(row.get()); });
  if (!leases.empty()) {
    std::vector<RunRecord> records = select_records(
        connection, "r.outcome = 0 AND r.lease = ANY($1) ORDER BY r.id FOR UPDATE OF r", {Column::of(leases)}, true);
    std::vector<Writing> writings;
    for (RunRecord& record : records) {
      interrupt(record);
      writings.push_back({record.job_id, &record, 0});
    }
    write_history(connection, std::move(writings), {});
    // An ended lease stays a while: its node may come back to ask whether its last batch went in.
    connection.script(R"(
      DELETE FROM sched_nodes WHERE id IN
        (SELECT id FROM sched_nodes WHERE ended AND until < now() - interval '1 day' FOR UPDATE SKIP LOCKED))");
    tell_nodes(connection);
    tell_posters(connection);
  }
  connection.script("COMMIT");
}

}  // namespace sched::store::postgres
