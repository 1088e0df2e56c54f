// The runs to come that the calendar draws.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "request.hpp"
#include "sched/preview/timetable.hpp"

namespace sched::control::page {

/// A timetable of jobs, one-offs or a phrase, and what the page calls each.
struct ComingRuns {
  struct Label {
    std::string job;        ///< For a one-off, the job that it triggers. Empty for a phrase.
    std::string one_off;    ///< A one-off's own name.
    bool repeats = false;   ///< It has the same runs as the one before.
    bool job_left = false;  ///< A one-off's job is no longer planned.
  };

  std::vector<Label> labels;
  Timetable timetable;
  std::vector<runtime::JobStatus> waiting;  ///< The jobs with a run that is due and has not started, paused or not.

  /// For `count` runs of one of them, of which the first is at `due`: job, due, count, one_off, job_left.
  [[nodiscard]] JsonLine row(std::size_t job, const Zone& zone, Instant due, std::uint64_t count) const;
};

/// Of the request's `phrase`, else of its `job`, else of all jobs that are not paused.
[[nodiscard]] ComingRuns requested_runs(SchedulerView& view, const Request& request);

/// The name of the request's `job`, as the scheduler spells it.
[[nodiscard]] std::optional<std::string> requested_job(SchedulerView& view, const Request& request);

}  // namespace sched::control::page
