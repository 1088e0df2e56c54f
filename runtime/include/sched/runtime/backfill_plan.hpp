// Which occurrences a request for a backfill comes to, from the jobs' rules and their history.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "sched/runtime/store_reader.hpp"

namespace sched::runtime {

/// The first occurrences in `span`, in order, also from before the timeline's start: all, or at least `least`.
[[nodiscard]] std::vector<Occurrence> occurrences_in(const Timeline& timeline, DueSpan span, std::size_t least);

/// The instants that a person may mean by `at`: all of its second, unless it has milliseconds.
[[nodiscard]] DueSpan span_meant_by(Instant at);
/// The occurrence that `at` names, with or without its jitter and its milliseconds, also from before the start.
[[nodiscard]] std::optional<Occurrence> occurrence_meant_by(const Timeline& timeline, Duration jitter, Instant at);

struct BackfillSubject {
  std::string job;
  Recurrence recurrence;
  Instant start;
  std::vector<std::string> upstreams;
  std::vector<Backfill> backfills;  ///< Those that it has.
};

/// `subjects` are the job that was named and then those downstream, each after its upstreams. The result has a backfill
/// for the first, and for each other that has something to run. It reads history, and changes nothing.
[[nodiscard]] CommandResult plan_backfill(std::span<const BackfillSubject> subjects, BackfillRequest request,
                                          StoreReader& reader, Instant now);

}  // namespace sched::runtime
