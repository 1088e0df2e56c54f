// The requests about jobs and the scheduler as they are now.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>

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
std::vector<runtime::JobSummary> summaries_if_any(SchedulerView& view, const std::vector<runtime::JobStatus>& jobs,
                                                  Reply& reply) {
  std::vector<std::string> names;
  for (const runtime::JobStatus& job : jobs) {
    if (job.has_history) names.push_back(job.name);
  }
  try {
    return names.empty() ? std::vector<runtime::JobSummary>{} : view.reader().summaries_of(names);
  } catch (const runtime::StoreError& error) {
    const std::string message = fmt::format("the last outcomes are unknown: {}", error.what());
    reply.warn({{.severity = Severity::warning, .file = "sched", .message = message}});
    return {};
  }
}

/// A preview counts `D after each run` and `D after startup` from the start, so for those it is put where their wait
/// began, or else at `now`.
JobProgress position_of(const runtime::JobStatus& job, Instant now) {
  const Schedule& schedule = *job.timeline->schedule();
  Instant start = job.timeline->start();
  if (schedule.has_fixed_due_times()) return {start, job.last_due, job.used};
  const auto is_fixed = [&](std::size_t rule) { return schedule.rule(rule).has_fixed_due_times(); };
  if (std::ranges::none_of(std::views::iota(std::size_t{0}, schedule.size()), is_fixed)) {
    const Duration first_wait = schedule.startup_delay().value_or(Duration{});
    const auto next = job.timeline->next_after(std::max(job.last_due, now), job.used);
    const ResolvedRule rule = schedule.rule(next ? next->rule : 0);
    start = next ? next->at - rule.delay() - (rule.cadence() == Cadence::startup ? Duration{} : first_wait) : now;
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
void answer_edit(SchedulerView& view, const JsonValue& edit, Reply& reply) {
  auto kept = view.find(edit["job"].text);
  if (!kept || !kept->timeline) return;
  const ScheduleText text{edit["rules"].text, edit["zone"].text, edit["sets"].text};
  const Duration jitter{std::clamp<std::int64_t>(edit["jitter"].number, 0, Duration{std::chrono::years{100}}.count())};
  const Recurrence edited{plan::restore(text, view.surroundings().zones), jitter};
  if (!edited.schedule) return;
  JobProgress position = position_of(*kept, view.now());
  Edit{kept->name, {kept->timeline->schedule(), kept->jitter}, edited}.apply(position, view.now());
  look_past_pause(*kept);
  if (kept->paused_until) position.last_due = std::max(position.last_due, kept->last_due);
  reply.item(standing_json(*kept, edited, position));
}

JsonLine refusal_json(const Report& cause) {
  const auto line = cause.line > 0 ? std::optional<std::int64_t>{cause.line} : std::nullopt;
  return JsonLine{}.text("file", cause.file).number_or_null("line", line).text("message", cause.message);
}

/// What `status` learns from the store.
struct Survey {
  std::vector<runtime::HeldRun> held;
  std::size_t jobs = 0;
  std::size_t running = 0;
  std::vector<JsonLine> nodes;
  std::vector<std::string> stranded;
  std::vector<JsonLine> failed;
  std::vector<runtime::AlertStatus> alerts;
  std::vector<runtime::PoolLoad> pools;
};

std::vector<JsonLine> failed_jobs(SchedulerView& view) {
  NameMap<runtime::Outcome> failures;
  for (runtime::JobSummary& summary : view.reader().summaries()) {
    if (summary.last_run && is_failure(*summary.last_run)) failures.emplace(std::move(summary.job), *summary.last_run);
  }
  std::vector<JsonLine> failed;
  if (failures.empty()) return failed;
  const std::vector<runtime::JobStatus> jobs = view.jobs();
  for (const runtime::JobStatus* job : by_name(jobs)) {
    if (const auto failure = failures.find(job->name); failure != failures.end()) {
      failed.emplace_back().text("job", job->name).text("outcome", to_string(failure->second));
    }
  }
  return failed;
}

void survey_store(SchedulerView& view, bool with_failures, Survey& survey) {
  if (view.loop() == nullptr || view.reader().shared()) {
    const std::vector<runtime::JobRow> rows = view.reader().jobs();
    survey.jobs = rows.size();
    survey.alerts.clear();
    survey.held.clear();
    for (const runtime::JobRow& row : rows) {
      if (const auto& state = row.progress.alerts)
        survey.alerts.push_back({row.definition.name, state->failure(), state->overdue});
      const auto is_held = [](const runtime::QueuedRun& run) { return !run.upstreams.awaited.empty(); };
      const auto run = std::ranges::find_if(row.progress.queued, is_held);
      if (run != row.progress.queued.end() && survey.held.size() < runtime::most_held_in_health) {
        survey.held.push_back({row.definition.name, run->due, run->upstreams.awaited});
      }
    }
  }
  const Zone zone = view.surroundings().zone;
  for (const runtime::NodeStatus& node : view.reader().nodes()) {
    JsonLine& json = survey.nodes.emplace_back().text("node", node.name).text("since", zone.iso(node.since));
    json.number("jobs", node.jobs);
  }
  if (!survey.nodes.empty()) {
    survey.running =
        static_cast<std::size_t>(std::ranges::count_if(view.reader().summaries(), &runtime::JobSummary::running));
  }
  survey.pools = view.loop() != nullptr && !view.reader().shared() ? view.loop()->pools() : view.reader().pools();
  survey.stranded = view.reader().stranded_jobs();
  if (with_failures) survey.failed = failed_jobs(view);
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
  json.text_or_null("next", next ? std::optional{zone.iso(*next)} : std::nullopt);
  json.text_or_null("last", last ? std::optional<std::string>{to_string(*last)} : std::nullopt);
  json.text("zone", zone.name()).boolean("paused", job.paused).boolean("added", job.added);
  json.number("waiting", job.waiting);
  if (!job.user.empty()) json.text("user", job.user);
  return json;
}

void answer_list(SchedulerView& view, const Request& request, Reply& reply) {
  const bool details = request.flag("details");
  const std::vector<runtime::JobStatus> jobs = jobs_to_list(view, request, reply);
  std::unordered_map<std::uint64_t, std::optional<runtime::Outcome>> outcomes;
  for (const auto& summary : summaries_if_any(view, jobs, reply))
    outcomes.emplace(hash_name(summary.job), summary.last);
  const bool any_ran = std::ranges::any_of(jobs, &runtime::JobStatus::has_history);
  const auto going = any_ran ? going_runs(view) : NameMap<std::vector<runtime::RunRecord>>{};
  const Instant now = view.now();
  for (const runtime::JobStatus* job : by_name(jobs)) {
    const auto last = outcomes.find(hash_name(job->name));
    const auto runs = going.find(job->name);
    const Zone zone = view.zone_of(*job);
    JsonLine json = job_json(*job, zone, last == outcomes.end() ? std::nullopt : last->second);
    add_activity(json, *job, runs == going.end() ? std::span<const runtime::RunRecord>{} : runs->second, zone, now);
    if (details) add_details(json, *job, request.access());
    reply.item(json);
  }
}

void answer_standings(SchedulerView& view, const Request& request, Reply& reply) {
  if (const JsonValue& edits = request.json()["edits"]; !edits.null()) {
    for (const JsonValue& edit : edits.items) {
      request.check_wanted();
      answer_edit(view, edit, reply);
    }
    return;
  }
  for (runtime::JobStatus& job : view.jobs()) {
    look_past_pause(job);
    if (job.timeline)
      reply.item(standing_json(job, {job.timeline->schedule(), job.jitter}, position_of(job, view.now())));
  }
}

void answer_status(SchedulerView& view, const Request& request, Reply& reply) {
  const bool with_failures = request.flag("jobs");
  const bool live = view.loop() != nullptr;
  runtime::Health health = view.health();
  Survey survey{.held = health.held, .jobs = health.jobs, .running = health.running, .alerts = health.alerts};
  try {
    // A store that is known to be failing may take long to say so again.
    if (!health.store_failure) survey_store(view, with_failures, survey);
  } catch (const runtime::StoreError& error) {
    health.store_failure = error.what();
  }
  const bool up = live || !survey.nodes.empty();

  const std::optional<Report> refusal = view.surroundings().refused_reload;
  if (refusal) reply.fail();

  JsonLine json;
  json.boolean("up", up).number_or_null("pid", live ? std::optional<std::int64_t>{getpid()} : std::nullopt);
  json.text_or_null("since", live ? std::optional{view.surroundings().zone.iso(health.since)} : std::nullopt);
  json.raw("refused_reload", refusal ? refusal_json(*refusal).object() : "null");
  json.texts("plans", view.identity().plans).text("state", view.identity().state);
  json.text_or_null("store_failure", health.store_failure);
  json.number("jobs", survey.jobs).number("running", survey.running);
  survey.stranded.insert(survey.stranded.end(), health.unusable.begin(), health.unusable.end());
  std::vector<JsonLine> alerts;
  std::vector<JsonLine> overdue;
  for (const auto& [job, failure, runs] : survey.alerts) {
    if (!failure.empty()) alerts.emplace_back().text("job", job).text("failure", failure);
    for (const std::uint64_t number : runs) {
      if (!with_failures || !up) break;
      overdue.emplace_back().text("job", job).text("run", runtime::RunRecord{.job = job, .number = number}.id());
    }
  }
  json.objects("alerts", alerts).texts("stranded", survey.stranded).objects("nodes", survey.nodes);
  json.objects("held", survey.held, [zone = view.surroundings().zone](const runtime::HeldRun& run) {
    JsonLine held;
    held.text("job", run.job).text("due", zone.iso(run.due)).texts("awaited", run.awaited);
    return held;
  });
  json.objects("pools", survey.pools, [](const runtime::PoolLoad& load) {
    JsonLine pool;
    pool.text("pool", load.pool.name).number("size", load.pool.size);
    pool.number("taken", load.taken).number("waiting", load.waiting);
    return pool;
  });
  if (with_failures) json.objects("overdue", overdue).objects("failed", survey.failed);
  reply.item(json);
  if (!survey.stranded.empty() || !alerts.empty() || !overdue.empty()) reply.fail();
  if (!up || health.store_failure || !survey.failed.empty()) reply.fail();
}

}  // namespace sched::control
