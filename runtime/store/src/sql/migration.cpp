#include "sql/migration.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "sched/text/names.hpp"

namespace sched::store {
namespace {

/// Computes each key from its name again. Of the names that are now one, the job that is planned, or else the latest
/// defined, keeps it, and the others get a number.
void fold_keys_again(Session& session, const Warn& warn) {
  struct Named {
    JobId id;
    std::string name;
    std::string key;
  };
  const std::vector<Named> rows = session.list(
      "SELECT id, name, key FROM sched_jobs ORDER BY retired IS NOT NULL, length(added) > 0, since DESC, id", {},
      [](Row& row) { return Named{row.get<JobId>(), row.text(), row.text()}; });
  std::unordered_set<std::string> keys;
  std::vector<Named> changed;
  std::vector<const Named*> clashing;
  for (const Named& row : rows) {
    const auto [key, unique] = keys.insert(lower_case(row.name));
    if (!unique) clashing.push_back(&row);
    if (unique && *key != row.key) changed.push_back({row.id, row.name, *key});
  }
  for (const Named* row : clashing) {
    std::string name = row->name;
    for (int rank = 2; !keys.insert(lower_case(name)).second; ++rank) name = fmt::format("{}-{}", row->name, rank);
    warn(fmt::format("the job '{}' is now '{}', since its name differs from another's only in letter case", row->name,
                     name));
    changed.push_back({row->id, name, lower_case(name)});
  }
  // In two steps: a new key may be another row's old one.
  for (const Named& row : changed) {
    session.run("UPDATE sched_jobs SET key = $2 WHERE id = $1",
                {row.id, fmt::format("/{}", static_cast<std::int64_t>(row.id))});
  }
  for (const Named& row : changed) {
    session.run("UPDATE sched_jobs SET key = $2, name = $3 WHERE id = $1", {row.id, row.key, row.name});
  }
}

}  // namespace

void check_version(std::string_view location, std::int64_t version) {
  if (version <= state_version) return;
  throw StoreError(StoreError::Kind::lasting,
                   fmt::format("{} was written by a newer sched (state version {}; this one knows up to {})", location,
                               version, state_version),
                   /*upgraded=*/true);
}

void migrate_to_version_2(Session& session, const Warn& warn) {
  session.script(R"(
    ALTER TABLE sched_timings ADD language bigint NOT NULL DEFAULT 1;
    ALTER TABLE sched_jobs ADD epochs bytea;

    ALTER TABLE sched_standings RENAME last TO last_number;
    ALTER TABLE sched_standings RENAME last_run TO run_number;
    ALTER TABLE sched_standings ADD last_outcome smallint NOT NULL DEFAULT 0;
    ALTER TABLE sched_standings ADD run_outcome smallint NOT NULL DEFAULT 0;
    ALTER TABLE sched_standings ADD last_duration bigint;
    UPDATE sched_standings SET last_outcome = last_number % 8, last_number = last_number / 8,
      run_outcome = run_number % 8, run_number = run_number / 8;

    ALTER TABLE sched_runs ADD by_quarter bytea;
    ALTER TABLE sched_runs ADD rest bytea;
    CREATE INDEX sched_runs_stretches ON sched_runs (last_due) WHERE by_quarter IS NOT NULL;
    CREATE TABLE sched_older_runs AS SELECT * FROM sched_runs LIMIT 0;
    CREATE UNIQUE INDEX sched_older_runs_job ON sched_older_runs ((id % 1000000000000), number);
    CREATE INDEX sched_older_runs_due ON sched_older_runs (outcome, due, id);

    CREATE TABLE sched_count_log (counts bytea NOT NULL);
    CREATE TABLE sched_counts (
      job bigint NOT NULL, day bigint NOT NULL, outcome smallint NOT NULL, counts bytea NOT NULL,
      PRIMARY KEY (job, day, outcome));
    CREATE INDEX sched_counts_day ON sched_counts (day);)");
  fold_keys_again(session, warn);
}

}  // namespace sched::store
