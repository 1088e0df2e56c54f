#include "loop/dispatcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "loop/heads.hpp"
#include "sched/text/plural.hpp"

namespace sched::runtime {
namespace {

/// So that a great many jobs due together keep neither commands nor the first of their own runs waiting.
constexpr int jobs_per_tick = 4096;
/// The log warns of a run that has waited so long for a place, and then not again for an interval.
constexpr Duration long_wait = std::chrono::seconds{5};
constexpr Duration warning_interval = std::chrono::minutes{10};

Pending pending_of(QueuedRun run, Respond waiter) {
  return {.stretch = {run.due, run.due, 1, run.cause},
          .rule = run.rule,
          .waiter = std::move(waiter),
          .params = std::move(run.params),
          .origin = run.cause == Cause::trigger ? Origin::request : Origin::calendar,
          .carry = run.carry,
          .upstreams = std::move(run.upstreams)};
}

}  // namespace

Dispatcher::Dispatcher(Workspace& space, Gate& gate, Pools& pools, ActiveRuns& runs)
    : space_(space), gate_(gate), pools_(pools), runs_(runs), live_since_(space.now()), high_water_(live_since_) {}

policy::Lateness Dispatcher::lateness(const Entry& entry) const {
  return {entry.task().missed, space_.now(), live_since_};
}

void Dispatcher::tick() {
  if (space_.stopping || space_.health.store_failure) return;
  const Instant at = space_.now();
  live_since_ = std::min(live_since_, at);
  if (high_water_ - at > policy::clock_correction) correct_clock(at);
  high_water_ = std::max(high_water_, at);
  if (warning_time().value_or(never) <= at) warn_of_line(at);
  runs_.retry_alerts();
  if (space_.settings.triggers_only) return;
  for (int ended = 0; ended < jobs_per_tick && !pause_ends_.empty() && pause_ends_.begin()->first <= at; ++ended) {
    end_pause_if_due(pause_ends_.extract(pause_ends_.begin()).value().second);
  }
  for (int reached = 0; reached < jobs_per_tick; ++reached) {
    const auto slot = space_.jobs.earliest();
    if (!slot || space_.jobs[*slot].next_due > at) return;
    reach(*slot, at);
  }
}

std::optional<Instant> Dispatcher::next_alarm() {
  if (space_.stopping || space_.health.store_failure) return std::nullopt;
  Instant alarm = warning_time().value_or(never);
  const auto slot = space_.jobs.earliest();
  alarm = std::min(alarm, runs_.alerts().next_retry());
  if (slot && !space_.settings.triggers_only) alarm = std::min(alarm, space_.jobs[*slot].next_due);
  if (!pause_ends_.empty()) alarm = std::min(alarm, pause_ends_.begin()->first);
  return alarm == never ? std::nullopt : std::optional{alarm};
}

std::optional<Instant> Dispatcher::warning_time() const {
  if (line_.empty()) return std::nullopt;
  return std::max(line_.front().since + long_wait, warned_ + warning_interval);
}

void Dispatcher::warn_of_line(Instant at) {
  warned_ = at;
  const Entry* most = &space_.jobs[line_.front().slot];
  const std::string waiting{most->name()};
  space_.jobs.each([&](Slot, const Entry& entry) {
    if (entry.activity && entry.activity->places > most->activity->places) most = &entry;
  });
  space_.say(Event::Kind::warning,
             fmt::format("'{}' waits for one of the {} of --max-running; '{}' holds {}", waiting,
                         counted(space_.settings.max_running, "place"), most->name(), most->activity->places));
}

void Dispatcher::correct_clock(Instant at) {
  high_water_ = at;
  std::size_t resumed = 0;
  Binder binder;
  space_.jobs.each([&](Slot slot, Entry& entry) {
    if (!entry.owned()) return;
    const Instant horizon = entry.horizon();
    if (!policy::resumes_from(at, entry.binding->spec, horizon)) {
      if (horizon - at <= policy::clock_correction) high_water_ = std::max(high_water_, horizon);
      return;
    }
    unhold(slot);
    write_off_scheduled(slot, Cause::late);
    hold_queued(slot);
    const ProgressChange change(space_, slot);
    entry.rebind(binder.move(entry.binding, std::min(entry.binding->start, at)));
    entry.last_due = at;
    space_.jobs.plan_next(slot);
    heads::begin_wait(space_, slot);
    ++resumed;
  });
  if (resumed == 0) return;
  space_.say(Event::Kind::warning, fmt::format("the clock went back by over {}, so it was wrong before: {} {} from now",
                                               counted(policy::clock_correction.count(), "hour"),
                                               counted(resumed, "job"), resumed == 1 ? "resumes" : "resume"));
}

/// Decides the fate of the job's occurrences up to `at`. There is at least one.
void Dispatcher::reach(Slot slot, Instant at) {
  Entry& entry = space_.jobs[slot];
  const Usage& used = entry.busy().used;
  const Timeline timeline = entry.timeline();
  const Instant due = entry.next_due;
  if (due > live_since_ && at - due <= policy::tolerated_lateness && due_after(timeline, due, used) > at) {
    return admit(slot, {due, due});
  }
  for (auto& fate : policy::catch_up(timeline, used, entry.horizon(), at, lateness(entry))) {
    admit(slot, std::move(fate));
  }
}

void Dispatcher::bring_up_to(Slot slot, Instant at) {
  const Entry& entry = space_.jobs[slot];
  if (!entry.owned() || entry.next_due > at) return;
  if (!entry.paused) return reach(slot, at);
  if (auto stretch = policy::stretch(entry.timeline(), entry.used(), entry.last_due, at, Cause::paused)) {
    runs_.claim(slot, {*std::move(stretch)});
  }
}

policy::Admission Dispatcher::admission(const Entry& entry, Cause cause) const {
  if (!entry.activity) return policy::Admission::run;
  const auto& pending = entry.activity->pending;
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
    if (waiting.stretch.runs() && waiting.stretch.first <= entry.activity->held_up_until) busy.catching_up = true;
  }
  return policy::admit(task.overlap, busy);
}

void Dispatcher::admit(Slot slot, policy::Stretch stretch) {
  Entry& entry = space_.jobs[slot];
  if (entry.has_upstreams()) return hold_occurrence(slot, std::move(stretch));
  const auto verdict = stretch.runs() ? admission(entry, stretch.cause) : policy::Admission::run;
  if (verdict == policy::Admission::skip) stretch.cause = Cause::overlap;
  if (verdict == policy::Admission::replace) {
    write_off_scheduled(slot, Cause::overlap);
    runs_.replace(slot);
  }
  enqueue(slot, {std::move(stretch)});
  if (verdict != policy::Admission::skip || entry.busy().pending.empty() || !entry.task().on_failure) return;
  // Skips behind a run that waits get their record only once it starts, and it may be waiting for one that hangs.
  Pending& skips = entry.busy().pending.back();
  if (skips.stretch.count >= policy::alarming_skips && !std::exchange(skips.alarm_raised, true)) {
    runs_.raise_alarm(slot, skips.stretch.last);
  }
}

void Dispatcher::enqueue(Slot slot, Pending pending) {
  auto& queue = space_.jobs[slot].busy().pending;
  if (!queue.empty() && !pending.stretch.runs() && queue.back().stretch.cause == pending.stretch.cause) {
    queue.back().stretch.extend(pending.stretch);
  } else {
    queue.push_back(std::move(pending));
  }
  advance(slot);
  if (!queue.empty()) space_.jobs.plan_next(slot);
}

void Dispatcher::advance(Slot slot) { advance(slot, std::nullopt); }

void Dispatcher::advance(Slot slot, std::optional<Instant> waiting_since) {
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
      if (!pools_.pass(slot, first.first, first.cause == Cause::trigger)) return;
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

void Dispatcher::fill_places() {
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

void Dispatcher::start(Slot slot, Instant first_due, bool paused, std::optional<Instant> paused_until) {
  Entry& entry = space_.jobs[slot];
  entry.last_due = entry.binding->start;
  entry.set_anchors({});
  entry.paused = paused;
  set_pause_end(slot, paused_until);
  entry.listed_finished = false;
  if (entry.activity) {
    entry.activity->used.clear();
    entry.activity->latest.clear();
  }
  runs_.resume_alerts(slot, {}, false);
  high_water_ = std::max(high_water_, entry.last_due);
  space_.jobs.set_ownership(slot, Ownership::owned);
  space_.jobs.set_due(slot, first_due);
  start_up(slot);
}

void Dispatcher::resume(Slot slot, CarryOver carried, const Progress* stored, Binder& binder) {
  Entry& entry = space_.jobs[slot];
  Progress& progress = carried.progress;
  entry.rebind(binder.move(entry.binding, progress.start));
  entry.last_due = progress.last_due;
  entry.records = progress.records;
  entry.set_anchors(progress.anchors.value_or({}));
  entry.paused = progress.paused;
  set_pause_end(slot, progress.paused_until);
  entry.listed_finished = false;
  if (entry.activity || !progress.used.empty() || !progress.queued.empty() || !progress.latest.empty() ||
      !progress.backfills.empty()) {
    unhold(slot);
    Activity& activity = entry.busy();
    activity.latest = std::move(progress.latest);
    space_.has_pipelines = space_.has_pipelines || !activity.latest.empty();
    for (RunSummary& run : activity.latest) {
      if (stored != nullptr && run.outcome == Outcome::running) run.number = 0;
    }
    activity.used = std::move(progress.used);
    activity.backfills = std::move(progress.backfills);
    if (!activity.backfills.empty()) space_.touched.push_back(slot);
    std::list<Pending> before = std::exchange(activity.pending, {});
    for (const QueuedRun& run : progress.queued) {
      const auto same = std::ranges::find_if(
          before, [&](const Pending& old) { return old.stretch.first == run.due && old.stretch.cause == run.cause; });
      activity.pending.push_back(pending_of(run, same == before.end() ? nullptr : std::move(same->waiter)));
      if (same != before.end()) before.erase(same);
    }
    for (Pending& lost : before) space_.fail(std::move(lost.waiter), "the job was started over", entry.name());
  }
  high_water_ = std::max(high_water_, entry.last_due);
  space_.jobs.set_ownership(slot, Ownership::owned);
  if (entry.last_due == progress.start && entry.used().empty() && entry.schedule().has_fixed_due_times()) {
    space_.jobs.set_due(slot, binder.first_due(entry.binding, entry.name()));
  } else {
    space_.jobs.plan_next(slot);
  }

  runs_.resume_alerts(slot, std::move(progress.alerts), stored != nullptr);
  ++space_.health.revision;
  if (stored != nullptr && (!carried.passed.empty() || entry.progress() != *stored)) {
    ProgressChange(space_, slot).expect(*stored);
  }
  for (policy::Stretch& stretch : carried.passed) runs_.claim(slot, {std::move(stretch), 0});
  if (entry.starting && stored != nullptr && !stored->queued.empty()) expire_queue(slot, space_.now());
  hold_queued(slot);
  end_pause_if_due(slot);
  advance(slot);
  start_up(slot);
}

void Dispatcher::start_up(Slot slot) {
  Entry& entry = space_.jobs[slot];
  space_.stir(slot);
  heads::take_up(space_, slot);
  if (entry.next_due == never) space_.touched.push_back(slot);
  if (!entry.starting || space_.settings.triggers_only) return;
  entry.starting = false;
  if (entry.paused || entry.task().links().follows()) return;
  for (const std::uint32_t rule : policy::startup_rules(entry.schedule())) {
    const ProgressChange change(space_, slot);
    const Instant due = space_.startup();
    Pending run{{due, due}, rule};
    entry.has_upstreams() ? hold(slot, std::move(run)) : enqueue(slot, std::move(run));
  }
  if (!entry.done() || entry.records != 0) return;
  space_.say(Event::Kind::warning, fmt::format("'{}' will never run", entry.name()));
}

void Dispatcher::trigger(Slot slot, QueuedRun run, Respond waiter) {
  const ProgressChange change(space_, slot);
  enqueue(slot, pending_of(std::move(run), std::move(waiter)));
}

std::vector<std::uint64_t> Dispatcher::cancel_waiting(Slot slot) {
  Entry& entry = space_.jobs[slot];
  std::vector<std::uint64_t> numbers;
  if (!entry.owned() || !entry.activity) return numbers;
  unhold(slot);
  for (auto& queue = entry.activity->pending; !queue.empty();) {
    const ProgressChange change(space_, slot);
    Pending pending = std::move(queue.front());
    queue.pop_front();
    pending.cancelled = pending.stretch.runs();
    if (pending.cancelled) numbers.push_back(entry.records + 1);
    runs_.claim(slot, std::move(pending));
  }
  return numbers;
}

void Dispatcher::skip_trigger(Slot slot, Cause cause) {
  bring_up_to(slot, space_.now());
  runs_.claim(slot, {.stretch = {space_.now(), space_.now(), 1, cause}, .rule = 0, .origin = Origin::request});
}

/// The chosen ones of what waits get their records now, and those that were to run do not.
template <class Test>
void Dispatcher::write_off(Slot slot, Cause cause, const Test& chosen) {
  Entry& entry = space_.jobs[slot];
  if (!entry.activity) return;
  auto& queue = entry.activity->pending;
  for (auto pending = queue.begin(); pending != queue.end();) {
    if (!chosen(*pending)) {
      ++pending;
      continue;
    }
    const ProgressChange change(space_, slot);
    Pending written_off = std::move(*pending);
    pending = queue.erase(pending);
    if (written_off.stretch.runs()) written_off.stretch.cause = cause;
    runs_.claim(slot, std::move(written_off));
  }
}

void Dispatcher::write_off_scheduled(Slot slot, Cause cause) {
  write_off(slot, cause, [](const Pending& pending) { return !pending.is_trigger(); });
}

/// Across a stop, a scheduled run in the stored queue is left to `missed`, as one on the calendar is. One that has
/// waited for upstreams stays, unless its job says `missed skip`.
void Dispatcher::expire_queue(Slot slot, Instant now) {
  const Entry& entry = space_.jobs[slot];
  if (entry.has_upstreams() && entry.task().missed != ast::Missed::skip) return;
  const policy::Lateness lateness{entry.task().missed, now, now};
  write_off(slot, Cause::down, [&](const Pending& pending) {
    if (!pending.rule || pending.is_trigger()) return false;
    return entry.schedule().runs_at_startup(*pending.rule) ||
           !lateness.runs(entry.schedule(), {pending.stretch.first, *pending.rule});
  });
}

void Dispatcher::queue_waiting(Slot slot) {
  Entry& entry = space_.jobs[slot];
  if (!entry.owned() || !entry.activity || entry.activity->pending.empty()) return;
  const ProgressChange change(space_, slot);
  Activity& activity = *entry.activity;
  for (Pending& pending : std::exchange(activity.pending, {})) {
    if (pending.rule) {
      activity.pending.push_back(std::move(pending));
    } else if (!pending.stretch.runs()) {
      runs_.claim(slot, std::move(pending));
    } else {
      entry.last_due = std::max(entry.last_due, pending.stretch.last);
      for (const std::uint32_t rule : entry.timeline().spend(pending.stretch.first, activity.used)) {
        activity.pending.push_back({pending.stretch, rule});
      }
    }
  }
  space_.jobs.plan_next(slot);
}

void Dispatcher::close(Slot slot, Instant at) {
  Entry& entry = space_.jobs[slot];
  runs_.forgo_retries(slot);
  if (!entry.owned()) return drop_waiting(slot, "the job was removed");
  bring_up_to(slot, at);
  unhold(slot);
  write_off(slot, Cause::removed, [](const Pending&) { return true; });
  const ProgressChange change(space_, slot);
  entry.last_due = std::max(entry.last_due, at);
  if (entry.activity) std::ranges::for_each(entry.activity->backfills, &Backfill::stop);
  space_.touched.push_back(slot);
}

void Dispatcher::drop_waiting(Slot slot, const std::string& reason) {
  Entry& entry = space_.jobs[slot];
  if (!entry.activity) return;
  unhold(slot);
  for (Pending& pending : std::exchange(entry.activity->pending, {})) {
    space_.fail(std::move(pending.waiter), reason, entry.name());
  }
}

void Dispatcher::follow_zone(Slot slot, const Binding& old, Instant at) {
  Entry& entry = space_.jobs[slot];
  if (!entry.owned()) return;
  const Timeline timeline = entry.timeline();
  const auto next = timeline.next_after(entry.last_due, entry.used());
  space_.jobs.plan_next(slot);
  if (entry.paused || !next) return;

  const WallTime handled = old.spec.schedule->zone(next->rule).wall_time(entry.last_due);
  if (entry.last_due > old.start && entry.schedule().zone(next->rule).wall_time(next->at) == handled) {
    // The new offset brings back the wall time that has just run.
    const ProgressChange change(space_, slot);
    entry.last_due = next->at;
    space_.jobs.plan_next(slot);
  } else if (next->at <= at) {
    // The new offset has put into the past what was still to come.
    const policy::Lateness at_once{ast::Missed::once, at, live_since_};
    for (auto& fate : policy::catch_up(timeline, entry.used(), entry.last_due, at, at_once))
      admit(slot, std::move(fate));
  }
}

void Dispatcher::stop() {
  for (const Waiter& waiter : std::exchange(line_, {})) space_.jobs[waiter.slot].busy().in_line = false;
  space_.jobs.each([&](Slot slot, Entry& entry) {
    if (!entry.activity) return;
    if (entry.owned() && !space_.shared) expire_queue(slot, never);
    for (Pending& pending : entry.activity->pending) {
      space_.fail(std::exchange(pending.waiter, {}), "the scheduler is stopping; the run stays queued", entry.name());
    }
  });
}

}  // namespace sched::runtime
