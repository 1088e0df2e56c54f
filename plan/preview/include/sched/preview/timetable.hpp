// The coming runs of many jobs together: in order of time, or by day.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "sched/evaluator/calendar.hpp"
#include "sched/job/job.hpp"

namespace sched {

/// How far a job has come. Its coming runs are those of `job.timeline(start).after(after, used)`.
struct Standing {
  Instant start;
  Instant after;
  Usage used;
  bool paused = false;
};

/// A paused job has no runs in it. The jobs must outlive it.
class Timetable {
 public:
  struct Run {
    Instant at;
    std::size_t job = 0;  ///< Its position in `jobs`.
    auto operator<=>(const Run&) const = default;
  };

  struct Day {
    std::uint64_t runs = 0;
    std::size_t jobs = 0;
    std::vector<Run> listed;  ///< In order; empty if there are too many.
  };

  /// A standing for each job.
  Timetable(const Jobs& jobs, std::vector<Standing> standings) : jobs_{jobs}, standings_{std::move(standings)} {}

  [[nodiscard]] const Jobs& jobs() const { return jobs_; }

  /// Hands over each occurrence in order of time, then of the jobs, for as long as `take` returns true.
  void each(const std::function<bool(const Job&, const Occurrence&)>& take) const;

  /// Each day of a month. One with at most `most_listed` runs lists them.
  [[nodiscard]] std::vector<Day> days(const MonthGrid& grid, std::size_t most_listed) const;

  /// One job's runs on each day of a month.
  [[nodiscard]] std::vector<std::uint64_t> count(std::size_t job, const MonthGrid& grid) const;
  /// Appends the first `most` instants from `begin` on at which one job runs.
  void list(std::size_t job, Instant begin, std::uint64_t most, std::vector<Run>& runs) const;

 private:
  [[nodiscard]] Timeline timeline(std::size_t job) const { return jobs_[job].timeline(standings_[job].start); }

  const Jobs& jobs_;
  std::vector<Standing> standings_;
};

}  // namespace sched
