// Takes a job's stored progress through the edits that it has not seen, accounting for all that fell due on the way.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sched/runtime/policy.hpp"

namespace sched::runtime {

/// Compiles a stored timing. Null if that is no longer possible, as when its zone is gone.
using Restore = std::function<std::shared_ptr<const Schedule>(const Timing&)>;

/// With the start and the anchors of that progress.
[[nodiscard]] Timeline timeline_of(std::string_view job, const Recurrence& recurrence, const Progress& progress);

/// Progress on its way to a job's present definition.
struct CarryOver {
  Progress progress;                    ///< Runs that are owed join its queue.
  std::vector<policy::Stretch> passed;  ///< What will not run, and needs a record.
  std::string stale_words;              ///< As an Edit gives them.

  /// Through a row's open epochs, to its definition, which compiles to `current`.
  [[nodiscard]] static CarryOver of(const JobRow& row, const Recurrence& current, const Restore& restore,
                                    const policy::Lateness& lateness);
  /// The same for an unsettled row, and on to its retirement. Nothing of it runs.
  [[nodiscard]] static CarryOver of_retired(const JobRow& row, const Restore& restore, Instant now);

  /// Through one edit at `at`, up to which all is accounted for.
  void edit(std::string_view job, const Recurrence& before, const Recurrence& after, Instant at);
  /// Over a time in which the job was paused or out of the plan.
  void skip(const Timeline& timeline, Instant until, Cause cause);

 private:
  void account(const Timeline& timeline, Instant until, const policy::Lateness& lateness);
  void queue(const Timeline& timeline, Instant due, Cause cause);
};

}  // namespace sched::runtime
