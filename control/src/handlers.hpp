// The requests of docs/api.md, and the parts of their replies that other requests may reuse.
#pragma once

#include "request.hpp"

namespace sched::control {

/// {job?} → an item a job, by name: `job_json`.
Handler answer_list;
/// {edits?} → an item a job: job, rules, zone, start, handled (milliseconds since 1970), used, paused. For previews.
Handler answer_standings;
/// {jobs?} → one item: up, pid, plans, state, since, jobs, running, store_failure, nodes, failed.
Handler answer_status;

/// {job?, n?, from?, until?} → an item a record, oldest first: `run_json`.
Handler answer_history;
/// {job: NAME or NAME:NUMBER, n?, exact?, zone?} → the same for runs that started, with output and steps.
Handler answer_logs;
/// {job, moment, zone?} → one item: job, due, verdict, text, run, previous, next.
Handler answer_why;

/// {text, folder, zone?, params?, replace?}. It introduces a command: not for the page.
Handler answer_add;
/// {job}, and for `trigger` {wait?}. Each answers as `carry_out` does.
Handler answer_remove, answer_pause, answer_resume, answer_trigger;

/// Submits an order and gives one item: job, next, run, outcome. Anything but `done` ends as a Rejection or a failure.
void carry_out(Desk& desk, runtime::Order order, const Request& request, Reply& reply);

[[nodiscard]] std::string_view to_string(runtime::JobState state);
/// job, schedule, state, next, last, zone, paused, added.
[[nodiscard]] JsonLine job_json(const runtime::JobStatus& job, std::string_view schedule, const Zone& zone,
                                std::optional<runtime::Outcome> last);
/// job, run, due, started, ended, outcome, exit, attempt, cause, count, last_due, detail, node.
[[nodiscard]] JsonLine run_json(const runtime::RunRecord& run, const Zone& zone);

}  // namespace sched::control
