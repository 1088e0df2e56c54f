#include "loop/active_runs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "loop/heads.hpp"

namespace sched::runtime {
namespace {

constexpr const char* stopped_while_waiting = "on request, before it started";

/// However a run took its stop, it has not failed. It may have succeeded just before.
void mark_stopped(RunResult& result) {
  if (result.outcome == Outcome::ok) return;
  result.outcome = Outcome::stopped;
  for (StepRecord& step : result.steps) {
    if (step.outcome == Outcome::interrupted) step.outcome = Outcome::stopped;
  }
}

/// Gives a run's record its rule and params. Those of its own win over results, and a later upstream's over an
/// earlier's.
void assign_rule(RunRecord& record, const Schedule& schedule, std::uint32_t rule,
                 const std::vector<MetUpstream>& upstreams, ast::Params params = {}) {
  record.rule = rule;
  record.params = std::move(params);
  if (record.params.empty()) record.params = schedule.preset(rule);
  if (upstreams.empty()) return;
  NameMap<ast::Param> results;
  for (const MetUpstream& upstream : upstreams) {
    for (const ast::Param& result : upstream.results) results.insert_or_assign(result.name, result);
  }
  for (const ast::Param& own : record.params) results.erase(own.name);
  ast::Params all;
  for (auto& [name, result] : results) all.push_back(std::move(result));
  record.params.insert(record.params.begin(), all.begin(), all.end());
}

}  // namespace

void take_off(Usage& used, const Usage& part) {
  for (std::size_t rule = 0; rule < std::min(used.size(), part.size()); ++rule) {
    used[rule] -= std::min(used[rule], part[rule]);
  }
}

RunRecord record_of(JobId row, std::string_view job, const policy::Stretch& stretch) {
  return {.job_id = row,
          .job = std::string{job},
          .due = stretch.first,
          .last_due = stretch.last,
          .count = stretch.count,
          .cause = stretch.cause,
          .result = {.outcome = stretch.outcome()},
          .by_quarter = stretch.by_quarter};
}

void ActiveRuns::claim(Slot slot, Pending pending) {
  Entry& entry = space_.jobs[slot];
  Activity& activity = entry.busy();
  const policy::Stretch& stretch = pending.stretch;
  const ProgressChange change(space_, slot);
  ActiveRun run{.slot = slot, .binding = entry.binding, .waiter = std::move(pending.waiter)};
  run.alarm_raised = pending.alarm_raised;
  run.carry = pending.carry;
  run.upstreams = std::move(pending.upstreams.met);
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
  if (!run.rules.empty()) heads::note_claim(space_, entry);
  space_.jobs.plan_next(slot);
  if (run.rules.empty()) return space_.stir(slot);  // The runs before it have used up `N times`.

  run.record = record_of(space_.jobs.link(slot).row, entry.name(), stretch);
  run.record.number = entry.records + 1;
  run.record.origin = pending.origin;
  run.record.result.detail = std::move(pending.detail);
  if (runs) run.record.started = space_.clock.now();
  if (pending.cancelled) run.record.result = {.outcome = Outcome::stopped, .detail = stopped_while_waiting};
  if (stretch.runs())
    assign_rule(run.record, entry.schedule(), run.rules.front(), run.upstreams, std::move(pending.params));
  for (std::size_t preset = 0; preset < run.rules.size(); ++preset) {
    RunRecord record = run.record;
    record.number = ++entry.records;
    if (preset > 0) assign_rule(record, entry.schedule(), run.rules[preset], run.upstreams);
    gate_.claimed(slot, record);
    change.record(std::move(record));
  }
  tell_followers(run, pending.rule.has_value());
  if (runs && run.backfill) {
    ++activity.backfilling;
  } else if (runs) {
    run.pool_place = pools_.take(slot);
    set_place(run, true);
  }
  const Ticket ticket = enter(std::move(run));
  if (runs) activity.going.push_back(ticket);
  space_.journal.open().claims.push_back(ticket);
}

void ActiveRuns::tell_followers(const ActiveRun& run, bool queued) {
  // A run at startup is queued, and may be claimed before its followers are loaded.
  if (!space_.has_pipelines && !queued) return;
  const RunRecord& record = run.record;
  const JobSpec& spec = run.binding->spec;
  if (run.carry == Carry::all) space_.carries.push_back({run.slot, record.due, CarryOn::Kind::claim});
  if (record.origin == Origin::calendar && !spec.task->links().follows() && !spec.schedule->has_fixed_due_times()) {
    space_.carries.push_back({run.slot, record.last_due, CarryOn::Kind::occurrence});
  }
}

Ticket ActiveRuns::enter(ActiveRun run) {
  ++space_.jobs[run.slot].busy().references;
  if (!run.added && run.binding->spec.task->scope->read_schedule) run.added = space_.jobs.link(run.slot).added;
  return runs_.emplace(Ticket{++tickets_}, std::move(run)).first->first;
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
    space_.fail(std::move(run.waiter), "another node has taken the job");
    for (auto& [number, respond] : run.stops) space_.fail(std::move(respond), "another node has taken the job");
    return close(ticket);
  }
  if (run.record.result.outcome != Outcome::running) {
    conclude(run);
    return close(ticket);
  }
  run.confirmed = true;
  if (run.backfill) return space_.touched.push_back(run.slot);
  if (!pass_stopped(ticket)) return;
  if (run.abandoned) return abandon(ticket, Outcome::interrupted, "this node lost its lease");

  Entry& entry = space_.jobs[run.slot];
  if (!live_since || run.record.cause != Cause::schedule || !entry.owned()) return launch(ticket);
  const JobSpec& spec = run.binding->spec;
  const Instant now = space_.now();
  const bool overtaken = entry.next_due <= now && spec.task->missed != ast::Missed::all;
  const policy::Lateness lateness{spec.task->missed, now, *live_since};
  const bool one_off = spec.schedule->is_single_day(run.rules.front());
  if ((one_off || !overtaken) && lateness.runs(*spec.schedule, {run.record.due, run.rules.front()})) {
    return launch(ticket);
  }
  {
    // It never started, so it uses up no run.
    const ProgressChange change(space_, run.slot);
    take_off(entry.busy().used, run.spent);
    space_.jobs.plan_next(run.slot);
  }
  run.record.cause = Cause::late;
  abandon(ticket, Outcome::missed, "the store was failing");
}

bool ActiveRuns::pass_stopped(Ticket ticket) {
  ActiveRun& run = runs_.at(ticket);
  while (!run.rules.empty() && run.stops.contains(run.record.number)) {
    run.record.started.reset();
    run.record.result = {.outcome = Outcome::stopped, .detail = stopped_while_waiting};
    finish_record(run);
  }
  if (!run.rules.empty()) return true;
  close(ticket);
  return false;
}

void ActiveRuns::launch(Ticket ticket) {
  ActiveRun& run = runs_.at(ticket);
  RunRecord& record = run.record;
  const auto spec = std::make_shared<const JobSpec>(run.binding->spec);
  RunRequest request{record.job, record.number, record.due, spec, run.rules.front()};
  request.start = run.binding->start;
  request.params = record.params;
  request.one_off = !run.is_hook && space_.jobs.link(run.slot).is_one_off();
  request.added = run.added;
  if (run.is_hook) {
    const Alert alert = run.alert.value_or({});
    const std::string output{record.result.own_output()};
    request.hook = {record.result.outcome, output, alert.detail, alert.kind, alert.unreported, run.delivery};
    request.results = record.result.results;
  } else {
    record.started = space_.clock.now();
    if (record.cause == Cause::schedule && !run.launched) space_.health.lateness.add(*record.started - record.due);
    request.live = run.live = std::make_shared<LiveRun>();
    if (record.cause != Cause::trigger && !run.backfill) space_.jobs[run.slot].busy().skips = 0;
    say(Event::Kind::started, run);
  }
  run.launched = true;
  ++space_.health.running;
  space_.effects.starts.emplace_back(ticket, std::move(request));
  if (run.replaced) space_.effects.signals.emplace_back(ticket, Effects::Signal::replace);
  if (!run.retries) space_.effects.signals.emplace_back(ticket, Effects::Signal::forgo_retries);
}

void ActiveRuns::rest(Ticket ticket) {
  ActiveRun& run = runs_.at(ticket);
  set_place(run, false);
  pools_.release(run.pool_place);
}

void ActiveRuns::wake(Ticket ticket) {
  ActiveRun& run = runs_.at(ticket);
  const std::vector<Pool>& pools = space_.jobs[run.slot].task().links().pools;
  if (run.is_hook || pools.empty() || pools_.holds(run.pool_place)) return waiting_.push_back(ticket);
  if (run.pool_place != PlaceId{}) return;
  std::vector<std::uint32_t> backfill_limits;
  if (run.backfill) std::ranges::transform(pools, std::back_inserter(backfill_limits), &Pool::size);
  run.pool_place = pools_.ask({run.slot, ticket}, run.record.due, std::move(backfill_limits));
}

void ActiveRuns::start_waiting() {
  for (; free_places() > 0 && !waiting_.empty(); waiting_.pop_front()) {
    const auto found = runs_.find(waiting_.front());
    if (found == runs_.end() || found->second.has_place) continue;
    auto& [ticket, run] = *found;
    set_place(run, true);
    if (run.launched) {
      space_.effects.signals.emplace_back(ticket, Effects::Signal::resume);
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
  if (run.is_hook) {
    answer_stops(run);
    hook_ended(run, std::move(result));
    return close(ticket);
  }
  if (space_.stopping && result.outcome == Outcome::interrupted) ++space_.health.cut_short;
  if (result.outcome == Outcome::ok && space_.jobs.link(run.slot).is_one_off()) result.outcome = Outcome::handed_over;
  run.record.ended = space_.clock.now();
  run.record.result = std::move(result);
  space_.health.durations.add(*run.record.duration());
  if (const auto alert = std::exchange(run.overdue_alert, {})) {
    RunResult& own = run.record.result;
    own.steps.insert(own.steps.end(), alert->steps.begin(), alert->steps.end());
    add_hook_output(own, alert->output);
    if (!alert->detail.empty()) own.detail += (own.detail.empty() ? "" : "; ") + alert->detail;
  }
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

void ActiveRuns::hook_ended(ActiveRun& hook, RunResult result) {
  RunRecord& record = hook.record;
  const std::string_view option = hook.alert ? "on-failure" : "on-success";
  if (result.outcome != Outcome::ok) {
    space_.say(Event::Kind::warning,
               fmt::format("{} of {} {}: {}", option, record.id(), to_string(result.outcome), result.detail));
  }
  for (StepRecord& step : result.steps) {
    step.step = fmt::format("{} {}", option, step.step);
    record.result.steps.push_back(std::move(step));
  }
  add_hook_output(record.result, result.output);
  ++space_.health.revision;
  if (hook.alert) alert_ended(hook, result);
  if (hook.writes_record) space_.journal.open().batch.records.push_back(std::move(record));
}

/// Stores the current record and turns to that of the next preset, if there is one.
void ActiveRuns::finish_record(ActiveRun& run) {
  conclude(run);
  gate_.ended(run.slot, run.record);
  if (run.carry != Carry::none && run.record.result.outcome == Outcome::ok) {
    const auto kind = run.carry == Carry::all ? CarryOn::Kind::rerun : CarryOn::Kind::trigger;
    space_.carries.push_back({run.slot, run.record.due, kind});
  }
  const RunRecord& stored = space_.journal.open().batch.records.emplace_back(std::move(run.record));
  run.rules.erase(run.rules.begin());
  if (run.rules.empty()) return;
  run.record = record_of(stored.job_id, stored.job, {stored.due, stored.due, 1, stored.cause});
  run.record.number = stored.number + 1;
  run.record.origin = stored.origin;
  assign_rule(run.record, *run.binding->spec.schedule, run.rules.front(), run.upstreams);
}

/// Ends the runs of a claim that will not start after all.
void ActiveRuns::abandon(Ticket ticket, Outcome outcome, const std::string& detail) {
  ActiveRun& run = runs_.at(ticket);
  while (!run.rules.empty()) {
    run.record.started.reset();
    run.record.result = {.outcome = outcome, .detail = detail};
    finish_record(run);
  }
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
  answer_stops(run);
  if (run.waiter) {
    using Status = CommandResult::Status;
    const std::string why = record.cause == Cause::removed ? "the job was removed" : record.result.detail;
    space_.journal.open().acknowledgements.push_back({std::exchange(run.waiter, {}),
                                                      {.status = outcome == Outcome::ok ? Status::done : Status::failed,
                                                       .message = why,
                                                       .job = record.job,
                                                       .run = record.number,
                                                       .outcome = outcome}});
  }

  Activity& activity = space_.jobs[run.slot].busy();
  bool alarming = is_failure(outcome) || outcome == Outcome::missed;
  if (record.cause == Cause::overlap && activity.skips < policy::alarming_skips) {
    activity.skips += static_cast<std::uint32_t>(std::min<std::uint64_t>(record.count, policy::alarming_skips));
    alarming = activity.skips >= policy::alarming_skips && !run.alarm_raised;
  }
  alerts_.concluded({run.slot, run.binding, record, run.rules.front()}, alarming);
  start_alerts();
  if (outcome != Outcome::ok || !run.binding->spec.task->on_success) return;
  wake(enter({.slot = run.slot,
              .binding = run.binding,
              .added = run.added,
              .record = record,
              .rules = {run.rules.front()},
              .is_hook = true}));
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

void ActiveRuns::raise_alarm(Slot slot, Instant due) {
  const Entry& entry = space_.jobs[slot];
  RunRecord record = record_of({}, entry.name(), {due, due, 1, Cause::overlap});
  record.number = entry.records;
  alerts_.skipping({slot, entry.binding, record, 0});
  start_alerts();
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
    space_.journal.open().batch.records.emplace_back(found->second.record).result = *std::move(result);
  }
}

void ActiveRuns::abandon_all() {
  for (auto& [ticket, run] : runs_) run.abandoned = true;
}

bool ActiveRuns::awaits_store(const Entry& entry) const {
  return std::ranges::any_of(entry.activity->going, [this](Ticket ticket) {
    const ActiveRun& run = runs_.at(ticket);
    return !run.confirmed && !run.backfill;
  });
}

void ActiveRuns::count(const Entry& entry, policy::Busy& busy) const {
  const bool keeps_backlog = entry.task().missed == ast::Missed::all;
  for (const Ticket ticket : entry.activity->going) {
    const ActiveRun& run = runs_.at(ticket);
    if (run.record.cause == Cause::trigger || run.backfill) continue;
    ++busy.going;
    if (run.record.due <= entry.activity->held_up_until) busy.catching_up = true;
    if (run.record.cause == Cause::catch_up && (keeps_backlog || !run.launched)) busy.catching_up = true;
  }
}

}  // namespace sched::runtime
