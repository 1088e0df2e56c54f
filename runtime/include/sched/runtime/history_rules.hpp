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

/// Only the record of any other outcome can stand for more than one occurrence.
[[nodiscard]] constexpr bool has_run(Outcome outcome) {
  return outcome != Outcome::skipped && outcome != Outcome::missed;
}

/// Whether a record stays when `kept_runs` later ones have been written: a failure, or a run that is still going.
[[nodiscard]] constexpr bool is_kept_apart(Outcome outcome) {
  return is_failure(outcome) || outcome == Outcome::running;
}

/// Where a record's output stands in the order in which output is dropped at the cap: successes first, failures last.
[[nodiscard]] constexpr int output_rank(Outcome outcome) {
  return outcome == Outcome::ok ? 0 : is_failure(outcome) ? 2 : 1;
}

/// Output over its cap is cut down to this, so that it is seldom done.
[[nodiscard]] constexpr std::uint64_t trimmed_output(std::uint64_t cap) { return cap - (cap / 10); }

/// What a job's summary is made from. It outlasts the records.
struct LatestOutcomes {
  struct Numbered {
    std::uint64_t number = 0;  ///< Of the record; 0 for none.
    Outcome outcome = Outcome::running;
  };
  Numbered last;
  Numbered last_run;
  std::optional<Timestamp> last_success;
  std::optional<Timestamp::duration> last_duration;  ///< Of `last_run`.

  void note(const RunRecord& record) {
    const Outcome outcome = record.result.outcome;
    if (outcome == Outcome::running) return;
    if (record.number >= last.number) last = {record.number, outcome};
    if (!has_run(outcome)) return;
    if (record.number >= last_run.number) {
      last_run = {record.number, outcome};
      last_duration = record.duration();
    }
    if (outcome == Outcome::ok) last_success = std::max(last_success, record.ended);
  }

  [[nodiscard]] JobSummary summary(std::string job, bool running) const {
    const auto outcome = [](Numbered mark) { return mark.number == 0 ? std::nullopt : std::optional(mark.outcome); };
    return {std::move(job), outcome(last), outcome(last_run), last_success, running, last_duration};
  }
};

/// Calls `visit(time, count)` for the occurrences of a record. A stretch that was never counted is one.
template <class Visitor>
void for_each_count(const RunRecord& record, const Visitor& visit) {
  if (record.by_quarter.series.empty()) visit(record.due, std::max<std::uint64_t>(record.count, 1));
  record.by_quarter.for_each(visit);
}

/// Adds up occurrences by span and outcome.
class SpanCounter {
 public:
  explicit SpanCounter(std::span<const Instant> bounds) : bounds_(bounds) {}

  void add(Outcome outcome, Instant at, std::uint64_t count) {
    const auto end = std::ranges::upper_bound(bounds_, at);
    if (count == 0 || end == bounds_.begin() || end == bounds_.end()) return;
    counts_[{end - bounds_.begin() - 1, outcome}] += count;
  }
  void add(Outcome outcome, const QuarterCounts& counts) {
    counts.for_each([&](Instant at, std::uint64_t count) { add(outcome, at, count); });
  }
  void add(const RunRecord& record) {
    for_each_count(record, [&](Instant at, std::uint64_t count) { add(record.result.outcome, at, count); });
  }

  [[nodiscard]] std::vector<SpanCount> list() const {
    std::vector<SpanCount> all;
    all.reserve(counts_.size());
    for (const auto& [key, count] : counts_) all.push_back({key.first, key.second, count});
    return all;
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
