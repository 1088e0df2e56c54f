// The part of ActiveRuns that runs what Alerts has readied, and tells it what came of that.
#include "loop/active_runs.hpp"

namespace sched::runtime {

void ActiveRuns::start_alerts() {
  for (Alerts::Attempt& attempt : alerts_.take_ready()) {
    ActiveRun hook{.slot = attempt.slot, .binding = std::move(attempt.binding), .rules = {attempt.alert.rule}};
    hook.is_hook = true;
    hook.writes_record = attempt.writes_record;
    hook.record = std::exchange(attempt.alert.record, {});
    hook.delivery = std::make_shared<Delivery>(std::exchange(attempt.alert.delivery, {}));
    hook.alert = std::move(attempt.alert);
    wake(enter(std::move(hook)));
  }
}

void ActiveRuns::alert_ended(ActiveRun& hook, const RunResult& result) {
  Alert& alert = *hook.alert;
  alert.record = std::move(hook.record);
  alert.delivery = *hook.delivery;
  alerts_.attempted(hook.slot, alert, result);
  hook.record = std::move(alert.record);
  start_alerts();
  if (hook.record.result.outcome != Outcome::running) return;
  for (const Ticket ticket : space_.jobs[hook.slot].busy().going) {
    ActiveRun& run = runs_.at(ticket);
    if (run.record.number != hook.record.number) continue;
    run.overdue_alert = RunResult{.detail = result.outcome == Outcome::ok ? "" : "its alert failed: " + result.detail,
                                  .output = result.output,
                                  .steps = hook.record.result.steps};
  }
}

void ActiveRuns::overdue(Ticket ticket, RunResult so_far) {
  const ActiveRun& run = runs_.at(ticket);
  RunRecord record = run.record;
  record.result = std::move(so_far);
  alerts_.overdue({run.slot, run.binding, record, run.rules.front()});
  start_alerts();
}

void ActiveRuns::resume_alerts(Slot slot, ast::Box<AlertState> state, bool adopted) {
  alerts_.resume(slot, std::move(state), adopted);
  start_alerts();
}

void ActiveRuns::retry_alerts() {
  alerts_.tick();
  start_alerts();
}

}  // namespace sched::runtime
