// History's tables, which are the same in both databases.
//
// sched_runs is a ring of `kept_runs` slots for each job; the view sched_slots lists what a slot adds to a job's id.
// A record that is written over is counted in sched_counts, by way of sched_count_log, which takes one row a batch.
// If it `is_kept_apart` it also moves to sched_older_runs; one that is running is counted when it ends.
// sched_standings holds each job's LatestOutcomes.
#pragma once

#include "sql/query.hpp"

namespace sched::store {

// The statements spell out these numbers.
static_assert(runtime::kept_runs == 1000 && runtime::kept_failures == 100);

/// A record's id in sched_runs. The slot comes first, so that jobs that run in step write to the same few pages.
[[nodiscard]] constexpr std::int64_t run_slot(JobId job, std::uint64_t number) {
  return (static_cast<std::int64_t>(number % runtime::kept_runs) * 1'000'000'000'000) + static_cast<std::int64_t>(job);
}

inline constexpr std::string_view ring_table = "sched_runs";
inline constexpr std::string_view older_table = "sched_older_runs";

struct RecordSource {
  std::string_view table = ring_table;
  bool details = true;  ///< With output and steps.
  std::int64_t version = 2;
};

/// The records in the table, AS r, for which `condition` holds.
[[nodiscard]] std::vector<RunRecord> select_records(Session& session, const RecordSource& source,
                                                    std::string_view condition, SqlValues values = {});

/// All that is kept of a job's runs.
[[nodiscard]] std::vector<runtime::RunSummary> select_summaries(Session& session, const JobRow& job);
/// As LookupResult::recent.
[[nodiscard]] std::vector<runtime::RunSummary> select_recent(Session& session, JobId job, std::uint64_t until);

/// Turns a record that its scheduler left `running` into what history keeps of it.
void interrupt(RunRecord& record);

struct RecordWrite {
  JobId job{};
  const RunRecord* record = nullptr;
  std::optional<std::int64_t> lease;  ///< As in PostgreSQL's sched_runs.
};

/// A later one replaces an earlier one of the same number. `node` is for the records that name none.
void write_history(Session& session, std::span<const RecordWrite> writes, const std::string& node = {});

/// Records as interrupted the running records for which `condition` holds, and returns them.
std::vector<RunRecord> interrupt_runs(Session& session, std::string_view condition, SqlValues values = {});

/// Moves sched_count_log into sched_counts.
void fold_count_log(Session& session);

/// A job, with a number that none of its records is above.
using JobExtent = std::pair<JobId, std::uint64_t>;
void drop_history(Session& session, std::span<const JobExtent> jobs);

/// The key of sched_counts: days since 1970, in UTC.
[[nodiscard]] inline std::int64_t day_number(Instant at) {
  return std::chrono::floor<std::chrono::days>(at).time_since_epoch().count();
}

}  // namespace sched::store
