// Past occurrences, counted by outcome.
#pragma once

#include <array>
#include <cstdint>

#include "scheduler_view.hpp"

namespace sched::control::page {

/// A one-off that was handed over does not count: the run of its job does.
class Outcomes {
 public:
  void add(runtime::Outcome outcome, std::uint64_t count);
  [[nodiscard]] std::uint64_t total() const;
  /// An object with a member for each outcome that occurred.
  [[nodiscard]] JsonLine json() const;

 private:
  std::array<std::uint64_t, runtime::outcome_count> counts_{};
};

/// How many of a record's occurrences are in [begin, end).
[[nodiscard]] std::uint64_t count_within(const runtime::RunRecord& record, Instant begin, Instant end);
/// The first of them from `begin` on. To the quarter of an hour, if the job's schedule has changed since.
[[nodiscard]] Instant first_due_from(SchedulerView& view, const runtime::RunRecord& record, Instant begin);

/// The latest `query.most` records, and any failures that those leave out, in order of due time.
struct PastRecords {
  PastRecords(runtime::StoreReader& reader, runtime::HistoryQuery query);

  std::vector<runtime::RunRecord> records;
  std::optional<Instant> cut_at;  ///< If there are more: the due time before which only failures were read.
};

}  // namespace sched::control::page
