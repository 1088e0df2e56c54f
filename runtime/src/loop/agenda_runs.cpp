// From a due time to a run's end.
#include <fmt/format.h>

#include <algorithm>

#include "loop/agenda.hpp"
#include "sched/text/plural.hpp"

namespace sched::runtime {
namespace {

/// So that a great many jobs due together keep neither orders nor the first of their own runs waiting.
constexpr int jobs_per_tick = 4096;

Outcome outcome_of(const policy::Stretch& stretch) {
  if (stretch.runs()) return Outcome::running;
  return stretch.cause == Cause::down || stretch.cause == Cause::late ? Outcome::missed : Outcome::skipped;
}

bool is_scheduled_run(const Pending& pending) { return pending.stretch.runs() && !pending.rule; }

}  // namespace

void Agenda::tick() {
  forget_finished();
  if (stopping_ || health_.store_failure) return;
  const Instant at = now();
  live_since_ = std::min(live_since_, at);
  if (high_water_ - at > policy::clock_correction) correct_clock(at);
  high_water_ = std::max(high_water_, at);
  for (int reached = 0; reached < jobs_per_tick; ++reached) {
    const auto slot = table_.earliest();
    if (!slot || table_[*slot].next_due > at) return;
    reach(*slot, at);
  }
}

std::optional<Instant> Agenda::next_alarm() {
  const auto slot = stopping_ || health_.store_failure ? std::nullopt : table_.earliest();
  return slot ? std::optional{table_[*slot].next_due} : std::nullopt;
}

void Agenda::correct_clock(Instant at) {
  high_water_ = at;
  std::size_t resumed = 0;
  Binder binder;
  for (std::uint32_t index = 0; index < table_.extent(); ++index) {
    const Slot slot{index};
    Entry& entry = table_[slot];
    if (entry.tenure != Tenure::owned) continue;
    const Instant horizon = entry.horizon();
    if (!policy::resumes_from(at, *entry.binding->spec, horizon)) {
      if (horizon - at <= policy::clock_correction) high_water_ = std::max(high_water_, horizon);
      continue;
    }
    write_off_waiting(slot, Cause::late);
    drop_pending(slot, "the clock was corrected");
    const Edit edit(*this, slot);
    binder.move(entry.binding, entry.name, std::min(entry.binding->timeline.start(), at));
    entry.last_due = at;
    plan_next(slot);
    ++resumed;
  }
  if (resumed == 0) return;
  say(Event::Kind::warning, fmt::format("the clock went back by over {}, so it was wrong before: {} {} from now",
                                        counted(policy::clock_correction.count(), "hour"), counted(resumed, "job"),
                                        resumed == 1 ? "resumes" : "resume"));
}

void Agenda::plan_next(Slot slot) {
  const Entry& entry = table_[slot];
  if (entry.tenure != Tenure::owned) return;
  table_.set_due(slot, entry.binding->due_after(entry.horizon(), entry.used()));
}

/// Decides the fate of the job's occurrences up to `at`. There is at least one.
void Agenda::reach(Slot slot, Instant at) {
  Entry& entry = table_[slot];
  const Timeline& timeline = entry.binding->timeline;
  const Instant due = entry.next_due;
  const auto following = timeline.next_after(due, entry.used());
  if ((!following || following->at > at) && due > live_since_ && at - due <= policy::tolerated_lateness) {
    admit(slot, {due, due});
    return;
  }
  const auto missed = entry.binding->options().missed;
  for (const auto& fate : policy::catch_up(timeline, entry.used(), missed, entry.horizon(), at, live_since_)) {
    admit(slot, fate);
  }
}

void Agenda::bring_up_to(Slot slot, Instant at) {
  const Entry& entry = table_[slot];
  if (entry.tenure != Tenure::owned || entry.next_due > at) return;
  if (!entry.paused) return reach(slot, at);
  if (auto stretch = policy::stretch(entry.binding->timeline, entry.used(), entry.last_due, at, Cause::paused)) {
    claim(slot, {.stretch = *stretch, .binding = entry.binding});
  }
}

policy::Admission Agenda::admission(const Entry& entry, Cause cause) const {
  if (!entry.activity) return policy::Admission::run;
  const Activity& activity = *entry.activity;
  const Task& options = entry.binding->options();
  // `missed all` promises its whole backlog. Any other late run is waited for only by what was reached with it.
  const bool keeps_backlog = options.missed == ast::Missed::all;
  policy::Busy busy{.catching_up = keeps_backlog && cause == Cause::catch_up};
  // Where runs pile up, only the queue's length can refuse one, and counting them for each would be quadratic.
  const bool piles_up = busy.catching_up || options.overlap == ast::Overlap::allow;
  if (piles_up && activity.pending.size() <= policy::longest_queue) return policy::Admission::run;

  for (const Ticket ticket : activity.going) {
    const Flight& flight = flights_.at(ticket);
    busy.going += flight.record.cause != Cause::trigger ? 1 : 0;
    if (flight.record.cause == Cause::catch_up && (keeps_backlog || !flight.launched)) busy.catching_up = true;
  }
  for (const Pending& pending : activity.pending) {
    busy.waiting += is_scheduled_run(pending) ? 1 : 0;
    if (pending.stretch.cause == Cause::catch_up && keeps_backlog) busy.catching_up = true;
  }
  return policy::admit(options.overlap, busy);
}

void Agenda::admit(Slot slot, policy::Stretch stretch) {
  Entry& entry = table_[slot];
  const auto verdict = stretch.runs() ? admission(entry, stretch.cause) : policy::Admission::run;
  if (verdict == policy::Admission::skip) stretch.cause = Cause::overlap;
  if (verdict == policy::Admission::replace) {
    write_off_waiting(slot, Cause::overlap);
    for (const Ticket ticket : entry.busy().going) {
      Flight& flight = flights_.at(ticket);
      if (flight.record.cause == Cause::trigger || std::exchange(flight.replaced, true)) continue;
      if (flight.launched) effects_.replaced.push_back(ticket);
    }
  }
  enqueue(slot, {.stretch = stretch});
  if (verdict == policy::Admission::skip) raise_early_alarm(slot);
}

/// Skips behind a run that waits get their record only once it starts, and it may be waiting for one that hangs.
void Agenda::raise_early_alarm(Slot slot) {
  Entry& entry = table_[slot];
  if (entry.busy().pending.empty() || !entry.binding->options().on_failure) return;
  Pending& skips = entry.busy().pending.back();
  if (skips.stretch.count < policy::alarming_skips || std::exchange(skips.alarm_raised, true)) return;
  follow_up({.slot = slot,
             .binding = entry.binding,
             .record = {.job = entry.name.string(),
                        .number = entry.records,
                        .due = skips.stretch.last,
                        .result = {.outcome = Outcome::skipped}},
             .rules = {0},
             .alarm_raised = true});
  fill_places();
}

void Agenda::enqueue(Slot slot, Pending pending) {
  Entry& entry = table_[slot];
  auto& queue = entry.busy().pending;
  if (!queue.empty() && !pending.stretch.runs() && queue.back().stretch.cause == pending.stretch.cause) {
    policy::Stretch& stretch = queue.back().stretch;
    stretch.last = pending.stretch.last;
    stretch.count = stretch.count == 0 || pending.stretch.count == 0 ? 0 : stretch.count + pending.stretch.count;
  } else {
    pending.binding = entry.binding;
    queue.push_back(std::move(pending));
  }
  advance(slot);
  plan_next(slot);
}

/// Claims what waits, in order, as far as the job's own runs and the free places let it.
void Agenda::advance(Slot slot) {
  Activity& activity = table_[slot].busy();
  while (!activity.pending.empty()) {
    Pending& first = activity.pending.front();
    if (first.stretch.runs()) {
      const bool alone =
          first.binding->options().overlap != ast::Overlap::allow || first.stretch.cause == Cause::catch_up;
      if (stopping_ || (alone && !activity.going.empty())) return;
      if (places_taken_ >= settings_.max_running || health_.store_failure) {
        if (!std::exchange(activity.in_line, true)) line_.push_back(slot);
        return;
      }
    }
    Pending pending = std::move(first);
    activity.pending.pop_front();
    claim(slot, std::move(pending));
  }
}

void Agenda::claim(Slot slot, Pending pending) {
  Entry& entry = table_[slot];
  Activity& activity = entry.busy();
  const policy::Stretch& stretch = pending.stretch;
  const Edit edit(*this, slot);
  Flight flight{.slot = slot, .binding = std::move(pending.binding), .waiter = std::move(pending.waiter)};
  flight.alarm_raised = pending.alarm_raised;
  if (is_scheduled_run(pending)) {
    const Usage before = activity.used;
    flight.rules = flight.binding->timeline.spend(stretch.first, activity.used);
    if (flight.binding != entry.binding && flight.binding->hash() != entry.binding->hash()) {
      // It waited through an edit, and was counted as the old schedule counts.
      activity.used = usage_after_edit(std::move(activity.used), *entry.binding->spec->schedule);
    }
    flight.spent = activity.used;
    take_off(flight.spent, before);
  } else {
    flight.rules = {pending.rule.value_or(0)};
  }
  if (!pending.rule) entry.last_due = std::max(entry.last_due, stretch.last);
  plan_next(slot);
  if (flight.rules.empty()) return;  // The runs before it have used up `N times`.

  flight.record = {.job_id = table_.row(slot),
                   .job = entry.name.string(),
                   .number = entry.records + 1,
                   .due = stretch.first,
                   .last_due = stretch.last,
                   .count = stretch.count,
                   .cause = stretch.cause,
                   .started = stretch.runs() ? std::optional{clock_.now()} : std::nullopt,
                   .result = {.outcome = outcome_of(stretch)}};
  for (std::size_t run = 0; run < flight.rules.size(); ++run) {
    RunRecord record = flight.record;
    record.number = ++entry.records;
    edit.record(std::move(record));
  }
  const Ticket ticket{++tickets_};
  if (stretch.runs()) {
    activity.going.push_back(ticket);
    ++places_taken_;
    flight.has_place = true;
  }
  ++activity.references;
  journal_.open().claims.push_back(ticket);
  flights_.emplace(ticket, std::move(flight));
}

/// The scheduled runs that wait will not run, and history says why.
void Agenda::write_off_waiting(Slot slot, Cause cause) {
  if (!table_[slot].activity) return;
  auto& queue = table_[slot].activity->pending;
  for (auto pending = queue.begin(); pending != queue.end();) {
    if (pending->rule) {
      ++pending;
      continue;
    }
    Pending written_off = std::move(*pending);
    pending = queue.erase(pending);
    if (written_off.stretch.runs()) written_off.stretch.cause = cause;
    claim(slot, std::move(written_off));
  }
}

/// Forgets what waits. Whoever owns the job next finds those occurrences past its last due time.
void Agenda::drop_pending(Slot slot, const std::string& cause) {
  Entry& entry = table_[slot];
  if (!entry.activity || entry.activity->pending.empty()) return;
  for (Pending& pending : std::exchange(entry.activity->pending, {})) {
    if (!pending.waiter) continue;
    effects_.answers.emplace_back(
        std::move(pending.waiter),
        CommandResult{.status = CommandResult::Status::failed, .message = cause, .job = entry.name.string()});
  }
  plan_next(slot);  // Or the job would pass for finished.
}

void Agenda::launch(Ticket ticket) {
  Flight& flight = flights_.at(ticket);
  RunRecord& record = flight.record;
  RunRequest request{record.job, record.number, record.due, flight.binding->spec, flight.rules.front()};
  if (flight.is_hook) {
    request.hook = {record.result.outcome, record.result.output};
  } else {
    record.started = clock_.now();
    if (record.cause == Cause::schedule && !flight.launched) {
      const double late = std::chrono::duration<double>(*record.started - record.due).count();
      const auto& bounds = Health::lateness_bounds;
      ++health_.lateness_counts[static_cast<std::size_t>(std::ranges::lower_bound(bounds, late) - bounds.begin())];
      health_.lateness_seconds += late;
    }
    if (record.cause != Cause::trigger) table_[flight.slot].busy().skips = 0;
    say(Event::Kind::started, flight);
  }
  flight.launched = true;
  ++health_.running;
  effects_.starts.emplace_back(ticket, std::move(request));
  if (flight.replaced) effects_.replaced.push_back(ticket);
}

void Agenda::ended(Ticket ticket, RunResult result) {
  Flight& flight = flights_.at(ticket);
  RunRecord& record = flight.record;
  --health_.running;
  if (flight.is_hook) {
    const std::string_view option = record.result.outcome == Outcome::ok ? "on-success" : "on-failure";
    if (result.outcome != Outcome::ok) {
      say(Event::Kind::warning,
          fmt::format("{} of {} {}: {}", option, record.id(), to_string(result.outcome), result.detail));
    }
    for (StepRecord& step : result.steps) {
      step.step = fmt::format("{} {}", option, step.step);
      record.result.steps.push_back(std::move(step));
    }
    ++health_.revision;
    if (!flight.alarm_raised) journal_.open().batch.records.push_back(std::move(record));
    close(ticket);
    return;
  }

  if (stopping_ && result.outcome == Outcome::interrupted) ++health_.cut_short;
  record.ended = clock_.now();
  record.result = std::move(result);
  finish_record(flight);
  if (flight.rules.empty()) {
    close(ticket);
  } else if (stopping_ || flight.replaced || flight.abandoned) {
    abandon(ticket, Outcome::interrupted, "the run before it was stopped");
  } else {
    launch(ticket);
  }
}

/// Stores the flight's current record and turns to that of its next preset, if it has one.
void Agenda::finish_record(Flight& flight) {
  conclude(flight);
  RunRecord& stored = journal_.open().batch.records.emplace_back(std::move(flight.record));
  flight.rules.erase(flight.rules.begin());
  if (flight.rules.empty()) return;
  flight.record = {stored.job_id, stored.job, stored.number + 1, stored.due, stored.due, 1, stored.cause};
}

/// Ends the runs of a claim that will not start after all.
void Agenda::abandon(Ticket ticket, Outcome outcome, const std::string& detail) {
  Flight& flight = flights_.at(ticket);
  while (!flight.rules.empty()) {
    flight.record.started.reset();
    flight.record.result = {.outcome = outcome, .detail = detail};
    finish_record(flight);
  }
  close(ticket);
}

/// Makes a record's outcome known: to the log, the counters, whoever waits, and `on-success` or `on-failure`.
void Agenda::conclude(Flight& flight) {
  const RunRecord& record = flight.record;
  const Outcome outcome = record.result.outcome;
  ++health_.revision;
  health_.outcomes[static_cast<std::size_t>(outcome)] += std::max<std::uint64_t>(record.count, 1);
  say(Event::Kind::ended, flight);
  if (flight.waiter) {
    journal_.open().receipts.emplace_back(
        std::exchange(flight.waiter, {}),
        CommandResult{.status = outcome == Outcome::ok ? CommandResult::Status::done : CommandResult::Status::failed,
                      .message = record.result.detail,
                      .job = record.job,
                      .run = record.number,
                      .outcome = outcome});
  }

  Activity& activity = table_[flight.slot].busy();
  bool alarming = is_failure(outcome) || outcome == Outcome::missed;
  if (record.cause == Cause::overlap && activity.skips < policy::alarming_skips) {
    activity.skips += static_cast<std::uint32_t>(std::min<std::uint64_t>(record.count, policy::alarming_skips));
    alarming = activity.skips >= policy::alarming_skips && !flight.alarm_raised;
  }
  const Task& options = flight.binding->options();
  if (!(outcome == Outcome::ok && options.on_success) && !(alarming && options.on_failure)) return;
  follow_up({.slot = flight.slot, .binding = flight.binding, .record = record, .rules = {flight.rules.front()}});
}

/// Puts an `on-success` or `on-failure` in line for a place.
void Agenda::follow_up(Flight hook) {
  const Ticket ticket{++tickets_};
  hook.is_hook = true;
  ++table_[hook.slot].busy().references;
  flights_.emplace(ticket, std::move(hook));
  aftermaths_.push_back(ticket);
}

void Agenda::close(Ticket ticket) {
  const auto node = flights_.extract(ticket);
  const Slot slot = node.mapped().slot;
  Entry& entry = table_[slot];
  if (node.mapped().has_place) --places_taken_;
  std::erase(entry.busy().going, ticket);
  // A job that is always busy can only move between two of its runs.
  shed(slot);
  // Jobs already in line go first; the reference keeps this entry until its own turn.
  fill_places();
  --entry.busy().references;
  advance(slot);
  note_finished(entry);
  tidy(slot);
}

void Agenda::fill_places() {
  for (; places_taken_ < settings_.max_running && !aftermaths_.empty(); aftermaths_.pop_front()) {
    ++places_taken_;
    flights_.at(aftermaths_.front()).has_place = true;
    launch(aftermaths_.front());
  }
  while (places_taken_ < settings_.max_running && !line_.empty() && !health_.store_failure) {
    const Slot slot = line_.front();
    line_.pop_front();
    table_[slot].busy().in_line = false;
    advance(slot);
    tidy(slot);
  }
}

void Agenda::stop() {
  if (std::exchange(stopping_, true)) return;
  if (shared_ && handed_over_) journal_.open().batch.leaving = true;
  for (const Slot slot : std::exchange(line_, {})) table_[slot].busy().in_line = false;
  for (std::uint32_t index = 0; index < table_.extent(); ++index) {
    const Slot slot{index};
    const Entry& entry = table_[slot];
    // An edit has moved the last due time past these, so the next start would not find them.
    const auto passed = [&](const Pending& pending) { return !pending.rule && pending.stretch.last <= entry.last_due; };
    if (entry.activity && std::ranges::any_of(entry.activity->pending, passed)) write_off_waiting(slot, Cause::down);
    drop_pending(slot, "the scheduler is stopping");
    if (shared_) leave(slot);
  }
  unpark();
}

}  // namespace sched::runtime
