#include "loop/heads.hpp"

#include <algorithm>

namespace sched::runtime::heads {
namespace {

/// A follower has the rules of its leader, and runs when that does.
bool has_head(const Entry& entry, Cadence cadence) {
  return entry.schedule().has_cadence(cadence) && !entry.links().follows();
}

/// False if an edit has moved the job past the wait's end, or the clock has been put back to before its beginning.
bool is_waiting(const Entry& entry, Instant now) {
  const Anchors& anchors = entry.anchors();
  const Schedule& schedule = entry.schedule();
  const Duration ahead = schedule.startup_delay().value_or(Duration{}) + policy::clock_correction;
  if (!anchors.run_end || *anchors.run_end > now + ahead) return false;
  for (std::size_t index = 0; index < schedule.size(); ++index) {
    const ResolvedRule rule = schedule.rule(index);
    if (rule.cadence() == Cadence::after_run && rule.delay_end(anchors) > entry.last_due) return true;
  }
  return false;
}

void move_anchors(Workspace& space, Slot slot, const Anchors& anchors) {
  const ProgressChange change(space, slot);
  space.jobs[slot].set_anchors(anchors);
  space.jobs.plan_next(slot);
}

}  // namespace

void take_up(Workspace& space, Slot slot) {
  Entry& entry = space.jobs[slot];
  if (entry.schedule().has_fixed_due_times()) {
    if (entry.anchors() != Anchors{}) move_anchors(space, slot, {});
    return;
  }
  const std::optional<Duration> delay = entry.schedule().startup_delay();
  if (entry.starting && !space.settings.triggers_only && has_head(entry, Cadence::startup) &&
      (*delay != Duration{} || entry.schedule().size() > 1)) {
    // The run at startup comes first. Should it not be made, the wait counts from when it was due.
    const Instant start = space.startup() + *delay > entry.last_due ? space.startup() : space.now();
    move_anchors(space, slot, {start, start + *delay, start + *delay});
  }
  begin_wait(space, slot);
  space.jobs.plan_next(slot);
}

void note_claim(Workspace& space, Entry& entry) {
  if (has_head(entry, Cadence::after_run)) entry.set_anchors({entry.anchors().startup, space.now()});
}

void begin_wait(Workspace& space, Slot slot) {
  const Entry& entry = space.jobs[slot];
  if (!entry.owned() || !has_head(entry, Cadence::after_run)) return;
  if (entry.activity && !(entry.activity->going.empty() && entry.activity->nothing_waits())) return;
  const Instant now = space.now();
  if (is_waiting(entry, now)) return;
  // A job that has never run counts from its start. The clock is read to the millisecond, which is rounded up.
  Anchors anchors = entry.anchors();
  const Instant idle_since = entry.records == 0 ? entry.last_due : std::max(now, entry.last_due) + Duration{1};
  if (anchors.run_end || anchors.run_start == Instant{}) anchors.run_start = idle_since;
  anchors.run_end = idle_since;
  move_anchors(space, slot, anchors);
}

}  // namespace sched::runtime::heads
