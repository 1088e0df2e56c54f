// Each job's runs that are due or asked for, until they are claimed. A run waits at the gate for its upstreams, meets
// `overlap`, and then waits for the run before it, for its pools and for a place.
#pragma once

#include <deque>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "loop/active_runs.hpp"

namespace sched::runtime {

class RunQueues {
 public:
  RunQueues(Workspace& space, Gate& gate, Pools& pools, Alerts& alerts, ActiveRuns& runs)
      : space_(space), gate_(gate), pools_(pools), alerts_(alerts), runs_(runs) {}

  /// Takes occurrences that have been reached.
  void admit(Slot slot, policy::Stretch stretch);
  /// Takes a run that is not on the calendar. A trigger waits for no upstream.
  void add(Slot slot, QueuedRun run, Respond waiter = {});
  /// Gives an owned job with an `after` a run that is carried on to it, unless one for that due time has yet to begin.
  void carry_to(Slot slot, const CarriedRun& carried);
  /// Puts a stored queue in the place of what waits. Nothing of it goes before `resume`.
  void restore(Slot slot, const std::vector<QueuedRun>& queued);
  void resume(Slot slot);

  /// Claims what the job has waiting, in order, as far as its own runs and the free places let it.
  void advance(Slot slot, std::optional<Instant> waiting_since = {});
  /// Gives free places to what waits for one.
  void fill_places();
  /// Warns of a run that has waited long for a place, at `next_warning`.
  void tick();
  [[nodiscard]] Instant next_warning() const;

  /// Moves the runs that wait to the job's stored queue, where they do not depend on its calendar.
  void store(Slot slot);
  /// The same for the jobs that have asked for a place in a pool, and have not been given it.
  void store_pool_waits();
  /// Records what waits as skipped: all of it if the job is removed, and else all but triggers.
  void skip(Slot slot, Cause cause);
  /// Records the runs that wait as `stopped`, and returns their numbers.
  std::vector<std::uint64_t> cancel(Slot slot);
  /// Across a stop, a scheduled run in the stored queue is left to `missed`, as one on the calendar is. One that has
  /// waited for upstreams or a pool stays, unless its job says `missed skip`.
  void expire(Slot slot, Instant now);
  /// Forgets what waits. Whoever owns the job next finds it in the store.
  void drop(Slot slot, const std::string& reason);
  void stop();

 private:
  struct Waiter {
    Slot slot;
    Instant since;
  };

  [[nodiscard]] bool meet_overlap(Slot slot, Cause cause);
  [[nodiscard]] policy::Admission admission(const Entry& entry, Cause cause) const;
  void enqueue(Slot slot, Pending pending);
  void write_off(Slot slot, Cause cause, const std::function<bool(const Pending&)>& chosen);
  void hold_occurrence(Slot slot, policy::Stretch stretch);
  void hold(Slot slot, Pending pending);
  void pass(Slot slot, std::list<Pending>::iterator held, Passage passage);
  void forgo(Slot slot, Pending run, Cause cause);
  /// Moves to the gate the runs of the stored queue that have not passed it, and back.
  void hold_queued(Slot slot);
  void unhold(Slot slot);

  Workspace& space_;
  Gate& gate_;
  Pools& pools_;
  Alerts& alerts_;
  ActiveRuns& runs_;
  std::deque<Waiter> line_;       ///< Jobs that wait for a place.
  std::vector<Slot> pool_waits_;  ///< Since `store_pool_waits`.
  Instant warned_;                ///< Of the line.
};

}  // namespace sched::runtime
