// What an edit does to a job's progress. The loop, the commands that read state, and `diff` all ask here.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sched/job/job.hpp"

namespace sched {

/// Whether every rule is a one-off or names one coming day.
[[nodiscard]] bool runs_once(const Schedule& schedule);

/// Whether the job's next occurrence has been dealt with already, since an edit moved it from the past.
[[nodiscard]] bool is_made_early(const Timeline& timeline, Instant now, Instant last_due);

/// A job's due times before and after a change of its text.
class Edit {
 public:
  /// `before` has no schedule if that can no longer be compiled.
  Edit(std::string_view job, Recurrence before, Recurrence after);

  /// Moves progress that is accounted for up to `at`, the time of the edit. An edit never fires for the past, so an
  /// occurrence that it moves from the future into the past is returned: its run is owed.
  std::optional<Occurrence> apply(JobProgress& progress, Instant at) const;

  /// Words such as `tomorrow` that the edit brings, and that must count from `start` though they were written at `at`,
  /// since the rest of the schedule counts from it too. Empty if there are none.
  [[nodiscard]] std::string stale_words(Instant start, Instant at) const;

  /// The rule under which a waiting run of the old `rule` goes on. Nothing if the edit makes it one too many.
  [[nodiscard]] std::optional<std::uint32_t> successor(std::uint32_t rule) const;

 private:
  enum class Kind : std::uint8_t {
    respelled,
    context,  ///< Its own words mean the same, in another zone, with other sets or another jitter.
    reworded,
  };

  struct NewWords {
    std::string first;   ///< Of those that count from the start. Empty if there are none.
    bool alone = false;  ///< Nothing that was there before counts from it.
  };

  [[nodiscard]] NewWords new_words(Instant start, Instant at) const;
  void move_start(JobProgress& progress, Instant at) const;
  [[nodiscard]] std::optional<Occurrence> follow_move(JobProgress& progress, Instant at, bool made_early) const;
  [[nodiscard]] std::optional<Occurrence> move_single_day(JobProgress& progress, Instant at) const;
  [[nodiscard]] std::optional<Occurrence> follow_jitter(JobProgress& progress, Instant at) const;

  std::string_view job_;
  Recurrence before_;
  Recurrence after_;
  Kind kind_ = Kind::reworded;
};

}  // namespace sched
