// The requests of docs/api.md, and the parts of their replies that other requests may reuse.
#pragma once

#include "request.hpp"

namespace sched::control {

Handler answer_list, answer_status, answer_history, answer_days, answer_logs, answer_why;
Handler answer_remove, answer_pause, answer_resume, answer_trigger;
/// It introduces a command: not for the page.
Handler answer_add;
/// For previews. An item a job: job, rules, zone, start, handled (milliseconds since 1970), used, paused. With `edits`,
/// only those jobs, as they would stand with the `rules`, `zone` and `sets` given for each.
Handler answer_standings;

/// Submits a command and gives its `receipt` item. Anything but `done` ends as a Rejection or a failure.
void carry_out(SchedulerView& view, runtime::Command command, const Request& request, Reply& reply);

[[nodiscard]] std::string_view to_string(runtime::JobState state);
/// The date that the zone's clocks show.
[[nodiscard]] std::chrono::sys_days day_at(Instant at, const Zone& zone);
/// The first instant of a day, as the zone's clocks cut it.
[[nodiscard]] Instant day_begin(std::chrono::year_month_day day, const Zone& zone);
/// The item `job`.
[[nodiscard]] JsonLine job_json(const runtime::JobStatus& job, const Zone& zone, std::optional<runtime::Outcome> last);
/// The item `record`, less its steps and output.
[[nodiscard]] JsonLine run_json(const runtime::RunRecord& run, const Zone& zone);

}  // namespace sched::control
