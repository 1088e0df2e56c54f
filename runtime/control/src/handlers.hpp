// The requests of docs/api.md, and the parts of their replies that other requests may reuse.
#pragma once

#include "request.hpp"

namespace sched::control {

Handler answer_list, answer_status, answer_history, answer_days, answer_logs, answer_why, answer_stats;
Handler answer_remove, answer_pause, answer_resume, answer_trigger, answer_rerun, answer_stop;
Handler answer_backfill, answer_backfills, answer_add, answer_explain, answer_follow, answer_page;
/// For previews. An item a job: job, fingerprint, jitter, start, handled (milliseconds since 1970), used, paused. With
/// `edits`, only those jobs, as they would stand with the `rules`, `zone`, `sets` and `jitter` given for each.
Handler answer_standings;

namespace page {
/// Those that only the page needs. Their times are in the scheduler's zone.
Handler answer_month, answer_coming, answer_past, answer_timeline, answer_repeats;
Handler answer_pulse, answer_jobs, answer_job, answer_one_off, answer_cancel_one_off;

/// In Prometheus's text format.
[[nodiscard]] std::string metrics(SchedulerView& view);
}  // namespace page

/// Of all that a token may ask, as JSON.
[[nodiscard]] std::string openapi_description();

/// Submits a command and gives its `receipt` item. Anything but `done` ends as a Rejection or a failure.
void carry_out(SchedulerView& view, runtime::Command command, const Request& request, Reply& reply);

/// The item `receipt`.
[[nodiscard]] JsonLine receipt_json(const runtime::CommandResult& result, const Request& request);
/// A member `params`. With `check_names`, each name must be able to name a variable.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> params_from(const JsonValue& json, bool check_names);
/// Adds `typed`, `call`, `action` and `params` to the item `job`, if it was added and the caller may see them.
void add_details(JsonLine& json, const runtime::JobStatus& job, Access access);

[[nodiscard]] std::string_view to_string(runtime::JobState state);
[[nodiscard]] std::optional<std::string_view> word_of(std::optional<runtime::Outcome> outcome);
/// The date that the zone's clocks show.
[[nodiscard]] std::chrono::sys_days day_at(Instant at, const Zone& zone);
/// The first instant of a day, as the zone's clocks cut it.
[[nodiscard]] Instant day_begin(std::chrono::year_month_day day, const Zone& zone);
/// The item `job`.
[[nodiscard]] JsonLine job_json(const runtime::JobStatus& job, const Zone& zone, std::optional<runtime::Outcome> last);
/// The item `record`, less its steps and output.
[[nodiscard]] JsonLine run_json(const runtime::RunRecord& run, const Zone& zone);
/// The item `backfill`.
[[nodiscard]] JsonLine backfill_json(const std::string& job, const runtime::Backfill& backfill, const Zone& zone,
                                     bool dry_run = false);
/// A due time, in the zone.
[[nodiscard]] std::optional<std::string> iso_of(std::optional<Instant> at, const Zone& zone);
/// A measured time, in the zone.
[[nodiscard]] std::optional<std::string> stamp(std::optional<Timestamp> at, const Zone& zone);

/// `backup:12` is a run, unless a job has that very name, as a script may.
[[nodiscard]] runtime::HistoryQuery job_or_run(SchedulerView& view, const std::string& name);
/// One record, as the store has it. A Rejection says why there is none.
[[nodiscard]] runtime::RunRecord stored_run(SchedulerView& view, const std::string& job, std::uint64_t number,
                                            bool details);
/// The request's `since`: a duration before now, or a moment.
[[nodiscard]] std::optional<Instant> since_when(const Request& request, const Zone& zone, Instant now);

/// The runs that are going on any node, by job, oldest first. They have their steps, and may lack their output.
[[nodiscard]] NameMap<std::vector<runtime::RunRecord>> going_runs(SchedulerView& view);
/// Adds to the item `job` what it is doing and waiting for.
void add_activity(JsonLine& json, const runtime::JobStatus& job, std::span<const runtime::RunRecord> going,
                  const Zone& zone, Instant now);
/// Of a job whose pause ends by itself.
[[nodiscard]] std::optional<Instant> first_after_pause(const runtime::JobStatus& job);
/// Moves a job whose pause ends by itself to that end, so that it shows the runs that are to come.
void look_past_pause(runtime::JobStatus& job);

}  // namespace sched::control
