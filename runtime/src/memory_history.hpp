// The history of the store that ends with the process.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "sched/runtime/store_reader.hpp"
#include "sched/text/names.hpp"

namespace sched::runtime {

template <class Value>
using NameTable = std::unordered_map<std::string, Value, ByName<>, ByName<>>;

class JobHistory;

/// Keyed by job name, whatever its letter case. Safe to call from any thread; a read never holds up a write for long.
class MemoryHistory : public StoreReader {
 public:
  explicit MemoryHistory(std::uint64_t max_output);
  ~MemoryHistory() override;

  /// Replaces any record of the same job and number.
  void write(const std::string& job, const RunRecord& record);
  /// From now on the job's name is shown in this letter case.
  void respell(const std::string& job);
  void drop(const std::string& job);

  [[nodiscard]] std::vector<RunRecord> history(const HistoryQuery& query) override;
  [[nodiscard]] std::vector<RunSummary> run_summaries(const std::string& job);
  /// As LookupResult::recent.
  [[nodiscard]] std::vector<RunSummary> recent_summaries(const std::string& job, std::uint64_t until);
  [[nodiscard]] std::vector<JobSummary> summaries() override;
  [[nodiscard]] std::vector<SpanCount> tally(const std::vector<Instant>& bounds,
                                             const std::optional<std::string>& job) override;

 private:
  /// One job or all. The lock is held for a job at a time, so that a commit never waits long.
  void visit(const std::optional<std::string>& job, const std::function<void(JobHistory&)>& visitor);
  void keep_budget(JobHistory& writer);
  void trim_output();

  std::mutex mutex_;
  NameTable<std::unique_ptr<JobHistory>> by_name_;
  std::map<std::int64_t, JobHistory*> by_age_;
  std::int64_t last_id_ = 0;
  std::int64_t last_giver_ = 0;
  std::size_t bytes_ = 0;
  const std::uint64_t max_output_;
  std::uint64_t output_bound_ = 0;  ///< No more output than this is held.
};

}  // namespace sched::runtime
