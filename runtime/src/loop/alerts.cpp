#include "loop/alerts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "loop/records.hpp"
#include "sched/job/alerting.hpp"
#include "sched/runtime/history_rules.hpp"

namespace sched::runtime {
namespace {

constexpr Duration report_interval = std::chrono::hours{1};
constexpr Duration alert_lifetime = std::chrono::hours{1};
constexpr Duration first_alert_wait = std::chrono::seconds{2};
constexpr Duration longest_alert_wait = std::chrono::minutes{5};
/// Of one job. Beyond that the oldest is not tried again.
constexpr std::size_t most_owed = 10;

bool is_report(const Alert& alert) { return alert.kind == AlertKind::report; }

bool is_alarming_skip(const RunRecord& record) {
  if (record.cause != Cause::upstream) return record.cause == Cause::overlap;
  return record.origin == Origin::calendar && !RunSummary::of(record).is_for_pause();
}

/// A run's detail, and why its alert failed, if it did.
std::string with_failure(const std::string& detail, std::string_view failure) {
  return failure.empty() ? detail
                         : fmt::format("{}{}its alert failed: {}", detail, detail.empty() ? "" : "; ", failure);
}

}  // namespace

/// A job's state, to be changed and then stored.
class Alerts::StateChange {
 public:
  StateChange(Alerts& alerts, Slot slot)
      : alerts_(alerts), entry_(alerts.space_.jobs[slot]), state_(entry_.busy().alerts) {
    if (entry_.owned() || entry_.has_left()) change_.emplace(alerts.space_, slot);
    if (!state_) state_.emplace();
  }
  StateChange(const StateChange&) = delete;
  ~StateChange() {
    const std::string name{entry_.name()};
    alerts_.troubled_.erase(name);
    if (!state_->overdue.empty() || !state_->failure().empty()) alerts_.troubled_.insert(name);
    if (*state_ == AlertState{}) state_.reset();
  }

  AlertState* operator->() const { return &*state_; }
  AlertState& operator*() const { return *state_; }

 private:
  Alerts& alerts_;
  Entry& entry_;
  ast::Box<AlertState>& state_;
  std::optional<ProgressChange> change_;
};

void Alerts::concluded(const Subject& subject, bool told) {
  Activity& activity = space_.jobs[subject.slot].busy();
  const RunRecord& record = subject.record;
  const bool ok = record.result.outcome == Outcome::ok;
  if (const auto& known = activity.alerts;
      known && (!known->overdue.empty() || (ok && (known->reported || !known->lost.empty())))) {
    const StateChange state{*this, subject.slot};
    std::erase(state->overdue, record.number);
    if (activity.going.size() == 1 && record.started) state->overdue.clear();
    if (ok) state->lost.clear();
    if (ok && state->overdue.empty() && std::exchange(state->reported, std::nullopt)) {
      state->only_overdue = false;
      const std::uint64_t unreported = std::exchange(state->unreported, 0);
      if (notifies(*subject.binding->spec.task)) {
        raise(subject, *state, {.kind = AlertKind::recovery, .notifies = true, .unreported = unreported});
      }
    }
  }
  if (is_failure(record.result.outcome) || record.result.outcome == Outcome::missed) raise_trouble(subject, true);
  if (!is_alarming_skip(record) || activity.skips >= policy::alarming_skips) return;
  // An occurrence may have a record for each preset.
  if (std::exchange(activity.last_skip, record.last_due) == record.last_due) return;
  activity.skips += static_cast<std::uint32_t>(std::min<std::uint64_t>(record.count, policy::alarming_skips));
  if (activity.skips >= policy::alarming_skips && !told) raise_trouble(subject, true);
}

void Alerts::skipping(Slot slot, Instant due) {
  const Entry& entry = space_.jobs[slot];
  RunRecord record = record_of({}, entry.name(), {due, due, 1, Cause::overlap});
  record.number = entry.records;
  raise_trouble({slot, entry.binding, record, 0}, false);
}

void Alerts::recall_skips(Slot slot) {
  Entry& entry = space_.jobs[slot];
  if (!entry.skips_unknown || !entry.task().on_failure) return;
  entry.skips_unknown = false;
  space_.journal.look_up(entry.name(), false, entry.records);
}

void Alerts::looked_up(const std::vector<LookupResult>& results) {
  for (const LookupResult& found : results) {
    const auto slot = found.recent.empty() ? std::nullopt : space_.jobs.find(found.job);
    if (!slot) continue;
    std::set<Instant> skipped;
    for (const RunSummary& run : found.recent) {
      if (run.origin != Origin::calendar) continue;
      if (has_run(run.outcome)) skipped.clear();
      if (run.outcome == Outcome::skipped && !run.is_for_pause()) skipped.insert(run.last_due);
    }
    space_.jobs[*slot].busy().skips = static_cast<std::uint32_t>(skipped.size());
  }
}

void Alerts::overdue(const Subject& subject) {
  const RunRecord& record = subject.record;
  space_.say(Event::Kind::warning, fmt::format("{} is overdue: {}", record.id(), record.result.detail));
  StateChange(*this, subject.slot)->overdue.push_back(record.number);
  overdue_alerts_.try_emplace({subject.slot, record.number});
  raise_trouble(subject, false);
}

void Alerts::add_overdue_alert(Slot slot, RunRecord& record) {
  const auto found = overdue_alerts_.extract({slot, record.number});
  if (!found) return;
  const RunResult& alert = found.mapped();
  RunResult& own = record.result;
  own.steps.insert(own.steps.end(), alert.steps.begin(), alert.steps.end());
  add_hook_output(own, alert.output);
  own.detail = with_failure(own.detail, alert.detail);
}

void Alerts::raise_trouble(const Subject& subject, bool recorded) {
  const Task& task = *subject.binding->spec.task;
  if (!task.on_failure) return;
  const StateChange state{*this, subject.slot};
  Alert alert{.recorded = recorded, .notifies = notifies(task)};
  if (alert.notifies) {
    const Instant now = space_.now();
    const Outcome outcome = subject.record.result.outcome;
    const bool recent = state->reported && *state->reported <= now && now - *state->reported < report_interval;
    if (recent && !(state->only_overdue && is_failure(outcome))) {
      alert.kind = AlertKind::repeat;
      alert.notifies = false;
      // An overdue run counts when it fails.
      if (outcome != Outcome::running) ++state->unreported;
    } else {
      state->only_overdue = outcome == Outcome::running && (state->only_overdue || !state->reported);
      state->reported = now;
      alert.unreported = std::exchange(state->unreported, 0);
      std::erase_if(state->owed, [](const Alert& owed) { return owed.kind == AlertKind::recovery; });
    }
  }
  raise(subject, *state, std::move(alert));
}

void Alerts::raise(const Subject& subject, AlertState& state, Alert alert) {
  alert.record = subject.record;
  alert.detail = subject.record.result.detail;
  alert.rule = subject.rule;
  alert.raised = space_.now();
  const auto time = static_cast<std::uint64_t>(alert.raised.time_since_epoch().count());
  alert.id = stable_hash(alert.record.id(), scramble(time) + ++raised_);
  if (state.owed.size() >= most_owed) {
    const auto repeat = std::ranges::find(state.owed, AlertKind::repeat, &Alert::kind);
    state.owed.erase(repeat == state.owed.end() ? state.owed.begin() : repeat);
  }
  // News of a recovery must not overtake that of the failure.
  const bool waits = alert.kind == AlertKind::recovery && std::ranges::any_of(state.owed, is_report);
  if (!waits) attempt(subject.slot, subject.binding, alert);
  state.owed.push_back(std::move(alert));
}

void Alerts::attempt(Slot slot, BindingPtr binding, Alert alert) {
  tracked_.insert(alert.id);
  // `on-success` writes the same record, and one that history has dropped would take the place of a later one.
  const bool shared = alert.kind == AlertKind::recovery && alert.attempts == 0 && binding->spec.task->on_success;
  const bool kept = alert.record.number + kept_runs > space_.jobs[slot].records;
  if (alert.rule >= binding->spec.schedule->size()) alert.rule = 0;
  const auto delivery = std::make_shared<Delivery>(alert.delivery);
  Hooks::Call call{slot, std::move(binding), space_.jobs.link(slot).added, std::exchange(alert.record, {}), alert.rule};
  call.told = {.detail = alert.detail, .kind = alert.kind, .unreported = alert.unreported, .delivery = delivery};
  call.writes_record = alert.recorded && kept && !shared;
  call.on_end = [this, slot, alert, delivery](RunRecord& record, const RunResult& result) mutable {
    alert.failure = result.detail.empty() ? to_string(result.outcome) : result.detail;
    if (result.outcome == Outcome::ok) alert.failure.clear();
    record.result.detail = with_failure(alert.detail, alert.failure);
    alert.record = record;
    alert.notifies = std::exchange(delivery->request_failed, false) ||
                     (alert.kind != AlertKind::repeat && notifies(space_.jobs[slot].task()));
    alert.delivery = *delivery;
    attempted(slot, alert, result);
  };
  hooks_.call(std::move(call));
}

void Alerts::attempted(Slot slot, Alert& alert, const RunResult& result) {
  const bool ok = result.outcome == Outcome::ok;
  const Instant now = space_.now();
  if (const auto run = overdue_alerts_.find({slot, alert.record.number});
      run != overdue_alerts_.end() && alert.record.result.outcome == Outcome::running) {
    run->second = {.detail = alert.failure, .output = result.output, .steps = alert.record.result.steps};
  }
  tracked_.erase(alert.id);
  {
    const StateChange state{*this, slot};
    const auto owed = std::ranges::find(state->owed, alert.id, &Alert::id);
    if (owed == state->owed.end()) return;
    const bool called_off = !ok && !is_failure(result.outcome);
    if (ok || called_off) {
      if (ok && alert.kind != AlertKind::repeat) state->lost.clear();
      state->owed.erase(owed);
    } else if (!alert.delivery.retryable || now - alert.raised >= alert_lifetime) {
      space_.say(Event::Kind::error, fmt::format("the alert of {} is given up: {}", alert.record.id(), alert.failure));
      state->lost = alert.failure;
      state->owed.erase(owed);
    } else {
      const Duration wait = std::min(first_alert_wait * (1 << std::min(alert.attempts++, 16U)), longest_alert_wait);
      retries_.emplace(now + wait, Retry{alert.record.job, alert.id});
      tracked_.insert(alert.id);
      *owed = alert;
    }
  }
  start_owed(slot);
}

void Alerts::start_owed(Slot slot) {
  const Entry& entry = space_.jobs[slot];
  if (!entry.owned() || space_.stopping || !entry.peek().alerts) return;
  bool report_owed = false;
  for (const Alert& alert : entry.activity->alerts->owed) {
    const bool waits = alert.kind == AlertKind::recovery && report_owed;
    if (!waits && !tracked_.contains(alert.id)) attempt(slot, entry.binding, alert);
    report_owed = report_owed || is_report(alert);
  }
}

void Alerts::resume(Slot slot, ast::Box<AlertState> state, bool adopted) {
  Entry& entry = space_.jobs[slot];
  if (adopted) entry.skips_unknown = entry.records > 0;
  if (!state && !entry.activity) return;
  Activity& activity = entry.busy();
  activity.left.reset();
  if (state && adopted && activity.going.empty()) state->overdue.clear();
  if (state) troubled_.emplace(entry.name());
  activity.alerts = state && *state != AlertState{} ? std::move(state) : ast::Box<AlertState>{};
  start_owed(slot);
}

void Alerts::tick() {
  while (!retries_.empty() && retries_.begin()->first <= space_.now()) {
    const Retry retry = std::move(retries_.begin()->second);
    retries_.erase(retries_.begin());
    tracked_.erase(retry.alert);
    if (const auto slot = space_.jobs.find(retry.job)) {
      start_owed(*slot);
    } else {
      troubled_.erase(retry.job);
    }
  }
}

const AlertState* Alerts::state_of(std::string_view job) const {
  const auto slot = space_.jobs.find_owned(job);
  return slot && space_.jobs[*slot].peek().alerts ? &*space_.jobs[*slot].peek().alerts : nullptr;
}

bool Alerts::owe_message() const {
  return std::ranges::any_of(retries_, [this](const auto& retry) {
    const AlertState* state = state_of(retry.second.job);
    return state != nullptr && state->owes_message();
  });
}

std::vector<AlertStatus> Alerts::troubles() const {
  std::vector<AlertStatus> all;
  for (const std::string& job : troubled_) {
    if (const AlertState* state = state_of(job)) all.push_back({job, state->failure(), state->overdue});
  }
  return all;
}

}  // namespace sched::runtime
