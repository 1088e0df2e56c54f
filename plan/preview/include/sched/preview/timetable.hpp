// The coming runs of many jobs together: in order of time, or by day.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "sched/evaluator/calendar.hpp"
#include "sched/job/job.hpp"

namespace sched {

/// Jobs are known by their positions. A paused one has no runs in it.
class Timetable {
 public:
  struct JobRun {
    Instant at;
    std::size_t job = 0;
    auto operator<=>(const JobRun&) const = default;
  };

  struct DayRuns {
    std::uint64_t runs = 0;
    std::size_t jobs = 0;
    std::vector<JobRun> listed;  ///< In order; empty if there are too many.
  };

  /// `timeline` is asked for a job's each time it is needed.
  Timetable(std::vector<JobProgress> progress, std::function<Timeline(std::size_t job, Instant start)> timeline)
      : progress_{std::move(progress)}, timeline_{std::move(timeline)} {}
  /// The jobs must outlive it.
  Timetable(const Jobs& jobs, std::vector<JobProgress> progress)
      : Timetable{std::move(progress), [&jobs](std::size_t job, Instant start) { return jobs[job].timeline(start); }} {}

  /// Hands over each occurrence from `begin` on, in order of time and then of the jobs, while `take` returns true.
  void each(const std::function<bool(std::size_t job, const Occurrence&)>& take, Instant begin = Instant::min()) const;

  /// The same backwards, for the occurrences earlier than `before`: see Timeline::previous_before. Paused jobs count.
  void each_before(Instant before, const std::function<bool(std::size_t job, const Occurrence&)>& take) const;

  /// Each day of a month. One with at most `most_listed` runs lists them.
  [[nodiscard]] std::vector<DayRuns> days(const MonthGrid& grid, std::size_t most_listed) const;

  /// One job's runs on each day of a month.
  [[nodiscard]] std::vector<std::uint64_t> count(std::size_t job, const MonthGrid& grid) const;
  /// How many instants in [begin, end) have a run of one job.
  [[nodiscard]] std::uint64_t count(std::size_t job, Instant begin, Instant end) const;
  /// Appends the first `most` instants from `begin` on at which one job runs.
  void list(std::size_t job, Instant begin, std::uint64_t most, std::vector<JobRun>& runs) const;

 private:
  /// A job's runs are those of `timeline.after(after, used)`.
  struct Runs {
    Timeline timeline;
    Instant after;
    Usage used;
  };
  [[nodiscard]] Runs runs_from(std::size_t job, Instant begin) const;

  std::vector<JobProgress> progress_;
  std::function<Timeline(std::size_t, Instant)> timeline_;
};

}  // namespace sched
