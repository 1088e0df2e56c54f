// The rules of history that are the same wherever it is kept.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "sched/runtime/store_reader.hpp"

namespace sched::runtime {

/// A job's summary as it is kept. It outlasts the records that it comes from.
struct Standing {
  /// Each is a record's number times 8 plus its outcome, or 0.
  std::uint64_t last = 0;
  std::uint64_t last_run = 0;
  std::optional<Timestamp> last_success;

  void note(const RunRecord& record) {
    const Outcome outcome = record.result.outcome;
    const std::uint64_t mark = (record.number * 8) + static_cast<std::uint64_t>(outcome);
    if (outcome == Outcome::running) return;
    if (record.number >= last / 8) last = mark;
    if (outcome == Outcome::skipped || outcome == Outcome::missed) return;
    if (record.number >= last_run / 8) last_run = mark;
    if (outcome == Outcome::ok) last_success = std::max(last_success, record.ended);
  }

  [[nodiscard]] JobSummary summary(std::string job, bool running) const {
    const auto outcome = [](std::uint64_t mark) {
      return mark == 0 ? std::nullopt : std::optional(static_cast<Outcome>(mark % 8));
    };
    return {std::move(job), outcome(last), outcome(last_run), last_success, running};
  }
};

/// Counts records by span and outcome. A stretch too long to count is one occurrence.
class Tallies {
 public:
  explicit Tallies(std::span<const Instant> bounds) : bounds_(bounds) {}

  void note(const RunRecord& record) {
    const auto end = std::ranges::upper_bound(bounds_, record.due);
    if (end == bounds_.begin() || end == bounds_.end()) return;
    counts_[{end - bounds_.begin() - 1, record.result.outcome}] += std::max<std::uint64_t>(record.count, 1);
  }

  [[nodiscard]] std::vector<Tally> list() const {
    std::vector<Tally> tallies;
    tallies.reserve(counts_.size());
    for (const auto& [key, count] : counts_) tallies.push_back({key.first, key.second, count});
    return tallies;
  }

 private:
  std::span<const Instant> bounds_;
  std::map<std::pair<std::size_t, Outcome>, std::uint64_t> counts_;
};

/// Leaves the newest `query.most` of the records, oldest first. Ties are broken as a database's index breaks them.
inline void keep_newest(std::vector<RunRecord>& records, const HistoryQuery& query) {
  std::ranges::sort(records, [&](const RunRecord& a, const RunRecord& b) {
    if (query.job) return a.number < b.number;
    return std::tuple(a.due, a.number % kept_runs, a.job_id) < std::tuple(b.due, b.number % kept_runs, b.job_id);
  });
  if (records.size() > query.most) {
    records.erase(records.begin(), records.end() - static_cast<std::ptrdiff_t>(query.most));
  }
}

}  // namespace sched::runtime
