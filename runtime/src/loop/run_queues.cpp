#include "loop/run_queues.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sched/text/plural.hpp"

namespace sched::runtime {
namespace {

/// The log warns of a run that has waited so long for a place, and then not again for an interval.
constexpr Duration long_wait = std::chrono::seconds{5};
constexpr Duration warning_interval = std::chrono::minutes{10};

/// Moves the job's progress past an occurrence that joins its stored queue. Returns a rule for each preset.
std::vector<std::uint32_t> take_from_calendar(Entry& entry, Instant due) {
  std::vector<std::uint32_t> rules = entry.timeline().spend(due, entry.busy().used);
  // With no run left it stays ahead, since a skip may yet give one back.
  if (!rules.empty()) entry.last_due = std::max(entry.last_due, due);
  return rules;
}

bool is_scheduled(const Pending& pending) { return !pending.is_trigger(); }

}  // namespace

void RunQueues::admit(Slot slot, policy::Stretch stretch) {
  Entry& entry = space_.jobs[slot];
  if (entry.has_upstreams()) return hold_occurrence(slot, std::move(stretch));
  if (!stretch.runs() || meet_overlap(slot, stretch.cause)) return enqueue(slot, {std::move(stretch)});
  stretch.cause = Cause::overlap;
  enqueue(slot, {std::move(stretch)});
  if (entry.busy().pending.empty()) return;
  // Skips behind a run that waits get their record only once it starts, and it may be waiting for one that hangs.
  Pending& skips = entry.busy().pending.back();
  if (skips.stretch.count >= policy::alarming_skips && entry.task().on_failure &&
      !std::exchange(skips.alarm_raised, true)) {
    alerts_.skipping(slot, skips.stretch.last);
  }
}

/// False if the run is to be skipped.
bool RunQueues::meet_overlap(Slot slot, Cause cause) {
  const policy::Admission verdict = admission(space_.jobs[slot], cause);
  if (verdict == policy::Admission::replace) {
    write_off(slot, Cause::overlap, is_scheduled);
    runs_.replace(slot);
  }
  return verdict != policy::Admission::skip;
}

policy::Admission RunQueues::admission(const Entry& entry, Cause cause) const {
  const auto& pending = entry.peek().pending;
  const Task& task = entry.task();
  // `missed all` promises its whole backlog. Any other late run is waited for only by what was reached with it.
  const bool keeps_backlog = task.missed == ast::Missed::all;
  policy::Busy busy{.catching_up = keeps_backlog && cause == Cause::catch_up};
  // Where runs pile up, only the queue's length can refuse one, and counting them for each would be quadratic.
  const bool piles_up = busy.catching_up || task.overlap == ast::Overlap::allow;
  if (piles_up && pending.size() <= policy::longest_queue) return policy::Admission::run;

  runs_.count(entry, busy);
  for (const Pending& waiting : pending) {
    busy.waiting += waiting.stretch.runs() && !waiting.is_trigger() ? 1 : 0;
    if (waiting.stretch.cause == Cause::catch_up && keeps_backlog) busy.catching_up = true;
    if (waiting.stretch.runs() && waiting.stretch.first <= entry.peek().held_up_until) busy.catching_up = true;
  }
  return policy::admit(task.overlap, busy);
}

void RunQueues::add(Slot slot, QueuedRun run, Respond waiter) {
  const ProgressChange change(space_, slot);
  const bool gated = space_.jobs[slot].has_upstreams() && run.cause != Cause::trigger;
  Pending pending = pending_of(std::move(run), std::move(waiter));
  gated ? hold(slot, std::move(pending)) : enqueue(slot, std::move(pending));
}

void RunQueues::enqueue(Slot slot, Pending pending) {
  auto& queue = space_.jobs[slot].busy().pending;
  if (!queue.empty() && !pending.stretch.runs() && queue.back().stretch.cause == pending.stretch.cause) {
    queue.back().stretch.extend(pending.stretch);
  } else {
    queue.push_back(std::move(pending));
  }
  advance(slot);
  if (!queue.empty()) space_.jobs.plan_next(slot);
}

void RunQueues::advance(Slot slot, std::optional<Instant> waiting_since) {
  Entry& entry = space_.jobs[slot];
  if (!entry.owned() || !entry.activity) return;
  Activity& activity = *entry.activity;
  const std::size_t size = space_.settings.max_running;
  while (!activity.pending.empty()) {
    if (const policy::Stretch& first = activity.pending.front().stretch; first.runs()) {
      const bool alone = entry.task().overlap != ast::Overlap::allow || first.cause == Cause::catch_up;
      // Runs that wait to retry hold no place, so places alone do not bound them.
      const std::size_t most_going = alone ? 1 : std::max(size, policy::longest_queue);
      if (space_.stopping || activity.going.size() - activity.backfilling >= most_going) return;
      if (!pools_.pass(slot, first.first, first.cause == Cause::trigger)) return pool_waits_.push_back(slot);
      if (space_.health.store_failure ||
          !policy::may_take_place(size, runs_.free_places(), activity.places, space_.jobs.owned() - 1)) {
        if (runs_.backfilling()) activity.held_up_until = space_.now();
        if (!std::exchange(activity.in_line, true)) line_.push_back({slot, waiting_since.value_or(space_.now())});
        return;
      }
    } else if (first.cause == Cause::overlap && runs_.awaits_store(entry)) {
      return;  // Its skips make one record. With a record each, a store that is behind would fall further behind.
    }
    const ProgressChange change(space_, slot);
    Pending pending = std::move(activity.pending.front());
    activity.pending.pop_front();
    runs_.claim(slot, std::move(pending));
    waiting_since.reset();
  }
}

void RunQueues::fill_places() {
  runs_.start_waiting();
  if (space_.health.store_failure) return;
  for (std::size_t turns = line_.size(); turns > 0 && runs_.free_places() > 0; --turns) {
    const Waiter waiter = line_.front();
    line_.pop_front();
    space_.jobs[waiter.slot].busy().in_line = false;
    advance(waiter.slot, waiter.since);
    space_.touched.push_back(waiter.slot);
  }
}

Instant RunQueues::next_warning() const {
  return line_.empty() ? never : std::max(line_.front().since + long_wait, warned_ + warning_interval);
}

void RunQueues::tick() {
  if (line_.empty() || next_warning() > space_.now()) return;
  warned_ = space_.now();
  const Entry& waiting = space_.jobs[line_.front().slot];
  const Entry* most = &waiting;
  space_.jobs.each([&](Slot, const Entry& entry) {
    if (entry.peek().places > most->activity->places) most = &entry;
  });
  space_.say(Event::Kind::warning,
             fmt::format("'{}' waits for one of the {} of --max-running; '{}' holds {}", waiting.name(),
                         counted(space_.settings.max_running, "place"), most->name(), most->activity->places));
}

/// A held run is in the stored queue, so it outlasts its owner, and the runs behind it need not wait for it.
void RunQueues::hold_occurrence(Slot slot, policy::Stretch stretch) {
  Entry& entry = space_.jobs[slot];
  if (entry.horizon() != entry.last_due) store(slot);
  if (!stretch.runs()) return runs_.claim(slot, {std::move(stretch)});
  if (entry.busy().held.size() >= policy::longest_queue) {
    stretch.cause = Cause::upstream;
    return runs_.claim(slot, {.stretch = std::move(stretch), .detail = "too many earlier runs were still waiting"});
  }
  const ProgressChange change(space_, slot);
  for (const std::uint32_t rule : take_from_calendar(entry, stretch.first)) hold(slot, {stretch, rule});
  space_.jobs.plan_next(slot);
}

void RunQueues::hold(Slot slot, Pending pending) {
  std::list<Pending>& held = space_.jobs[slot].busy().held;
  const auto run = held.insert(held.end(), std::move(pending));
  run->ticket = gate_.ask({.slot = slot, .due = run->stretch.first, .origin = run->origin, .met = run->upstreams.met},
                          std::bind_front(&RunQueues::pass, this, slot, run));
}

void RunQueues::pass(Slot slot, std::list<Pending>::iterator held, Passage passage) {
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
  if (entry.links().follows() && !(goes && activity.used.empty())) space_.stir(slot);
  run.detail = std::move(passage.detail);
  run.for_pause = passage.for_pause;
  if (!goes) {
    alerts_.recall_skips(slot);
    return forgo(slot, std::move(run), Cause::upstream);
  }

  // The runs of one occurrence's presets do not overlap each other.
  if (!run.is_trigger() && activity.admitted != run.stretch.first) {
    if (!meet_overlap(slot, run.stretch.cause)) return forgo(slot, std::move(run), Cause::overlap);
    activity.admitted = run.stretch.first;
  }
  enqueue(slot, std::move(run));
}

/// Records a run that is not made. One that is cancelled keeps its cause.
void RunQueues::forgo(Slot slot, Pending run, Cause cause) {
  Entry& entry = space_.jobs[slot];
  // Only a run that starts uses up `N times`. A follower counts as its leader does.
  if (Usage& used = entry.busy().used; !used.empty() && !run.is_trigger() && !entry.links().follows()) {
    Usage spent;
    const std::vector<std::uint32_t> rules = entry.timeline().spend(run.stretch.first, spent);
    if (!rules.empty() && rules.front() == run.rule) take_off(used, spent);
  }
  if (!run.cancelled) run.stretch.cause = cause;
  runs_.claim(slot, std::move(run));
}

void RunQueues::hold_queued(Slot slot) {
  const Entry& entry = space_.jobs[slot];
  if (!entry.activity || !entry.has_upstreams()) return;
  for (Pending& run : std::exchange(entry.activity->pending, {})) {
    run.rule && !run.upstreams.over ? hold(slot, std::move(run)) : entry.activity->pending.push_back(std::move(run));
  }
}

void RunQueues::unhold(Slot slot) {
  const auto& activity = space_.jobs[slot].activity;
  if (!activity) return;
  for (const Pending& run : activity->held) gate_.cancel(run.ticket);
  activity->pending.splice(activity->pending.end(), activity->held);
}

void RunQueues::carry_to(Slot slot, const CarriedRun& carried) {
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
  for (Pending& run : runs) hold(slot, std::move(run));
  if (!runs.empty()) return advance(slot);

  Usage unused;
  std::vector<std::uint32_t> rules = fixed ? entry.timeline().spend(carried.due, unused) : std::vector<std::uint32_t>{};
  if (rules.empty() && fixed && carried.repeats) {
    const auto early = entry.timeline().previous_before(carried.due + Duration{1});
    if (early && early->at == carried.due) rules = entry.rules_of(*early, entry.binding->start);
  }
  if (rules.empty()) rules.push_back(0);
  for (const std::uint32_t rule : rules) {
    Pending run = pending_of({carried.due, carried.cause, rule});
    if (entry.paused || activity.held.size() + activity.pending.size() > policy::longest_queue) {
      run.stretch.cause = entry.paused ? Cause::paused : Cause::overlap;
      runs_.claim(slot, std::move(run));
    } else {
      hold(slot, std::move(run));
    }
  }
}

void RunQueues::restore(Slot slot, const std::vector<QueuedRun>& queued) {
  unhold(slot);
  Entry& entry = space_.jobs[slot];
  std::list<Pending> before = std::exchange(entry.busy().pending, {});
  for (const QueuedRun& run : queued) {
    const auto same = std::ranges::find_if(
        before, [&](const Pending& old) { return old.stretch.first == run.due && old.stretch.cause == run.cause; });
    entry.busy().pending.push_back(pending_of(run, same == before.end() ? nullptr : std::move(same->waiter)));
    if (same != before.end()) before.erase(same);
  }
  for (Pending& lost : before) space_.fail(std::move(lost.waiter), "the job was started over", entry.name());
}

void RunQueues::resume(Slot slot) {
  hold_queued(slot);
  advance(slot);
}

void RunQueues::store(Slot slot) {
  Entry& entry = space_.jobs[slot];
  if (!entry.owned() || entry.peek().pending.empty()) return;
  const ProgressChange change(space_, slot);
  std::list<Pending>& queue = entry.activity->pending;
  for (Pending& pending : std::exchange(queue, {})) {
    if (pending.rule) {
      queue.push_back(std::move(pending));
    } else if (!pending.stretch.runs()) {
      runs_.claim(slot, std::move(pending));
    } else {
      for (const auto rule : take_from_calendar(entry, pending.stretch.first)) queue.push_back({pending.stretch, rule});
    }
  }
  space_.jobs.plan_next(slot);
}

void RunQueues::store_pool_waits() {
  const auto is_on_calendar = [](const Pending& pending) { return !pending.rule && pending.stretch.runs(); };
  for (const Slot slot : std::exchange(pool_waits_, {})) {
    if (pools_.waits(slot) && std::ranges::any_of(space_.jobs[slot].busy().pending, is_on_calendar)) store(slot);
  }
}

/// The chosen ones of what waits get their records now.
void RunQueues::write_off(Slot slot, Cause cause, const std::function<bool(const Pending&)>& chosen) {
  Entry& entry = space_.jobs[slot];
  if (!entry.activity) return;
  auto& queue = entry.activity->pending;
  for (auto next = queue.begin(); next != queue.end();) {
    const auto each = next++;
    if (!chosen(*each)) continue;
    const ProgressChange change(space_, slot);
    Pending pending = std::move(*each);
    queue.erase(each);
    pending.stretch.runs() ? forgo(slot, std::move(pending), cause) : runs_.claim(slot, std::move(pending));
  }
}

void RunQueues::skip(Slot slot, Cause cause) {
  unhold(slot);
  write_off(slot, cause, [cause](const Pending& pending) { return cause == Cause::removed || is_scheduled(pending); });
  hold_queued(slot);
}

std::vector<std::uint64_t> RunQueues::cancel(Slot slot) {
  const Entry& entry = space_.jobs[slot];
  std::vector<std::uint64_t> numbers;
  if (!entry.owned() || !entry.activity) return numbers;
  unhold(slot);
  for (std::uint64_t number = entry.records; Pending & pending : entry.activity->pending) {
    ++number;
    pending.cancelled = pending.stretch.runs();
    if (pending.cancelled) numbers.push_back(number);
  }
  write_off(slot, {}, [](const Pending&) { return true; });
  return numbers;
}

void RunQueues::expire(Slot slot, Instant now) {
  const Entry& entry = space_.jobs[slot];
  const bool goes_on_waiting = entry.task().missed != ast::Missed::skip;
  if (goes_on_waiting && entry.has_upstreams()) return;
  const policy::Lateness lateness{entry.task().missed, now, now};
  write_off(slot, Cause::down, [&](const Pending& pending) {
    if (!pending.rule || pending.is_trigger()) return false;
    if (entry.schedule().runs_at_startup(*pending.rule)) return true;
    if (goes_on_waiting && !entry.links().pools.empty()) return false;
    return !lateness.runs(entry.schedule(), {pending.stretch.first, *pending.rule});
  });
}

void RunQueues::drop(Slot slot, const std::string& reason) {
  const Entry& entry = space_.jobs[slot];
  if (!entry.activity) return;
  unhold(slot);
  for (Pending& pending : std::exchange(entry.activity->pending, {})) {
    space_.fail(std::move(pending.waiter), reason, entry.name());
  }
}

void RunQueues::stop() {
  store_pool_waits();
  for (const Waiter& waiter : std::exchange(line_, {})) space_.jobs[waiter.slot].busy().in_line = false;
  space_.jobs.each([&](Slot slot, const Entry& entry) {
    if (!entry.activity) return;
    if (entry.owned() && !space_.shared) expire(slot, never);
    for (Pending& pending : entry.activity->pending) {
      space_.fail(std::exchange(pending.waiter, {}), "the scheduler is stopping; the run stays queued", entry.name());
    }
  });
}

}  // namespace sched::runtime
