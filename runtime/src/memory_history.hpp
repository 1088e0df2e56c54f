// The history of the store that ends with the process.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "sched/runtime/store_reader.hpp"
#include "sched/text/names.hpp"

namespace sched::runtime {

/// Hashes and compares names.
struct ByName {
  std::size_t operator()(std::string_view name) const { return hash_name(name); }
  bool operator()(std::string_view a, std::string_view b) const { return a == b || same_name(a, b); }
};
template <class Value>
using NameTable = std::unordered_map<std::string, Value, ByName, ByName>;

/// Keyed by job name, whatever its letter case. Safe to call from any thread; a read never holds up a write for long.
class MemoryHistory {
 public:
  explicit MemoryHistory(std::uint64_t max_output);
  ~MemoryHistory();

  /// Replaces any record of the same job and number.
  void write(const std::string& job, const RunRecord& record);
  /// From now on the job's name is shown in this letter case.
  void respell(const std::string& job);
  void drop(const std::string& job);

  [[nodiscard]] std::vector<RunRecord> records(const HistoryQuery& query);
  [[nodiscard]] std::vector<RunSummary> run_summaries(const std::string& job);
  [[nodiscard]] std::vector<JobSummary> summaries();
  [[nodiscard]] std::vector<SpanCount> tally(const std::vector<Instant>& bounds, const std::optional<std::string>& job);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sched::runtime
