#include "loop/dispatcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sched/job/edit.hpp"
#include "sched/text/plural.hpp"

namespace sched::runtime {
namespace {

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

}  // namespace

void Dispatcher::tick() {
  // So that a great many jobs due together keep neither commands nor the first of their own runs waiting.
  constexpr int jobs_per_tick = 4096;
  const Instant at = space_.now();
  live_since_ = std::min(live_since_, at);
  if (high_water_ - at > policy::clock_correction) correct_clock(at);
  high_water_ = std::max(high_water_, at);
  if (space_.settings.triggers_only) return;
  for (int ended = 0; ended < jobs_per_tick && !pause_ends_.empty() && pause_ends_.begin()->first <= at; ++ended) {
    end_pause_if_due(pause_ends_.extract(pause_ends_.begin()).value().second);
  }
  for (int reached = 0; reached < jobs_per_tick; ++reached) {
    const auto [due, slot] = space_.jobs.earliest();
    if (due > at) return;
    reach(slot, at);
  }
}

Instant Dispatcher::next_due() {
  if (space_.settings.triggers_only) return never;
  return std::min(space_.jobs.earliest().at, pause_ends_.empty() ? never : pause_ends_.begin()->first);
}

void Dispatcher::correct_clock(Instant at) {
  high_water_ = at;
  std::size_t resumed = 0;
  Binder binder;
  space_.jobs.each([&](Slot slot, Entry& entry) {
    if (!entry.owned()) return;
    const Instant horizon = entry.horizon();
    if (!policy::resumes_from(at, entry.binding->spec, horizon) || is_made_early(entry.timeline(), at, horizon)) {
      if (horizon - at <= policy::clock_correction) high_water_ = std::max(high_water_, horizon);
      return;
    }
    queues_.skip(slot, Cause::late);
    const ProgressChange change(space_, slot);
    entry.rebind(binder.move(entry.binding, std::min(entry.binding->start, at)));
    entry.last_due = at;
    space_.jobs.plan_next(slot);
    begin_wait(slot);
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
    return queues_.admit(slot, {due, due});
  }
  for (auto& fate : policy::catch_up(timeline, used, entry.horizon(), at, lateness(entry))) {
    queues_.admit(slot, std::move(fate));
  }
}

/// Leaves none of the job's occurrences up to `at` unaccounted for, paused or not.
void Dispatcher::bring_up_to(Slot slot, Instant at) {
  const Entry& entry = space_.jobs[slot];
  if (!entry.owned() || entry.next_due > at) return;
  if (!entry.paused) return reach(slot, at);
  if (auto stretch = policy::stretch(entry.timeline(), entry.used(), entry.last_due, at, Cause::paused)) {
    runs_.claim(slot, {*std::move(stretch)});
  }
}

void Dispatcher::resume(Slot slot, CarryOver carried, const Progress* stored, Binder& binder) {
  Entry& entry = space_.jobs[slot];
  Progress& progress = carried.progress;
  if (entry.binding->start != progress.start) entry.rebind(binder.move(entry.binding, progress.start));
  entry.last_due = progress.last_due;
  entry.records = progress.records;
  entry.set_anchors(progress.anchors.value_or({}));
  if (entry.activity || !progress.used.empty() || !progress.queued.empty() || !progress.latest.empty() ||
      !progress.backfills.empty()) {
    Activity& activity = entry.busy();
    activity.latest = std::move(progress.latest);
    space_.has_pipelines = space_.has_pipelines || !activity.latest.empty();
    for (RunSummary& run : activity.latest) {
      if (stored != nullptr && run.outcome == Outcome::running) run.number = 0;
    }
    activity.used = std::move(progress.used);
    activity.backfills = std::move(progress.backfills);
    if (!activity.backfills.empty()) space_.touched.push_back(slot);
    queues_.restore(slot, progress.queued);
  }
  set_pause(slot, progress.paused, progress.paused_until);
  entry.listed_finished = false;
  entry.leader_finished = false;
  high_water_ = std::max(high_water_, entry.last_due);
  space_.jobs.set_ownership(slot, Ownership::owned);
  if (entry.last_due == progress.start && entry.used().empty() && entry.schedule().has_fixed_due_times()) {
    space_.jobs.set_due(slot, binder.first_due(entry.binding, entry.name()));
  } else {
    space_.jobs.plan_next(slot);
  }

  alerts_.resume(slot, std::move(progress.alerts), stored != nullptr);
  ++space_.health.revision;
  if (stored != nullptr && (!carried.passed.empty() || entry.progress() != *stored)) {
    ProgressChange(space_, slot).expect(*stored);
  }
  if (!carried.stale_words.empty() && !entry.links().follows()) {
    const std::string start = entry.schedule().zone().iso(std::chrono::floor<std::chrono::seconds>(progress.start));
    space_.say(Event::Kind::warning,
               fmt::format("in '{}', the new '{}' counts from the job's start, {}, and not from this edit; "
                           "write dates with their year instead",
                           entry.name(), carried.stale_words, start));
  }
  for (policy::Stretch& stretch : carried.passed) runs_.claim(slot, {std::move(stretch), 0});
  if (entry.starting && stored != nullptr && !stored->queued.empty()) queues_.expire(slot, space_.now());
  end_pause_if_due(slot);
  queues_.resume(slot);
  start_up(slot);
}

void Dispatcher::start_up(Slot slot) {
  Entry& entry = space_.jobs[slot];
  space_.stir(slot);
  take_up_heads(slot);
  if (entry.next_due == never) space_.touched.push_back(slot);
  if (!entry.starting || space_.settings.triggers_only) return;
  entry.starting = false;
  if (entry.paused || entry.links().follows()) return;
  for (std::uint32_t rule = 0; rule < entry.schedule().size(); ++rule) {
    if (entry.schedule().runs_at_startup(rule)) queues_.add(slot, {space_.startup(), Cause::schedule, rule});
  }
  if (!entry.done() || entry.records != 0) return;
  space_.say(Event::Kind::warning, fmt::format("'{}' will never run", entry.name()));
}

void Dispatcher::move_anchors(Slot slot, const Anchors& anchors) {
  const ProgressChange change(space_, slot);
  space_.jobs[slot].set_anchors(anchors);
  space_.jobs.plan_next(slot);
}

void Dispatcher::take_up_heads(Slot slot) {
  Entry& entry = space_.jobs[slot];
  if (entry.schedule().has_fixed_due_times()) {
    if (entry.anchors() != Anchors{}) move_anchors(slot, {});
    return;
  }
  const std::optional<Duration> delay = entry.schedule().startup_delay();
  if (entry.starting && !space_.settings.triggers_only && entry.has_head(Cadence::startup) &&
      (*delay != Duration{} || entry.schedule().size() > 1)) {
    // The run at startup comes first. Should it not be made, the wait counts from when it was due.
    const Instant start = space_.startup() + *delay > entry.last_due ? space_.startup() : space_.now();
    move_anchors(slot, {start, start + *delay, start + *delay});
  }
  begin_wait(slot);
  space_.jobs.plan_next(slot);
}

void Dispatcher::begin_wait(Slot slot) {
  const Entry& entry = space_.jobs[slot];
  if (!entry.owned() || !entry.has_head(Cadence::after_run)) return;
  if (!entry.peek().going.empty() || !entry.peek().nothing_waits()) return;
  const Instant now = space_.now();
  if (is_waiting(entry, now)) return;
  // A job that has never run counts from its start. The clock is read to the millisecond, which is rounded up.
  Anchors anchors = entry.anchors();
  const Instant idle_since = entry.records == 0 ? entry.last_due : std::max(now, entry.last_due) + Duration{1};
  if (anchors.run_end || anchors.run_start == Instant{}) anchors.run_start = idle_since;
  anchors.run_end = idle_since;
  move_anchors(slot, anchors);
}

void Dispatcher::skip_trigger(Slot slot) {
  const Instant now = space_.now();
  bring_up_to(slot, now);
  runs_.claim(slot, {.stretch = {now, now, 1, Cause::paused}, .rule = 0, .origin = Origin::request});
}

void Dispatcher::pause(Slot slot, std::optional<Instant> until) {
  if (!space_.jobs[slot].paused) bring_up_to(slot, space_.now());
  queues_.skip(slot, Cause::paused);
  runs_.forgo_retries(slot);
  change_pause(slot, true, until);
}

void Dispatcher::end_pause(Slot slot, Instant at) {
  if (space_.jobs[slot].paused) bring_up_to(slot, at);
  change_pause(slot, false, std::nullopt);
}

void Dispatcher::change_pause(Slot slot, bool paused, std::optional<Instant> until) {
  const ProgressChange change(space_, slot);
  set_pause(slot, paused, until);
  space_.stir(slot);
  space_.jobs.set_due(slot, never);
  space_.jobs.plan_next(slot);
}

void Dispatcher::set_pause(Slot slot, bool paused, std::optional<Instant> until) {
  Entry& entry = space_.jobs[slot];
  entry.paused = paused;
  if (const auto old = entry.peek().paused_until) pause_ends_.erase({*old, slot});
  if (until || entry.activity) entry.busy().paused_until = until;
  if (until) pause_ends_.emplace(*until, slot);
}

void Dispatcher::end_pause_if_due(Slot slot) {
  const Entry& entry = space_.jobs[slot];
  const auto until = entry.peek().paused_until;
  if (!entry.owned() || !until || *until > space_.now()) return;
  end_pause(slot, *until - Duration{1});
  space_.touched.push_back(slot);
  space_.say(Event::Kind::notice, fmt::format("the pause of '{}' is over", entry.name()));
}

void Dispatcher::prepare_edit(Slot slot, Instant at) {
  bring_up_to(slot, at);
  queues_.store(slot);
}

void Dispatcher::close(Slot slot, Instant at) {
  Entry& entry = space_.jobs[slot];
  runs_.forgo_retries(slot);
  if (!entry.owned()) return queues_.drop(slot, "the job was removed");
  bring_up_to(slot, at);
  queues_.skip(slot, Cause::removed);
  const ProgressChange change(space_, slot);
  entry.last_due = std::max(entry.last_due, at);
  if (entry.activity) std::ranges::for_each(entry.activity->backfills, &Backfill::stop);
  space_.touched.push_back(slot);
}

void Dispatcher::rezone(Slot slot, BindingPtr binding) {
  Entry& entry = space_.jobs[slot];
  const Instant at = space_.now();
  if (!entry.paused) bring_up_to(slot, at);
  queues_.store(slot);
  const BindingPtr old = entry.binding;
  entry.rebind(std::move(binding));
  if (!entry.owned()) return;
  const Timeline timeline = entry.timeline();
  const auto next = timeline.next_after(entry.last_due, entry.used());
  space_.jobs.plan_next(slot);
  if (entry.paused || !next) return;

  const WallTime handled = old->spec.schedule->zone(next->rule).wall_time(entry.last_due);
  if (entry.last_due > old->start && entry.schedule().zone(next->rule).wall_time(next->at) == handled) {
    // The new offset brings back the wall time that has just run.
    const ProgressChange change(space_, slot);
    entry.last_due = next->at;
    space_.jobs.plan_next(slot);
  } else if (next->at <= at) {
    // The new offset has put into the past what was still to come.
    const policy::Lateness at_once{ast::Missed::once, at, live_since_};
    for (auto& fate : policy::catch_up(timeline, entry.used(), entry.last_due, at, at_once)) {
      queues_.admit(slot, std::move(fate));
    }
  }
}

}  // namespace sched::runtime
