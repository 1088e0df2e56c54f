// The requests about jobs as they are now.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "handlers.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"
#include "sched/job/edit.hpp"

namespace sched::control {
namespace {

std::vector<const runtime::JobStatus*> by_name(const std::vector<runtime::JobStatus>& jobs) {
  std::vector<const runtime::JobStatus*> sorted;
  sorted.reserve(jobs.size());
  for (const runtime::JobStatus& job : jobs) sorted.push_back(&job);
  std::ranges::sort(sorted, [](const auto* a, const auto* b) {
    return NameOrder{}(a->name, b->name) || (a < b && same_name(a->name, b->name));
  });
  return sorted;
}

std::vector<runtime::JobStatus> jobs_to_list(SchedulerView& view, const Request& request, Reply& reply) {
  const auto name = request.optional_text("job");
  const auto prefix = request.optional_text("prefix");
  const auto after = request.optional_text("after");
  const auto limit = request.number("limit", 1, limits::jobs_at_once);
  if (!prefix && !after && !limit) return name ? std::vector{view.job(*name)} : view.jobs();
  if (name) throw Rejection{"'job' takes no 'prefix', 'after' or 'limit'"};
  runtime::NameRange range{prefix.value_or(""), after};
  if (limit) range.most = static_cast<std::size_t>(*limit) + 1;
  std::vector<runtime::JobStatus> jobs = view.jobs(range);
  if (jobs.size() == range.most) {
    jobs.pop_back();
    reply.more_after(jobs.back().name);
  }
  return jobs;
}

/// A live scheduler's jobs can be listed while its store fails.
Summaries summaries_if_any(SchedulerView& view, const std::vector<runtime::JobStatus>& jobs, Reply& reply) {
  std::vector<std::string> names;
  for (const runtime::JobStatus& job : jobs) {
    if (job.has_history) names.push_back(job.name);
  }
  try {
    return names.empty() ? Summaries{} : Summaries{view.reader().summaries_of(names)};
  } catch (const runtime::StoreError& error) {
    const std::string message = fmt::format("the last outcomes are unknown: {}", error.what());
    reply.warn({{.severity = Severity::warning, .file = "sched", .message = message}});
    return Summaries{};
  }
}

/// A preview counts `D after each run` and `D after startup` from the start, so for those it is put where their wait
/// began, or else where the next one begins.
JobProgress position_of(const runtime::JobStatus& job, Instant now) {
  const Schedule& schedule = *job.timeline->schedule();
  Instant start = job.timeline->start();
  if (schedule.has_fixed_due_times()) return {start, job.last_due, job.used};
  const auto is_fixed = [&](std::size_t rule) { return schedule.rule(rule).has_fixed_due_times(); };
  if (std::ranges::none_of(std::views::iota(std::size_t{0}, schedule.size()), is_fixed)) {
    const Duration first_wait = schedule.startup_delay().value_or(Duration{});
    auto next = job.timeline->next_after(std::max(job.last_due, now), job.used);
    if (next) next = job.timeline->without_jitter().latest(start, next->at, 1, job.used).at(0);
    const ResolvedRule rule = schedule.rule(next ? next->rule : 0);
    start = next ? next->at - rule.delay() - (rule.cadence() == Cadence::startup ? Duration{} : first_wait)
                 : std::max(now, job.last_due + Duration{1});
  }
  return {start, job.last_due, job.used};
}

JsonLine standing_json(const runtime::JobStatus& job, const Recurrence& recurrence, const JobProgress& position) {
  JsonLine json;
  json.text("job", job.name).text("fingerprint", std::to_string(recurrence.schedule->fingerprint()));
  json.number("jitter", recurrence.jitter.count()).number("start", position.start.time_since_epoch().count());
  json.number("handled", position.last_due.time_since_epoch().count());
  json.raw("used", fmt::format("[{}]", fmt::join(position.used, ","))).boolean("paused", job.paused);
  return json;
}

/// Where a job would stand if the scheduler now loaded it with the schedule in `edit`.
void answer_edit(SchedulerView& view, const Request& request, const JsonValue& edit, Reply& reply) {
  request.check_wanted();
  auto kept = view.find(edit["job"].text);
  if (!kept || !kept->timeline) return;
  const ScheduleText text{edit["rules"].text, edit["zone"].text, edit["sets"].text};
  const Duration jitter{std::clamp<std::int64_t>(edit["jitter"].number, 0, Duration{std::chrono::years{100}}.count())};
  const Recurrence edited{plan::restore(text, request.context().zones), jitter, kept->seed};
  if (!edited.schedule) return;
  JobProgress position = position_of(*kept, view.now());
  Edit{kept->name, kept->recurrence(), edited}.apply(position, view.now());
  look_past_pause(*kept);
  if (kept->paused_until) position.last_due = std::max(position.last_due, kept->last_due);
  reply.item(standing_json(*kept, edited, position));
}

}  // namespace

std::string_view to_string(runtime::JobState state) {
  constexpr std::string_view names[] = {"scheduled", "running", "paused", "finished"};
  return names[static_cast<std::size_t>(state)];
}

JsonLine job_json(const runtime::JobStatus& job, const Zone& zone, std::optional<runtime::Outcome> last) {
  const std::string schedule = job.timeline ? job.timeline->schedule()->canonical() : "(its zone is unknown here)";
  JsonLine json;
  json.text("job", job.name)
      .text("schedule", job.links ? job.links->head_text(schedule) : schedule)
      .text("state", to_string(job.state));
  const std::optional<Instant> next = job.paused_until ? first_after_pause(job) : job.next;
  json.text_or_null("next", iso_of(next, zone)).text_or_null("last", word_of(last));
  json.text("zone", zone.name()).boolean("paused", job.paused).boolean("added", job.added);
  json.number("waiting", job.waiting);
  if (!job.user.empty()) json.text("user", job.user);
  return json;
}

void answer_list(SchedulerView& view, const Request& request, Reply& reply) {
  const bool details = request.flag("details");
  const std::vector<runtime::JobStatus> jobs = jobs_to_list(view, request, reply);
  const Summaries summaries = summaries_if_any(view, jobs, reply);
  const bool any_ran = std::ranges::any_of(jobs, &runtime::JobStatus::has_history);
  const auto going = any_ran ? going_runs(view) : NameMap<std::vector<runtime::RunRecord>>{};
  const Instant now = view.now();
  for (const runtime::JobStatus* job : by_name(jobs)) {
    const auto runs = going.find(job->name);
    const Zone zone = view.zone_of(*job);
    JsonLine json = job_json(*job, zone, summaries[job->name].last);
    add_activity(json, *job, runs == going.end() ? std::span<const runtime::RunRecord>{} : runs->second, zone, now);
    if (details) add_details(json, *job, request.access());
    reply.item(json);
  }
}

void answer_standings(SchedulerView& view, const Request& request, Reply& reply) {
  if (request.has("edits")) {
    for (const JsonValue& edit : request["edits"].items) answer_edit(view, request, edit, reply);
    return;
  }
  for (runtime::JobStatus& job : view.jobs()) {
    look_past_pause(job);
    if (job.timeline) reply.item(standing_json(job, job.recurrence(), position_of(job, view.now())));
  }
}

}  // namespace sched::control
