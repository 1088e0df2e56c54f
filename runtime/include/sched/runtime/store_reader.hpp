// The reading side of a store: jobs, history and the nodes of a cluster.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "sched/runtime/store.hpp"

namespace sched::runtime {

struct HistoryQuery {
  std::optional<std::string> job;
  std::optional<std::uint64_t> number;
  std::optional<Instant> from;   ///< Records whose stretch ends at or after it.
  std::optional<Instant> until;  ///< Records whose stretch begins at or before it.
  std::size_t most = 20;         ///< The newest: by number for one job, else by due time.
  bool details = false;          ///< With output and steps.
  bool failures = false;         ///< Only the records whose outcome `is_failure`.
  bool going = false;            ///< Only those that are `running`.
};

/// The first jobs, in the order of their names, of those that meet all of these.
struct NameRange {
  std::string prefix;
  std::optional<std::string> after;
  bool added_only = false;
  std::size_t most = std::numeric_limits<std::int32_t>::max();
};

/// Where a job's history stands.
struct JobSummary {
  std::string job;
  std::optional<Outcome> last;      ///< Of the latest record that has ended.
  std::optional<Outcome> last_run;  ///< The same, leaving out skips and misses.
  std::optional<Timestamp> last_success;
  bool running = false;
  std::optional<Timestamp::duration> last_duration;  ///< Of the run that `last_run` is about.
};

/// How many occurrences due in one of a list of spans ended in one way.
struct SpanCount {
  std::size_t span = 0;
  Outcome outcome = Outcome::ok;
  std::uint64_t count = 0;
};

struct NodeStatus {
  std::string name;
  Instant since;
  std::size_t jobs = 0;
  bool silent = false;  ///< Half of its lease has passed with no renewal.
};

/// The reading side of a store. Safe to call from any thread, and never in the way of a commit. Throws StoreError.
class StoreReader {
 public:
  virtual ~StoreReader() = default;

  /// All that are not retired.
  [[nodiscard]] virtual std::vector<JobRow> jobs() = 0;
  /// Those of `jobs` that are paused.
  [[nodiscard]] virtual std::vector<JobRow> paused_jobs() {
    std::vector<JobRow> rows = jobs();
    std::erase_if(rows, [](const JobRow& row) { return !row.progress.paused; });
    return rows;
  }
  /// Retired or not.
  [[nodiscard]] virtual std::optional<JobRow> job(const std::string& name) = 0;
  /// As `job` for each name, in no order, less those that have no row.
  [[nodiscard]] virtual std::vector<JobRow> jobs_named(std::span<const std::string> names) {
    std::vector<JobRow> rows;
    for (const std::string& name : names) {
      if (auto row = job(name)) rows.push_back(*std::move(row));
    }
    return rows;
  }
  /// Those of `jobs` that are in the range, in no order. Nothing if the store has no ordered index of all names.
  [[nodiscard]] virtual std::optional<std::vector<JobRow>> jobs_in(const NameRange& /*range*/) { return std::nullopt; }
  /// Oldest first.
  [[nodiscard]] virtual std::vector<RunRecord> history(const HistoryQuery& query) = 0;
  /// For each job that has history.
  [[nodiscard]] virtual std::vector<JobSummary> summaries() = 0;
  /// At least those of these jobs.
  [[nodiscard]] virtual std::vector<JobSummary> summaries_of(std::span<const std::string> /*names*/) {
    return summaries();
  }
  /// Span i is [bounds[i], bounds[i + 1]). It also counts the records that are no longer kept, for `kept_counts`; those
  /// and stretches are exact between bounds on quarters of an hour.
  [[nodiscard]] virtual std::vector<SpanCount> tally(const std::vector<Instant>& bounds,
                                                     const std::optional<std::string>& job) = 0;

  /// Whether several schedulers share it. Only then do those below mean anything.
  [[nodiscard]] virtual bool shared() const { return false; }
  /// Those whose leases hold.
  [[nodiscard]] virtual std::vector<NodeStatus> nodes() { return {}; }
  /// The pools in which any node holds or wants a place.
  [[nodiscard]] virtual std::vector<PoolLoad> pools() { return {}; }
  /// The names of the jobs that have runs left, and that none of the nodes that are up can run.
  [[nodiscard]] virtual std::vector<std::string> stranded_jobs() { return {}; }
  /// Forwards a command to the owner of its `job`, or to any node, and waits for the reply. For `add`, `job` is
  /// set only to reach the owner of a job that is being replaced. Fails if no node is up or the one that took it dies.
  /// A stop request ends the wait promptly, with a StoreError.
  [[nodiscard]] virtual CommandResult post(const Command&, const std::stop_token&) {
    throw StoreError(StoreError::Kind::lasting, "not shared");
  }
  /// As `post` for each, with the results in the same order.
  [[nodiscard]] virtual std::vector<CommandResult> post_all(std::span<const Command>, const std::stop_token&) {
    throw StoreError(StoreError::Kind::lasting, "not shared");
  }
};

}  // namespace sched::runtime
