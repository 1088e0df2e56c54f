// The scheduler's decisions, as pure functions from state to verdict. The loop only carries them out.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "sched/runtime/store.hpp"

namespace sched::runtime::policy {

/// A live scheduler that reaches an occurrence no later than this still runs it.
inline constexpr Duration tolerated_lateness = std::chrono::seconds{60};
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
  bool catching_up = false;  ///< On the backlog of `missed all`.
};

enum class Admission : std::uint8_t { run, skip, replace };

[[nodiscard]] Admission admit(ast::Overlap overlap, Busy busy);

/// Occurrences that share a fate. One that runs stands alone.
struct Stretch {
  Instant first;
  Instant last;
  std::uint64_t count = 1;  ///< 0 if it is too long to count.
  Cause cause = Cause::schedule;

  [[nodiscard]] bool runs() const {
    return cause == Cause::schedule || cause == Cause::trigger || cause == Cause::catch_up;
  }
  bool operator==(const Stretch&) const = default;
};

/// The occurrences in (after, until] as one stretch, if there are any.
[[nodiscard]] std::optional<Stretch> stretch(const Timeline& timeline, const Usage& used, Instant after, Instant until,
                                             Cause cause);

/// What becomes of the occurrences in (after, now], in order, for a scheduler that has been up since `live_since`.
/// The work is bounded, however many there are.
[[nodiscard]] std::vector<Stretch> catch_up(const Timeline& timeline, const Usage& used,
                                            std::optional<ast::Missed> missed, Instant after, Instant now,
                                            Instant live_since);

/// Whether an occurrence of this rule still runs after it was missed.
[[nodiscard]] bool makes_up(const Schedule& schedule, std::uint32_t rule, std::optional<ast::Missed> missed);

/// The progress with which `job`, defined at `since` with a timing of `hash`, goes on from what was `kept`.
/// Neither an edit nor a return to the plan fires for the past.
[[nodiscard]] Progress carry_over(Progress kept, const Job& job, std::uint64_t hash, Instant since, Instant now);

/// Whether a job takes the clock's `now` as a correction and resumes from it. One-offs never do.
[[nodiscard]] bool resumes_from(Instant now, const JobSpec& job, Instant last_due);

/// The rules that run when the scheduler starts.
[[nodiscard]] std::vector<std::uint32_t> startup_rules(const Schedule& schedule);

}  // namespace sched::runtime::policy
