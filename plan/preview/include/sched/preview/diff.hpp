// What an edit does to the jobs and their coming runs.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "sched/preview/task_diff.hpp"
#include "sched/preview/timetable.hpp"

namespace sched {

struct DiffOptions {
  Instant now;
  std::optional<Instant> until;
  std::size_t most = 5;  ///< Changes for each job.
  /// One for each job of the old plan. With none, every job starts now.
  std::span<const JobProgress> standings;
};

/// A run that is removed (`before` alone), added (`after` alone) or moved.
struct RunChange {
  std::optional<Occurrence> before;
  std::optional<Occurrence> after;
};

struct JobChange {
  const Job* before = nullptr;  ///< Null for a new job.
  const Job* after = nullptr;   ///< Null for a dropped one.
  std::vector<RunChange> runs;
  bool more = false;  ///< `most` cut the list short.
  /// Set if the comparison gave up here, after a very long stretch of equal runs.
  std::optional<Instant> compared_until;
  std::vector<TaskChange> task;
};

/// The jobs whose coming runs or tasks may differ, in the new plan's order and then the dropped ones. Jobs are paired
/// by name and, failing that, by action. A pair with the same schedule is not evaluated.
[[nodiscard]] std::vector<JobChange> diff(const Jobs& before, const Jobs& after, const DiffOptions& options);

}  // namespace sched
