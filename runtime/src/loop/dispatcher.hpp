// What is due: follows each owned job's calendar through its pauses, its `missed` and steps of the clock. A head
// that is not on the calendar counts from anchors; its occurrences then come from the timeline, as any others do.
#pragma once

#include <optional>
#include <set>
#include <utility>

#include "loop/run_queues.hpp"
#include "sched/runtime/carry_over.hpp"

namespace sched::runtime {

class Dispatcher {
 public:
  Dispatcher(Workspace& space, Alerts& alerts, ActiveRuns& runs, RunQueues& queues)
      : space_(space), alerts_(alerts), runs_(runs), queues_(queues) {}

  /// Reaches what is due, a bounded number of jobs at a time.
  void tick();
  [[nodiscard]] Instant next_due();

  /// From here on the job is this scheduler's to run. `stored` is what its row holds, if it comes from there.
  void resume(Slot slot, CarryOver carried, const Progress* stored, Binder& binder);
  /// If the job is idle, and the wait of `D after each run` is not running, begins it now.
  void begin_wait(Slot slot);

  /// Records a run that was asked for in a pause.
  void skip_trigger(Slot slot);
  void pause(Slot slot, std::optional<Instant> until);
  /// What fell due up to `at` is skipped.
  void end_pause(Slot slot, Instant at);

  /// Before an edit: leaves nothing of the job up to `at` depending on its calendar.
  void prepare_edit(Slot slot, Instant at);
  /// Gives the job the same rules under newer zone files.
  void rezone(Slot slot, BindingPtr binding);
  /// Ends the job's calendar at `at`: nothing that waits will run, and history says so.
  void close(Slot slot, Instant at);

  [[nodiscard]] Instant live_since() const { return live_since_; }
  void set_live_since(Instant time) { live_since_ = time; }
  [[nodiscard]] policy::Lateness lateness(const Entry& entry) const {
    return {entry.task().missed, space_.now(), live_since_};
  }

 private:
  void reach(Slot slot, Instant at);
  void bring_up_to(Slot slot, Instant at);
  void start_up(Slot slot);
  void take_up_heads(Slot slot);
  void move_anchors(Slot slot, const Anchors& anchors);
  void correct_clock(Instant at);
  void set_pause(Slot slot, bool paused, std::optional<Instant> until);
  void change_pause(Slot slot, bool paused, std::optional<Instant> until);
  void end_pause_if_due(Slot slot);

  Workspace& space_;
  Alerts& alerts_;
  ActiveRuns& runs_;
  RunQueues& queues_;
  /// An item may be outdated: the job's own `paused_until` decides.
  std::set<std::pair<Instant, Slot>> pause_ends_;
  Instant live_since_ = space_.now();
  Instant high_water_ = live_since_;  ///< No recurring job's last due time is later.
};

}  // namespace sched::runtime
