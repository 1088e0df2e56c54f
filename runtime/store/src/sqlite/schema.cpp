#include "sqlite/schema.hpp"

#include <fmt/format.h>

namespace sched::store::sqlite {
namespace {

/// "schd", in the file's header.
constexpr std::int64_t application_id = 0x73636864;

constexpr const char* version_1 = R"(
CREATE TABLE sched_timings (
  hash INTEGER PRIMARY KEY, rules TEXT NOT NULL, zone TEXT NOT NULL, sets TEXT NOT NULL, jitter INTEGER NOT NULL);

CREATE TABLE sched_jobs (
  id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL, timing INTEGER NOT NULL,
  added BLOB NOT NULL, since INTEGER NOT NULL, retired INTEGER,
  hash INTEGER NOT NULL, start INTEGER NOT NULL, last_due INTEGER NOT NULL, used BLOB NOT NULL,
  records INTEGER NOT NULL, paused INTEGER NOT NULL, finished INTEGER NOT NULL);
CREATE INDEX sched_jobs_retired ON sched_jobs (length(added) > 0, retired) WHERE retired IS NOT NULL;

CREATE TABLE sched_runs (
  id INTEGER PRIMARY KEY, number INTEGER NOT NULL, due INTEGER NOT NULL, last_due INTEGER NOT NULL,
  count INTEGER NOT NULL, cause INTEGER NOT NULL, started INTEGER, ended INTEGER, outcome INTEGER NOT NULL,
  exit INTEGER, attempt INTEGER NOT NULL, node TEXT NOT NULL, detail TEXT NOT NULL, steps BLOB NOT NULL,
  output BLOB NOT NULL);
CREATE INDEX sched_runs_due ON sched_runs (outcome, due, id, count);

CREATE TABLE sched_standings (
  job INTEGER PRIMARY KEY, last INTEGER NOT NULL, last_run INTEGER NOT NULL, last_success INTEGER);

CREATE VIEW sched_slots AS
  WITH RECURSIVE slots (slot) AS (SELECT 0 UNION ALL SELECT slot + 1 FROM slots WHERE slot < 999)
  SELECT slot * 1000000000000 AS base FROM slots;
)";

/// Made again by each migration.
constexpr const char* rows_view = R"(
CREATE VIEW sched_rows AS
  SELECT id, name, added, since, retired, j.hash, start, last_due, used, records, paused, finished, rest, '' AS owner,
    epochs, timing, rules, zone, sets, jitter, language, account, key
  FROM sched_jobs AS j LEFT JOIN sched_timings AS t ON t.hash = j.timing)";

}  // namespace

std::int64_t schema_version(Database& database) {
  std::int64_t application = 0;
  std::int64_t version = 0;
  bool empty = false;
  database.run(
      "SELECT application_id, user_version, NOT EXISTS (SELECT 1 FROM sqlite_master) "
      "FROM pragma_application_id, pragma_user_version",
      {}, into(application, version, empty));
  if (empty && application == 0 && version == 0) return 0;
  const std::string file = database.path().string();
  if (application != application_id || version < 1) {
    refuse(fmt::format("{} is not sched's state: it is another program's database", file));
  }
  check_version(file, version);
  return version;
}

void check_integrity(Database& database) {
  // A very long history would hold up the start. It is only a log, and damage in it is reported when it is met.
  const bool whole = database.size() <= std::uint64_t{256} << 20;
  database.run(whole ? "PRAGMA quick_check(1)" : "PRAGMA quick_check(sched_jobs)", {}, [&](Row& row) {
    if (row.bytes() == "ok") return;
    refuse(fmt::format("{} is damaged: it fails SQLite's integrity check", database.path().string()));
  });
}

void migrate(Database& database, const Warn& warn) {
  const std::int64_t version = schema_version(database);
  if (version == state_version) return;
  database.transaction([&] {
    if (version < 1) database.script(version_1);
    database.script("DROP VIEW IF EXISTS sched_rows");
    if (version < 2) {
      database.script("ALTER TABLE sched_jobs ADD rest BLOB; ALTER TABLE sched_runs ADD lease INTEGER");
      migrate_to_version_2(database, warn);
    }
    if (version < 3) database.script("ALTER TABLE sched_timings ADD account TEXT NOT NULL DEFAULT ''");
    database.script(rows_view);
    database.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, state_version));
  });
}

}  // namespace sched::store::sqlite
