// One job: what it means and does, what it is doing, and how its runs have gone.
#include <algorithm>
#include <ranges>

#include "fields.hpp"
#include "handlers.hpp"
#include "one_off.hpp"
#include "sched/ast/print.hpp"

namespace sched::control::page {
namespace {

constexpr std::size_t next_runs_shown = 5;
constexpr std::size_t latest_records_shown = 5;
constexpr std::size_t runs_charted = 60;
constexpr std::size_t most_downstreams_shown = 50;

/// Null for a job that is no longer planned.
std::shared_ptr<const Task> task_of(SchedulerView& view, const runtime::JobStatus& job,
                                    const SchedulerContext& context) {
  if (auto task = view.loop() != nullptr ? view.loop()->task(job.name) : nullptr) return task;
  const auto row = job.added ? view.reader().job(job.name) : std::nullopt;
  if (!row || !row->definition.added) return nullptr;
  const plan::Plan plan =
      plan::load_added(row->definition.added.unpack(), preview_settings(context, view.now()), context.definitions);
  return plan.jobs.empty() ? nullptr : plan.jobs.front().spec->task;
}

/// action, options, functions, upstreams: all redacted.
void add_task(JsonLine& json, const Task& task) {
  const auto action = task.action();
  std::vector<std::string> functions;
  for (const auto& [name, function] : functions_called(action->step, *task.scope->functions)) {
    if (function != nullptr) functions.push_back(name + ": " + ast::print_redacted(function->body));
  }
  const std::string options = ast::print_redacted(action->options);
  json.text("action", ast::print_redacted(action->step)).text("options", options.empty() ? "" : options.substr(1));
  json.texts("functions", functions).texts("upstreams", task.links().upstreams);
}

void add_downstreams(JsonLine& json, std::vector<std::string> names) {
  std::ranges::sort(names, NameOrder{});
  json.number("downstream_count", names.size());
  names.resize(std::min(names.size(), most_downstreams_shown));
  json.texts("downstreams", names);
}

/// latest, history, last_failure. Skips push no run out of `history`, and successes no failure out of sight.
void add_history(JsonLine& json, const std::vector<runtime::RunRecord>& records, const Zone& zone) {
  const auto to_json = [&](const runtime::RunRecord& record) { return run_json(record, zone); };
  const auto charted = [](const auto& record) { return record.result.outcome != runtime::Outcome::skipped; };
  const auto latest = std::views::reverse(records);
  const auto failure = std::ranges::find_if(latest, [](const auto& run) { return is_failure(run.result.outcome); });
  json.objects("latest", latest | std::views::take(latest_records_shown), to_json);
  json.objects("history", latest | std::views::filter(charted) | std::views::take(runs_charted), to_json);
  json.raw("last_failure", failure != latest.end() ? to_json(*failure).object() : "null");
}

}  // namespace

void answer_job(SchedulerView& view, const Request& request, Reply& reply) {
  const runtime::JobStatus job = view.evaluable_job(request.text("job"));
  const Zone& zone = request.context().zone;
  const Instant now = view.now();
  Explanation explanation =
      explain(*job.timeline, std::max(now, job.last_due), next_runs_shown, job.used, Exports::left_out);
  if (job.state == runtime::JobState::finished) explanation.next.clear();

  JsonLine json = explanation_json(explanation, *job.timeline->schedule(), zone);
  json.text("job", job.name).text("state", to_string(job.state)).boolean("paused", job.paused);
  json.boolean("planned", is_planned(view, job.name)).number("waiting", job.waiting);
  json.text_or_null("waiting_due", iso_of(job.waiting_due, zone));
  add_activity(json, job, going_runs(view)[job.name], zone, now);
  if (const auto target = one_off_target(view, job)) target->add_to(json);
  if (const auto task = task_of(view, job, request.context())) add_task(json, *task);
  add_downstreams(json, view.loop() != nullptr ? view.loop()->downstreams(job.name) : std::vector<std::string>{});
  add_history(json, view.reader().history({.job = job.name, .most = runtime::kept_runs + runtime::kept_failures}),
              zone);
  reply.item(json);
}

}  // namespace sched::control::page
