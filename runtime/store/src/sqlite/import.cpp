#include "sqlite/import.hpp"

#include <fmt/format.h>

#include <array>
#include <iterator>
#include <unordered_map>

#include "sched/text/names.hpp"
#include "sqlite/schema.hpp"
#include "sqlite/state_file.hpp"

namespace sched::store::sqlite {
namespace {

namespace fs = std::filesystem;

struct Transfer {
  JobId from;
  JobId to;  ///< 0 if the name has no row yet.
  std::string name;
  std::uint64_t records = 0;
  std::uint64_t records_replaced = 0;
};

std::vector<Transfer> choose(Database& target, const WriterState& state, Database& source, const Import& import) {
  // By name, since the source's keys may be those of an earlier version.
  std::unordered_map<std::string, std::pair<JobId, std::uint64_t>> known;
  source.run("SELECT name, id, records FROM sched_jobs WHERE length(added) = 0 ORDER BY retired IS NULL", {},
             [&](Row& row) {
               auto& found = known[lower_case(row.bytes())];
               found = {row.get<JobId>(), row.get<std::uint64_t>()};
             });
  std::vector<Transfer> transfers;
  for (const auto& [name, alias] : import.jobs) {
    const std::string key = lower_case(name);
    const auto found = known.find(known.contains(key) ? key : alias);
    if (found == known.end()) continue;
    Transfer transfer{found->second.first, {}, name, found->second.second};
    bool retired = false;
    bool added = false;
    target.run("SELECT id, records, retired IS NOT NULL, length(added) > 0 FROM sched_jobs WHERE key = $1", {key},
               into(transfer.to, transfer.records_replaced, retired, added));
    const bool behind = transfer.to == JobId{} || (retired && transfer.records_replaced < transfer.records);
    const bool wanted = (import.later || behind) && !state.ownership.owns(transfer.to) && (retired || !added);
    if (wanted) transfers.push_back(std::move(transfer));
  }
  return transfers;
}

/// A statement that copies the rows of `table` for which `condition` holds, with `first` for its first `replaced`
/// columns.
std::string copying(Database& database, const std::string& table, int replaced, std::string_view first,
                    std::string_view condition) {
  std::string rest;
  database.run("SELECT name FROM pragma_table_info($1) WHERE cid >= $2 ORDER BY cid", {table, replaced},
               [&](Row& row) { rest += ", " + row.text(); });
  return fmt::format("INSERT OR REPLACE INTO main.{0} SELECT {1}{2} FROM source.{0} WHERE {3}", table, first, rest,
                     condition);
}

/// The source is attached, and of this version.
void copy_rows(Database& database, WriterState& state, std::vector<Transfer>& transfers) {
  const std::string timing =
      copying(database, "sched_timings", 1, "hash", "hash = (SELECT timing FROM source.sched_jobs WHERE id = $1)");
  const std::string job = copying(database, "sched_jobs", 3, "$2, $3, $4", "id = $1");
  const std::string runs =
      copying(database, "sched_runs", 1, "id - $1 + $2", "id IN (SELECT base + $1 FROM sched_slots LIMIT $3 + 1)");
  const std::array others{copying(database, "sched_older_runs", 1, "id - $1 + $2", "id % 1000000000000 = $1"),
                          copying(database, "sched_counts", 1, "$2", "job = $1"),
                          copying(database, "sched_standings", 1, "$2", "job = $1")};
  std::vector<JobExtent> replaced;
  for (const Transfer& each : transfers) {
    if (each.to != JobId{}) replaced.emplace_back(each.to, each.records_replaced);
  }
  drop_history(database, replaced);
  state.last_id = std::max(state.last_id, database.number("SELECT max(id) FROM sched_jobs"));
  for (auto& [from, to, name, records, records_replaced] : transfers) {
    if (to == JobId{}) to = JobId{++state.last_id};
    database.run(timing, {from});
    database.run(job, {from, to, lower_case(name), name});
    database.run(runs, {from, to, records});
    for (const std::string& sql : others) database.run(sql, {from, to});
    if (state.took_over)
      std::ranges::move(interrupt_runs(database, "AND j.id = $1", {to}), std::back_inserter(state.interrupted));
  }
}

}  // namespace

void import_jobs(Database& database, WriterState& state, const Import& import) {
  if (!file_exists(import.from)) return;
  Database source(import.from);
  if (schema_version(source) == 0) return;
  std::vector<Transfer> transfers = choose(database, state, source, import);
  if (transfers.empty()) return;

  // By way of a copy, so that the source stays as it is whatever its version, and whoever is using it.
  const fs::path copy = fs::absolute(database.path()) += "-import";
  const auto remove = [](const fs::path* path) {
    std::error_code ignored;
    fs::remove(*path, ignored);
  };
  const std::unique_ptr<const fs::path, decltype(remove)> removal(&copy);
  copy_database(source, copy);
  {
    Database current(copy);
    current.script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    migrate(current, OpenOptions{}.warn);
    current.transaction([&] { fold_count_log(current); });
  }
  // On a connection of its own, whose closing detaches the copy.
  Database target(database.path());
  target.run("ATTACH $1 AS source", {copy.string()});
  target.script("PRAGMA synchronous = FULL");
  WriterState changed = state;
  target.transaction([&] { copy_rows(target, changed, transfers); });
  state = std::move(changed);
}

}  // namespace sched::store::sqlite
