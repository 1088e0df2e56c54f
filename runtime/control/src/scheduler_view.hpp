// One view of a scheduler for every request, whether it is in this process, down, or a cluster.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <unordered_map>
#include <vector>

#include "sched/control/service.hpp"

namespace sched::control {

/// Where the histories of some jobs stand, by name.
class Summaries {
 public:
  explicit Summaries(const std::vector<runtime::JobSummary>& summaries = {});
  /// Blank for a job that has none.
  [[nodiscard]] const runtime::JobSummary& operator[](std::string_view job) const;

 private:
  std::unordered_map<std::uint64_t, runtime::JobSummary> by_hash_;
};

/// A loop's health, with what the store says of the cluster. `unusable` also has the jobs that no node can run.
struct Survey : runtime::Health {
  std::vector<runtime::NodeStatus> nodes;
};

/// Safe to use from many threads. What reads the store may throw runtime::StoreError.
class SchedulerView {
 public:
  SchedulerView(runtime::StoreReader& reader, Service::Settings settings);

  [[nodiscard]] runtime::StoreReader& reader() const { return reader_; }
  /// Null if no scheduler runs in this process.
  [[nodiscard]] runtime::Loop* loop() const { return settings_.loop; }
  [[nodiscard]] const Identity& identity() const { return settings_.identity; }
  [[nodiscard]] SchedulerContext context() const { return settings_.context(); }
  [[nodiscard]] PageAddresses page() const { return settings_.page(); }
  [[nodiscard]] Instant now() const;
  /// Of the loop in this process; blank if there is none.
  [[nodiscard]] runtime::Health health() const { return loop() != nullptr ? loop()->health() : runtime::Health{}; }
  /// `read_more` reads what else is wanted of the store. A StoreError becomes the `store_failure`.
  [[nodiscard]] Survey survey(const std::function<void(Survey&)>& read_more = {}) const;
  /// Whether the loop in this process has every job.
  [[nodiscard]] bool sole() const { return loop() != nullptr && !reader_.shared(); }
  /// Whether any scheduler is running these jobs.
  [[nodiscard]] bool up() const;

  /// Gives a scheduler that has only just started a few seconds to take in its plan.
  void await_start(const std::stop_token& stop) const;

  /// Every job that is planned, in no order. A job's `timeline` is null if this machine lacks its zone.
  [[nodiscard]] std::vector<runtime::JobStatus> jobs();
  /// Those of them that are in the range, by name. With state that lasts, the others cost nothing.
  [[nodiscard]] std::vector<runtime::JobStatus> jobs(const runtime::NameRange& range);
  /// Also one that was removed or left the plan, which is `finished`. Letter case does not count.
  [[nodiscard]] std::optional<runtime::JobStatus> find(const std::string& name);
  /// As `find` for each, in no order, but it may not know of another node's runs.
  [[nodiscard]] std::vector<runtime::JobStatus> find_all(std::vector<std::string> names);
  /// As `find`, but an unknown name is a Rejection with a did-you-mean.
  [[nodiscard]] runtime::JobStatus job(const std::string& name);
  /// As `job`, but one with no timeline is a Rejection too.
  [[nodiscard]] runtime::JobStatus evaluable_job(const std::string& name);
  /// For a name that `find` does not know.
  [[noreturn]] void reject_name(const std::string& name, runtime::CommandResult::Status status);
  /// The zone in which to show a job's times.
  [[nodiscard]] Zone zone_of(const runtime::JobStatus& job) const;

  /// Waits for their results, in order. Throws a Rejection if no scheduler is running, or once `stop` is requested.
  [[nodiscard]] std::vector<runtime::CommandResult> submit(std::vector<runtime::Command> commands,
                                                           const std::stop_token& stop);

 private:
  /// Stored timings, compiled, by their hashes.
  struct Compiled {
    std::shared_ptr<const ZoneDatabase> zones;
    std::unordered_map<std::uint64_t, std::shared_ptr<const Schedule>> schedules;
  };
  class RowReader;

  runtime::StoreReader& reader_;
  Service::Settings settings_;
  std::mutex mutex_;
  std::shared_ptr<const Compiled> compiled_;  ///< What the latest `jobs` used.
};

}  // namespace sched::control
