// What an edit does to a job's progress. The loop, the commands that read state, and `diff` all ask here.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sched/job/job.hpp"

namespace sched {

/// Whether every rule is a one-off or names one coming day.
[[nodiscard]] bool runs_once(const Schedule& schedule);

/// Whether the last due time may be ahead because an edit moved a run there that had been dealt with.
[[nodiscard]] bool is_made_early(const Timeline& timeline, Instant now, Instant last_due);

/// A job's due times before and after a change of its text.
class Edit {
 public:
  /// `before` has no schedule if that can no longer be compiled.
  Edit(std::string_view job, Recurrence before, Recurrence after);

  struct Effect {
    std::vector<Occurrence> owed;  ///< An edit never fires for the past, but these it moves there from the future.
    std::string stale_words;       ///< New ones, such as `tomorrow`, that have to count from the job's old start.
  };

  /// Moves progress that is accounted for up to `at`, the time of the edit.
  Effect apply(JobProgress& progress, Instant at) const;

  /// The rule under which a waiting run of the old `rule` goes on. Nothing if the edit makes it one too many.
  [[nodiscard]] std::optional<std::uint32_t> successor(std::uint32_t rule) const;

 private:
  enum class Kind : std::uint8_t {
    respelled,
    context,  ///< Its own words mean the same, in another zone, with other sets or another jitter.
    reworded,
  };

  [[nodiscard]] bool only_moves_runs() const;
  [[nodiscard]] bool has_delayed_run(const JobProgress& progress) const;
  [[nodiscard]] std::optional<Occurrence> move_single_day(JobProgress& progress, Instant at) const;
  [[nodiscard]] std::optional<Occurrence> follow_jitter(JobProgress& progress) const;

  std::string_view job_;
  Recurrence before_;
  Recurrence after_;
  Kind kind_ = Kind::reworded;
};

}  // namespace sched
