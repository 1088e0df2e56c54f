// What runs when: takes each job from a due time, through its `missed` and `overlap`, to a claim.
#pragma once

#include <deque>
#include <list>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "loop/active_runs.hpp"
#include "sched/runtime/carry_over.hpp"

namespace sched::runtime {

class Dispatcher {
 public:
  Dispatcher(Workspace& space, Gate& gate, Pools& pools, ActiveRuns& runs);

  /// Reaches what is due, a bounded number of jobs at a time.
  void tick();
  [[nodiscard]] std::optional<Instant> next_alarm();
  /// Claims what the job has waiting, in order, as far as its own runs and the free places let it.
  void advance(Slot slot);
  /// Gives free places to what waits for one.
  void fill_places();

  /// Begins a job that has no stored progress.
  void start(Slot slot, Instant first_due, bool paused, std::optional<Instant> paused_until);
  /// From here on the job is this scheduler's to run. `stored` is what its row holds, if the job was not owned.
  void resume(Slot slot, CarryOver carried, const Progress* stored, Binder& binder);

  void trigger(Slot slot, QueuedRun run, Respond waiter);
  /// Gives an owned job with an `after` a run that is carried on to it, unless one for that due time has yet to begin.
  void carry_to(Slot slot, const CarriedRun& carried);
  /// Records the runs that wait as `stopped`, and returns their numbers.
  std::vector<std::uint64_t> cancel_waiting(Slot slot);
  /// Records a run that was asked for and is not made.
  void skip_trigger(Slot slot, Cause cause);
  void pause(Slot slot, std::optional<Instant> until);
  /// What fell due up to `at` is skipped.
  void end_pause(Slot slot, Instant at);

  /// Before a job changes: leaves none of its occurrences up to `at` unaccounted for, paused or not.
  void bring_up_to(Slot slot, Instant at);
  /// Moves the runs that wait to the job's stored queue, where they do not depend on its calendar.
  void queue_waiting(Slot slot);
  /// Ends the job's calendar at `at`: nothing that waits will run, and history says so.
  void close(Slot slot, Instant at);
  /// Forgets what waits. Whoever owns the job next finds it in the store.
  void drop_waiting(Slot slot, const std::string& reason);
  /// Makes way for a job's new zone, in which its timeline has changed from `old`.
  void follow_zone(Slot slot, const Binding& old, Instant at);
  void stop();

  [[nodiscard]] Instant live_since() const { return live_since_; }
  void set_live_since(Instant time) { live_since_ = time; }
  [[nodiscard]] policy::Lateness lateness(const Entry& entry) const;

 private:
  struct Waiter {
    Slot slot;
    Instant since;
  };

  void reach(Slot slot, Instant at);
  void admit(Slot slot, policy::Stretch stretch);
  [[nodiscard]] policy::Admission admission(const Entry& entry, Cause cause) const;
  void enqueue(Slot slot, Pending pending);
  void advance(Slot slot, std::optional<Instant> waiting_since);
  template <class Test>
  void write_off(Slot slot, Cause cause, const Test& chosen);
  void write_off_scheduled(Slot slot, Cause cause);
  void expire_queue(Slot slot, Instant now);
  void start_up(Slot slot);
  void correct_clock(Instant at);
  void set_pause(Slot slot, bool paused, std::optional<Instant> until);
  void set_pause_end(Slot slot, std::optional<Instant> until);
  void end_pause_if_due(Slot slot);
  [[nodiscard]] std::optional<Instant> warning_time() const;
  void warn_of_line(Instant at);

  // dispatcher_held.cpp
  void hold_occurrence(Slot slot, policy::Stretch stretch);
  void hold(Slot slot, Pending pending);
  void pass(Slot slot, std::list<Pending>::iterator held, Passage passage);
  void skip_held(Slot slot, Pending run, Cause cause);
  /// Moves to the gate the runs of the stored queue that have not passed it, and back.
  void hold_queued(Slot slot);
  void unhold(Slot slot);

  Workspace& space_;
  Gate& gate_;
  Pools& pools_;
  ActiveRuns& runs_;
  std::deque<Waiter> line_;  ///< Jobs that wait for a place.
  /// An item may be outdated: the job's own `paused_until` decides.
  std::set<std::pair<Instant, Slot>> pause_ends_;
  Instant live_since_;
  Instant high_water_;  ///< No recurring job's last due time is later.
  Instant warned_;      ///< Of the line.
};

}  // namespace sched::runtime
