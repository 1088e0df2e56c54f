#include "loop/active_runs.hpp"

#include <algorithm>

#include "sched/job/edit.hpp"

namespace sched::runtime {
namespace {

constexpr const char* stopped_while_waiting = "on request, before it started";

void stop_for_newer_run(Run& run) { run.stop(Run::Force::terminate, "a newer run replaced it"); }

}  // namespace

void ActiveRuns::claim(Slot slot, Pending pending) {
  Entry& entry = space_.jobs[slot];
  Activity& activity = entry.busy();
  const policy::Stretch& stretch = pending.stretch;
  const ProgressChange change(space_, slot);
  ActiveRun run{.slot = slot, .binding = entry.binding, .added = space_.jobs.link(slot).added};
  const std::vector<MetUpstream>& upstreams = pending.upstreams.met;
  const bool runs = stretch.runs() && !pending.cancelled;
  if (auto& claim = pending.backfill) {
    run.backfill = {slot, claim->id};
    run.rules = std::move(claim->rules);
    run.pool_place = claim->place;
  } else if (runs && !pending.rule) {
    const Usage before = activity.used;
    run.rules = entry.timeline().spend(stretch.first, activity.used);
    run.spent = activity.used;
    take_off(run.spent, before);
  } else {
    // A queued trigger may outlast its rule.
    run.rules = {pending.rule < entry.schedule().size() ? pending.rule.value_or(0) : 0};
  }
  if (!pending.rule) entry.last_due = std::max(entry.last_due, stretch.last);
  entry.listed_finished = false;
  // `D after each run` has no due time until the job is idle again.
  if (!run.rules.empty() && entry.has_head(Cadence::after_run))
    entry.set_anchors({entry.anchors().startup, space_.now()});
  space_.jobs.plan_next(slot);
  if (entry.is_pushed()) space_.stir(slot);         // This may be its leader's last run.
  if (run.rules.empty()) return space_.stir(slot);  // The runs before it have used up `N times`.

  run.record = record_of(space_.jobs.link(slot).row, entry.name(), stretch);
  run.record.number = entry.records + 1;
  run.record.origin = pending.origin;
  run.record.result.detail = std::move(pending.detail);
  if (pending.for_pause) run.record.result.results = pause_mark();
  if (runs) run.record.started = space_.clock.now();
  if (pending.cancelled) run.record.result = {.outcome = Outcome::stopped, .detail = stopped_while_waiting};
  if (stretch.runs()) assign_rule(run.record, entry.schedule(), run.rules.front(), upstreams, pending.params);
  for (std::size_t preset = 0; preset < run.rules.size(); ++preset) {
    RunRecord record = run.record;
    record.number = ++entry.records;
    if (preset > 0) assign_rule(record, entry.schedule(), run.rules[preset], upstreams);
    gate_.claimed(slot, record);
    change.record(std::move(record));
  }
  if (pending.carry == Carry::all) space_.carries.push_back({slot, stretch.first, CarryOn::Kind::claim});
  // A run at startup is queued, and may be claimed before its followers are loaded.
  const bool may_lead = (space_.has_pipelines || pending.rule) && pending.origin == Origin::calendar;
  if (may_lead && !entry.links().follows() && !entry.schedule().has_fixed_due_times()) {
    space_.carries.push_back({slot, stretch.last, CarryOn::Kind::occurrence, stretch.cause == Cause::catch_up});
  }
  if (runs && run.backfill) {
    ++activity.backfilling;
  } else if (runs) {
    run.pool_place = pools_.take(slot);
    set_place(run, true);
  }
  const Ticket ticket = space_.next_ticket();
  run.pending = std::move(pending);
  runs_.emplace(ticket, std::move(run));
  ++activity.references;
  if (runs) activity.going.push_back(ticket);
  space_.journal.open().claims.push_back(ticket);
}

void ActiveRuns::signal(Ticket ticket, Effects::Signal signal) {
  if (runs_.at(ticket).launched) space_.effects.signals.emplace_back(ticket, std::move(signal));
}

void ActiveRuns::set_place(ActiveRun& run, bool has_place) {
  if (std::exchange(run.has_place, has_place) == has_place) return;
  std::uint32_t& held = run.backfill ? backfill_places_ : space_.jobs[run.slot].busy().places;
  places_taken_ = has_place ? places_taken_ + 1 : places_taken_ - 1;
  held = has_place ? held + 1 : held - 1;
}

void ActiveRuns::say(Event::Kind kind, const ActiveRun& run) const {
  if (!space_.settings.log) return;
  const Zone& zone = run.binding->spec.schedule->zone(run.rules.front());
  space_.settings.log({.kind = kind, .at = space_.clock.now(), .run = &run.record, .zone = &zone});
}

void ActiveRuns::confirm(Ticket ticket, bool won, std::optional<Instant> live_since) {
  ActiveRun& run = runs_.at(ticket);
  if (!won) {
    space_.fail(std::move(run.pending.waiter), "another node has taken the job");
    for (auto& [number, respond] : run.stops) space_.fail(std::move(respond), "another node has taken the job");
    return close(ticket);
  }
  if (run.record.result.outcome != Outcome::running) {
    conclude(run);
    return close(ticket);
  }
  run.confirmed = true;
  if (run.backfill) return space_.touched.push_back(run.slot);
  if (!may_start(ticket)) return;

  Entry& entry = space_.jobs[run.slot];
  if (!live_since || run.record.cause != Cause::schedule || !entry.owned()) return launch(ticket);
  const JobSpec& spec = run.binding->spec;
  const policy::Lateness lateness{spec.task->missed, space_.now(), *live_since};
  if (lateness.still_runs(*spec.schedule, {run.record.due, run.rules.front()}, entry.next_due)) return launch(ticket);
  {
    // It never started, so it uses up no run.
    const ProgressChange change(space_, run.slot);
    take_off(entry.busy().used, run.spent);
    space_.jobs.plan_next(run.slot);
  }
  run.record.cause = Cause::late;
  abandon(ticket, Outcome::missed, "the store was failing");
}

ActiveRuns::Start ActiveRuns::start_claimed(Ticket ticket, bool has_room) {
  const auto found = runs_.find(ticket);
  if (found == runs_.end()) return Start::ended;
  ActiveRun& run = found->second;
  if (!run.confirmed) return Start::waits;
  if (!may_start(ticket)) return Start::ended;
  if (!has_room) return Start::waits;
  run.backfill->started = true;
  set_place(run, true);
  launch(ticket);
  return Start::started;
}

/// Ends the claim's next runs, as far as they were stopped before they began. False if that closes it.
bool ActiveRuns::pass_stopped(Ticket ticket) {
  ActiveRun& run = runs_.at(ticket);
  while (!run.rules.empty() && run.stops.contains(run.record.number)) {
    forgo_record(run, Outcome::stopped, stopped_while_waiting);
  }
  if (!run.rules.empty()) return true;
  close(ticket);
  return false;
}

/// Of a claim that has won. If not, it is closed.
bool ActiveRuns::may_start(Ticket ticket) {
  if (!pass_stopped(ticket)) return false;
  if (!runs_.at(ticket).abandoned) return true;
  abandon(ticket, Outcome::interrupted, "this node lost its lease");
  return false;
}

void ActiveRuns::launch(Ticket ticket) {
  ActiveRun& run = runs_.at(ticket);
  RunRecord& record = run.record;
  RunRequest request = request_of(*run.binding, run.added, record, run.rules.front());
  request.one_off = space_.jobs.link(run.slot).one_off;
  request.live = run.live = std::make_shared<LiveRun>();
  record.started = space_.clock.now();
  if (record.cause == Cause::schedule && !run.launched) space_.health.lateness.add(*record.started - record.due);
  if (Entry& entry = space_.jobs[run.slot]; run.is_scheduled()) {
    entry.busy().skips = 0;
    entry.skips_unknown = false;
  }
  say(Event::Kind::started, run);
  run.launched = true;
  ++space_.health.running;
  space_.effects.starts.emplace_back(ticket, std::move(request));
  if (run.replaced) signal(ticket, stop_for_newer_run);
  if (!run.retries) signal(ticket, &Run::forgo_retries);
}

void ActiveRuns::rest(Ticket ticket) {
  ActiveRun& run = runs_.at(ticket);
  set_place(run, false);
  pools_.release(run.pool_place);
}

void ActiveRuns::wake(Ticket ticket) {
  ActiveRun& run = runs_.at(ticket);
  const std::vector<Pool>& pools = space_.jobs[run.slot].links().pools;
  if (pools.empty() || pools_.holds(run.pool_place)) return waiting_.push_back(ticket);
  if (run.pool_place != PlaceId{}) return;
  std::vector<std::uint32_t> backfill_limits;
  if (run.backfill) std::ranges::transform(pools, std::back_inserter(backfill_limits), &Pool::size);
  run.pool_place = pools_.ask({run.slot, ticket}, run.record.due, std::move(backfill_limits));
}

void ActiveRuns::start_waiting() {
  hooks_.start_waiting(free_places());
  for (; free_places() > 0 && !waiting_.empty(); waiting_.pop_front()) {
    const auto found = runs_.find(waiting_.front());
    if (found == runs_.end() || found->second.has_place) continue;
    auto& [ticket, run] = *found;
    set_place(run, true);
    if (run.launched) {
      signal(ticket, &Run::resume);
    } else if (pass_stopped(ticket)) {
      launch(ticket);
    }
  }
}

void ActiveRuns::ended(Ticket ticket, RunResult result) {
  ActiveRun& run = runs_.at(ticket);
  --space_.health.running;
  const bool stopped = run.stops.contains(run.record.number);
  if (stopped) mark_stopped(result);
  run.live.reset();
  if (space_.stopping && result.outcome == Outcome::interrupted) {
    ++space_.health.cut_short;
    if (keep_retry(run, result)) result.detail += "; it is tried again at the next start";
  }
  if (result.outcome == Outcome::ok && space_.jobs.link(run.slot).one_off) result.outcome = Outcome::handed_over;
  run.record.ended = space_.clock.now();
  run.record.result = std::move(result);
  space_.health.durations.add(*run.record.duration());
  alerts_.add_overdue_alert(run.slot, run.record);
  finish_record(run);
  if (!pass_stopped(ticket)) return;
  if (space_.stopping || run.replaced || run.abandoned || (!run.has_place && !stopped)) {
    abandon(ticket, Outcome::interrupted, "the run before it was stopped");
  } else if (run.has_place) {
    launch(ticket);
  } else {
    run.launched = false;
    wake(ticket);
  }
}

/// Queues a rerun of a run that a stop found waiting to retry, if the job makes up for missed runs. How far a run came
/// is not stored, so no step may have succeeded.
bool ActiveRuns::keep_retry(const ActiveRun& run, const RunResult& result) {
  Entry& entry = space_.jobs[run.slot];
  const Instant due = run.record.due;
  const bool writable = space_.durable && (entry.owned() || entry.has_left());
  const bool rested = !run.has_place && !run.replaced && !run.abandoned && !run.backfill;
  if (!writable || !rested || std::ranges::count(result.steps, Outcome::ok, &StepRecord::outcome) > 0) return false;
  const Schedule& schedule = entry.schedule();
  if (run.binding->hash() != entry.binding->hash() || !schedule.has_fixed_due_times()) return false;
  const policy::Lateness long_after{entry.task().missed, never, never};
  if (!long_after.runs(schedule, {due, run.rules.front()})) return false;

  const ProgressChange change(space_, run.slot);
  const Cause cause = run.is_scheduled() ? Cause::catch_up : Cause::trigger;
  const Carry carry = run.is_scheduled() ? Carry::all : run.pending.carry;
  for (const std::uint32_t rule : run.rules) {
    QueuedRun rerun{due, cause, rule, run.pending.params, carry, {true, run.pending.upstreams.met}};
    if (entry.has_left()) {
      entry.activity->left->queued.push_back(std::move(rerun));
      entry.activity->left->finished = false;
    } else {
      entry.activity->pending.push_back(pending_of(std::move(rerun)));
    }
  }
  return true;
}

void ActiveRuns::overdue(Ticket ticket, RunResult so_far) {
  const ActiveRun& run = runs_.at(ticket);
  RunRecord record = run.record;
  record.result = std::move(so_far);
  alerts_.overdue({run.slot, run.binding, record, run.rules.front()});
}

/// Stores the current record and turns to that of the next preset, if there is one.
void ActiveRuns::finish_record(ActiveRun& run) {
  conclude(run);
  gate_.ended(run.slot, run.record);
  if (const Carry carry = run.pending.carry; carry != Carry::none && run.record.result.outcome == Outcome::ok) {
    const auto kind = carry == Carry::all ? CarryOn::Kind::rerun : CarryOn::Kind::trigger;
    space_.carries.push_back({run.slot, run.record.due, kind});
  }
  const RunRecord& stored = space_.journal.batch().records.emplace_back(std::move(run.record));
  run.rules.erase(run.rules.begin());
  if (run.rules.empty()) return;
  run.record = record_of(stored.job_id, stored.job, {stored.due, stored.due, 1, stored.cause});
  run.record.number = stored.number + 1;
  run.record.origin = stored.origin;
  assign_rule(run.record, *run.binding->spec.schedule, run.rules.front(), run.pending.upstreams.met);
}

void ActiveRuns::forgo_record(ActiveRun& run, Outcome outcome, const std::string& detail) {
  run.record.started.reset();
  run.record.result = {.outcome = outcome, .detail = detail};
  finish_record(run);
}

/// Ends the runs of a claim that will not start after all.
void ActiveRuns::abandon(Ticket ticket, Outcome outcome, const std::string& detail) {
  for (ActiveRun& run = runs_.at(ticket); !run.rules.empty();) forgo_record(run, outcome, detail);
  close(ticket);
}

/// Makes a record's outcome known: to the log, the counters, whoever waits, and `on-success` or `on-failure`.
void ActiveRuns::conclude(ActiveRun& run) {
  const RunRecord& record = run.record;
  const Outcome outcome = record.result.outcome;
  ++space_.health.revision;
  space_.health.outcomes[static_cast<std::size_t>(outcome)] += std::max<std::uint64_t>(record.count, 1);
  say(Event::Kind::ended, run);
  if (run.backfill) run.backfill->note(record);
  while (auto stop = run.stops.extract(record.number)) {
    space_.acknowledge(std::move(stop.mapped()), {.job = record.job, .ended = {{record.number, outcome}}});
  }
  if (run.pending.waiter) space_.acknowledge(std::exchange(run.pending.waiter, {}), result_of(record));
  alerts_.concluded({run.slot, run.binding, record, run.rules.front()}, run.pending.alarm_raised);
  if (outcome == Outcome::ok && run.binding->spec.task->on_success) {
    hooks_.call({run.slot, run.binding, run.added, record, run.rules.front()});
  }
}

void ActiveRuns::report_interrupted(Slot slot, RunRecord record) {
  Entry& entry = space_.jobs[slot];
  space_.touched.push_back(slot);
  const auto is_ours = [&](Ticket ticket) { return runs_.at(ticket).record.number == record.number; };
  if (std::ranges::any_of(entry.busy().going, is_ours)) return;
  ActiveRun run{.slot = slot, .binding = entry.binding, .record = std::move(record), .rules = {0}};
  gate_.ended(slot, run.record);
  conclude(run);
}

void ActiveRuns::close(Ticket ticket) {
  auto node = runs_.extract(ticket);
  ActiveRun& run = node.mapped();
  set_place(run, false);
  Activity& activity = space_.jobs[run.slot].busy();
  if (std::erase(activity.going, ticket) > 0 && run.backfill) --activity.backfilling;
  if (run.backfill) backfill_ends_.push_back(*run.backfill);
  pools_.release(run.pool_place);
  --activity.references;
  closed_.push_back(run.slot);
}

void ActiveRuns::checkpoint(std::deque<Ticket>& changed) {
  // So that a claim never waits long behind output.
  constexpr std::size_t most_bytes = std::size_t{4} << 20;
  if (space_.health.store_failure) {
    std::erase_if(changed, [this](Ticket ticket) { return !runs_.contains(ticket); });
    return;
  }
  for (std::size_t bytes = 0; !changed.empty() && bytes < most_bytes; changed.pop_front()) {
    const auto found = runs_.find(changed.front());
    if (found == runs_.end() || !found->second.live || found->second.abandoned) continue;
    auto result = found->second.live->checkpoint(space_.clock.now());
    if (!result) continue;
    bytes += result->output.size();
    space_.journal.batch().records.emplace_back(found->second.record).result = *std::move(result);
  }
}

void ActiveRuns::replace(Slot slot) {
  for (const Ticket ticket : space_.jobs[slot].busy().going) {
    ActiveRun& run = runs_.at(ticket);
    if (run.is_scheduled() && !std::exchange(run.replaced, true)) signal(ticket, stop_for_newer_run);
  }
}

void ActiveRuns::forgo_retries(Slot slot) {
  for (const Ticket ticket : space_.jobs[slot].peek().going) {
    if (std::exchange(runs_.at(ticket).retries, false)) signal(ticket, &Run::forgo_retries);
  }
}

std::size_t ActiveRuns::stop(Slot slot, std::uint64_t number, const Respond& respond) {
  std::size_t stopped = hooks_.stop(slot, number, respond);
  for (const Ticket ticket : space_.jobs[slot].peek().going) stopped += stop_claim(ticket, number, respond);
  return stopped;
}

void ActiveRuns::stop_backfill(Slot slot, std::uint64_t id) {
  for (const Ticket ticket : space_.jobs[slot].busy().going) {
    const auto& backfill = runs_.at(ticket).backfill;
    if (backfill && backfill->id == id) stop_claim(ticket, 0, {});
  }
}

std::size_t ActiveRuns::stop_claim(Ticket ticket, std::uint64_t number, const Respond& respond) {
  ActiveRun& run = runs_.at(ticket);
  const std::size_t before = run.stops.size();
  for (std::uint64_t each = run.record.number; each < run.record.number + run.rules.size(); ++each) {
    if (number == 0 || each == number) run.stops.emplace(each, respond);
  }
  if (number == 0 || number == run.record.number) signal(ticket, stop_on_request);
  return run.stops.size() - before;
}

void ActiveRuns::abandon_all() {
  for (auto& [ticket, run] : runs_) run.abandoned = true;
}

bool ActiveRuns::awaits_store(const Entry& entry) const {
  return std::ranges::any_of(entry.peek().going, [this](Ticket ticket) {
    const ActiveRun& run = runs_.at(ticket);
    return !run.confirmed && !run.backfill;
  });
}

void ActiveRuns::count(const Entry& entry, policy::Busy& busy) const {
  const bool keeps_backlog = entry.task().missed == ast::Missed::all;
  for (const Ticket ticket : entry.peek().going) {
    const ActiveRun& run = runs_.at(ticket);
    if (!run.is_scheduled()) continue;
    // A one-off has no later run, so it waits for that of the job whose name it has taken.
    const bool is_predecessor = run.record.due <= entry.binding.start() && runs_once(entry.schedule());
    if (is_predecessor && entry.task().overlap == ast::Overlap::skip) continue;
    ++busy.going;
    if (run.record.due <= entry.peek().held_up_until) busy.catching_up = true;
    if (run.record.cause == Cause::catch_up && (keeps_backlog || !run.launched)) busy.catching_up = true;
  }
}

std::vector<std::pair<RunRecord, std::shared_ptr<LiveRun>>> ActiveRuns::going() const {
  std::vector<std::pair<RunRecord, std::shared_ptr<LiveRun>>> found;
  for (const auto& [ticket, run] : runs_) {
    if (run.live) found.emplace_back(run.record, run.live);
  }
  return found;
}

std::shared_ptr<LiveRun> ActiveRuns::live_run(Slot slot, std::uint64_t number) const {
  for (const Ticket ticket : space_.jobs[slot].peek().going) {
    if (const ActiveRun& run = runs_.at(ticket); run.record.number == number) return run.live;
  }
  return nullptr;
}

}  // namespace sched::runtime
