// The dispatcher's part for jobs with an `after`: a run is held until the gate lets it go, and only then meets
// `overlap`.
#include <algorithm>
#include <utility>

#include "loop/backfills.hpp"
#include "loop/dispatcher.hpp"

namespace sched::runtime {

/// A held run is in the stored queue, so it outlasts its owner, and the runs behind it need not wait for it.
void Dispatcher::hold_occurrence(Slot slot, policy::Stretch stretch) {
  Entry& entry = space_.jobs[slot];
  Activity& activity = entry.busy();
  if (entry.horizon() != entry.last_due) queue_waiting(slot);
  if (!stretch.runs()) return runs_.claim(slot, {std::move(stretch)});
  if (activity.held.size() >= policy::longest_queue) {
    stretch.cause = Cause::upstream;
    return runs_.claim(slot, {.stretch = std::move(stretch), .detail = "too many earlier runs were still waiting"});
  }
  const ProgressChange change(space_, slot);
  entry.last_due = std::max(entry.last_due, stretch.last);
  for (const std::uint32_t rule : entry.timeline().spend(stretch.first, activity.used)) hold(slot, {stretch, rule});
  space_.jobs.plan_next(slot);
}

void Dispatcher::hold(Slot slot, Pending pending) {
  std::list<Pending>& held = space_.jobs[slot].busy().held;
  const auto run = held.insert(held.end(), std::move(pending));
  run->ticket = gate_.ask({.slot = slot, .due = run->stretch.first, .origin = run->origin, .met = run->upstreams.met},
                          [this, slot, run](Passage passage) { pass(slot, run, std::move(passage)); });
}

void Dispatcher::pass(Slot slot, std::list<Pending>::iterator held, Passage passage) {
  Entry& entry = space_.jobs[slot];
  if (!entry.owned()) return;  // It asks again when its row is back.
  const ProgressChange change(space_, slot);
  held->upstreams = std::move(passage.upstreams);
  if (passage.verdict == Passage::Verdict::wait) return;
  Activity& activity = entry.busy();
  Pending run = std::move(*held);
  activity.held.erase(held);
  const bool goes = passage.verdict == Passage::Verdict::go;
  // Its leader's count of runs may have changed.
  if (entry.task().links().follows() && !(goes && activity.used.empty())) space_.stir(slot);
  run.detail = std::move(passage.detail);
  if (!goes) return skip_held(slot, std::move(run), Cause::upstream);

  // The runs of one occurrence's presets do not overlap each other.
  if (!run.is_trigger() && activity.admitted != run.stretch.first) {
    const policy::Admission verdict = admission(entry, run.stretch.cause);
    if (verdict == policy::Admission::skip) return skip_held(slot, std::move(run), Cause::overlap);
    if (verdict == policy::Admission::replace) {
      write_off_scheduled(slot, Cause::overlap);
      runs_.replace(slot);
    }
    activity.admitted = run.stretch.first;
  }
  enqueue(slot, std::move(run));
}

void Dispatcher::skip_held(Slot slot, Pending run, Cause cause) {
  Entry& entry = space_.jobs[slot];
  // Only a run that starts uses up `N times`. A follower counts as its leader does.
  if (Usage& used = entry.busy().used; !used.empty() && !run.is_trigger() && !entry.task().links().follows()) {
    Usage spent;
    const std::vector<std::uint32_t> rules = entry.timeline().spend(run.stretch.first, spent);
    if (!rules.empty() && rules.front() == run.rule) take_off(used, spent);
  }
  run.stretch.cause = cause;
  runs_.claim(slot, std::move(run));
}

void Dispatcher::hold_queued(Slot slot) {
  Entry& entry = space_.jobs[slot];
  if (!entry.activity || entry.activity->pending.empty() || !entry.has_upstreams()) return;
  auto& queue = entry.activity->pending;
  for (auto run = queue.begin(); run != queue.end();) {
    if (!run->rule || run->upstreams.over) {
      ++run;
      continue;
    }
    hold(slot, std::move(*run));
    run = queue.erase(run);
  }
}

void Dispatcher::unhold(Slot slot) {
  const auto& activity = space_.jobs[slot].activity;
  if (!activity) return;
  for (const Pending& run : activity->held) gate_.cancel(run.ticket);
  activity->pending.splice(activity->pending.end(), activity->held);
}

void Dispatcher::carry_to(Slot slot, const CarriedRun& carried) {
  Entry& entry = space_.jobs[slot];
  const bool fixed = entry.schedule().has_fixed_due_times();
  if (carried.repeats && fixed && carried.due > entry.horizon()) return;
  const ProgressChange change(space_, slot);
  Activity& activity = entry.busy();
  // A run that has not begun will do, once it has looked at its upstreams again.
  std::list<Pending> runs;
  for (std::list<Pending>* queue : {&activity.held, &activity.pending}) {
    for (auto run = queue->begin(); run != queue->end();) {
      const auto same = run++;
      if (!same->rule || same->stretch.first != carried.due) continue;
      gate_.cancel(same->ticket);
      same->upstreams = {};
      runs.splice(runs.end(), *queue, same);
    }
  }
  if (!runs.empty()) {
    for (Pending& run : runs) hold(slot, std::move(run));
    return advance(slot);
  }

  Usage unused;
  std::vector<std::uint32_t> rules = fixed ? entry.timeline().spend(carried.due, unused) : std::vector<std::uint32_t>{};
  if (rules.empty() && fixed && carried.repeats) {
    const auto early = entry.timeline().previous_before(carried.due + Duration{1});
    if (early && early->at == carried.due) rules = rules_of(entry, entry.binding->start, *early);
  }
  if (rules.empty()) rules.push_back(0);
  for (const std::uint32_t rule : rules) {
    Pending run{.stretch = {carried.due, carried.due, 1, carried.cause}, .rule = rule};
    if (run.is_trigger()) run.origin = Origin::request;
    if (entry.paused || activity.held.size() + activity.pending.size() > policy::longest_queue) {
      run.stretch.cause = entry.paused ? Cause::paused : Cause::overlap;
      runs_.claim(slot, std::move(run));
    } else {
      hold(slot, std::move(run));
    }
  }
}

}  // namespace sched::runtime
