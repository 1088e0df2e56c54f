// What the loop holds for one job. An Entry is kept small: all that only a busy job needs is in its Activity.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "loop/binding.hpp"
#include "sched/runtime/policy.hpp"

namespace sched::runtime {

/// An entry's place in the JobTable.
enum class Slot : std::uint32_t {};
/// Names a record from its claim to its end.
enum class Ticket : std::uint64_t {};

using Answer = std::function<void(CommandResult)>;

/// Rule by rule, and never below 0: an edit may have cleared a count meanwhile.
inline void take_off(Usage& used, const Usage& part) {
  for (std::size_t rule = 0; rule < std::min(used.size(), part.size()); ++rule)
    used[rule] -= std::min(used[rule], part[rule]);
}

/// Occurrences that have been reached but not yet claimed. A crash leaves them to the `missed` policy.
struct Pending {
  policy::Stretch stretch;
  Shared<Binding> binding;  ///< The one under which they fell due.
  /// For a run that is not on the calendar (a trigger, `at startup`): the rule whose preset it takes.
  std::optional<std::uint32_t> rule;
  Answer waiter;  ///< Of a trigger that waits for the outcome.
  bool alarm_raised = false;
};

struct Activity {
  Usage used;
  /// In order: the last due time is stored only up to the first run that still waits.
  std::list<Pending> pending;
  std::vector<Ticket> going;        ///< Claimed, or running.
  std::uint32_t references = 0;     ///< Changes and records on their way; the entry stays while there are any.
  std::uint32_t skips = 0;          ///< In a row.
  std::uint64_t change_parcel = 0;  ///< The parcel that holds its latest change, and where in it.
  std::size_t change_index = 0;
  bool in_line = false;  ///< Waiting for a free place among `max_running`.

  [[nodiscard]] bool quiet() const { return pending.empty() && going.empty() && references == 0 && !in_line; }
};

enum class Tenure : std::uint8_t {
  vacant,   ///< No job is in this slot.
  offered,  ///< The store has not handed it over; in a cluster another node may have it.
  owned,
  leaving,  ///< To be released once its runs have ended.
  retired,  ///< Out of the plan. It stays while it has runs, or if no store keeps its progress.
};

struct Entry {
  SmallText name;
  Tenure tenure : 3 = Tenure::vacant;
  bool paused : 1 = false;
  bool starting : 1 = false;   ///< Its `at startup` rules are still to run.
  bool piecemeal : 1 = false;  ///< It came in a load that only adds.
  Shared<Binding> binding;
  std::unique_ptr<Activity> activity;
  Instant last_due;
  Instant next_due = never;
  std::uint64_t records = 0;

  [[nodiscard]] Activity& busy() {
    if (!activity) activity = std::make_unique<Activity>();
    return *activity;
  }

  [[nodiscard]] const Usage& used() const {
    static const Usage none;
    return activity ? activity->used : none;
  }

  /// Every occurrence up to here has been reached.
  [[nodiscard]] Instant horizon() const {
    if (!activity) return last_due;
    for (auto waiting = activity->pending.rbegin(); waiting != activity->pending.rend(); ++waiting) {
      if (!waiting->rule) return std::max(last_due, waiting->stretch.last);
    }
    return last_due;
  }

  [[nodiscard]] bool finished() const { return next_due == never && horizon() == last_due; }
  [[nodiscard]] bool done() const {
    return finished() && (!activity || (activity->going.empty() && activity->pending.empty()));
  }
  /// It will not run again unless it is loaded again.
  [[nodiscard]] bool spent() const { return tenure == Tenure::retired || (tenure == Tenure::owned && done()); }
};
static_assert(sizeof(Entry) <= 56, "a million jobs pay for every byte");

}  // namespace sched::runtime
