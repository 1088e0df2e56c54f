// The scheduler's decisions, as pure functions from state to verdict. The loop only carries them out.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "sched/runtime/store.hpp"

namespace sched::runtime::policy {

/// A scheduler that reaches an occurrence no later than this still runs it.
inline constexpr Duration tolerated_lateness = std::chrono::seconds{60};
/// One that was up at a fixed time, and finds itself less late than this, still runs it.
inline constexpr Duration tolerated_delay = std::chrono::hours{3};
/// A clock this far behind a job's last due time was wrong before, and is not waited for.
inline constexpr std::chrono::hours clock_correction{3};
/// The most runs of one job that may wait, and so the most that `missed all` makes up for.
inline constexpr std::size_t longest_queue = 1000;
/// This many skips in a row count as a failure.
inline constexpr unsigned alarming_skips = 3;

/// A job's scheduled runs that have not ended. Triggered runs do not count: an occurrence waits for those.
struct Busy {
  std::size_t going = 0;
  std::size_t waiting = 0;
  bool catching_up = false;  ///< On the backlog of `missed all`, or on runs that a backfill has held up.
};

enum class Admission : std::uint8_t { run, skip, replace };

[[nodiscard]] Admission admit(ast::Overlap overlap, Busy busy);

/// Whether a job that holds `held` of `size` places may take one of the `free` ones. Its further runs leave room for
/// the first runs of `other_jobs`.
[[nodiscard]] bool may_take_place(std::size_t size, std::size_t free, std::size_t held, std::size_t other_jobs);

/// Occurrences that share a fate. One that runs stands alone.
struct Stretch {
  Instant first;
  Instant last;
  std::uint64_t count = 1;  ///< 0 if it is too long to count.
  Cause cause = Cause::schedule;
  QuarterCounts by_quarter;  ///< Empty if the quarter of `first` holds them all.

  [[nodiscard]] bool runs() const {
    return cause == Cause::schedule || cause == Cause::trigger || cause == Cause::catch_up || cause == Cause::backfill;
  }
  [[nodiscard]] Outcome outcome() const {
    if (runs()) return Outcome::running;
    return cause == Cause::down || cause == Cause::late ? Outcome::missed : Outcome::skipped;
  }
  /// Takes in the stretch that follows it.
  void extend(const Stretch& next);
  bool operator==(const Stretch&) const = default;
};

/// The occurrences in (after, until] as one stretch, if there are any.
[[nodiscard]] std::optional<Stretch> stretch(const Timeline& timeline, const Usage& used, Instant after, Instant until,
                                             Cause cause);

/// What it takes to judge an occurrence that has passed.
struct Lateness {
  std::optional<ast::Missed> missed;
  Instant now;
  Instant live_since;  ///< Of the scheduler.

  /// Whether the latest occurrence of this rule still runs.
  [[nodiscard]] bool runs(const Schedule& schedule, const Occurrence& occurrence) const;
  /// The same for one that was claimed in time, and that a failing store has held up. The job is next due at `next`.
  [[nodiscard]] bool still_runs(const Schedule& schedule, const Occurrence& occurrence, Instant next) const;
};

/// What becomes of the occurrences in (after, until], in order. The work is bounded, however many there are.
[[nodiscard]] std::vector<Stretch> catch_up(const Timeline& timeline, const Usage& used, Instant after, Instant until,
                                            const Lateness& lateness);

/// Whether a job takes the clock's `now` as a correction and resumes from it. One-offs never do.
[[nodiscard]] bool resumes_from(Instant now, const JobSpec& job, Instant last_due);

}  // namespace sched::runtime::policy
