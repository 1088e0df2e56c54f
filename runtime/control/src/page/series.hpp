// The runs to come that the calendar draws.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "request.hpp"

namespace sched::control::page {

/// The coming runs of a job, a one-off or a phrase.
struct Series {
  std::string job;      ///< For a one-off, the job that it triggers. Empty for a phrase.
  std::string one_off;  ///< A one-off's own name.
  std::shared_ptr<const Timeline> timeline;
  Instant after;
  Usage used;

  /// The runs at or after `begin`.
  [[nodiscard]] Occurrences from(Instant begin) const;
  /// How many instants in [begin, end) have a run.
  [[nodiscard]] std::uint64_t count(Instant begin, Instant end) const;
  [[nodiscard]] bool same_runs(const Series& other) const {
    return timeline == other.timeline && after == other.after && used == other.used;
  }
  /// For `count` of its runs, of which the first is at `due`: job, due, count, one_off.
  [[nodiscard]] JsonLine row(const Zone& zone, Instant due, std::uint64_t count) const;
};

/// Of the request's `phrase`, else of its `job`, else of all jobs; a paused job has none.
/// Those with the same runs are neighbours.
[[nodiscard]] std::vector<Series> requested_series(SchedulerView& desk, const Request& request);

/// The name of the request's `job`, as the scheduler spells it.
[[nodiscard]] std::optional<std::string> requested_job(SchedulerView& desk, const Request& request);

}  // namespace sched::control::page
