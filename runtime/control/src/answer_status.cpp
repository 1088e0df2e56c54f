// The requests about the scheduler as a whole.
#include <unistd.h>

#include <algorithm>

#include "handlers.hpp"

namespace sched::control {
namespace {

JsonLine refusal_json(const Report& cause) {
  const auto line = cause.line > 0 ? std::optional<std::int64_t>{cause.line} : std::nullopt;
  return JsonLine{}.text("file", cause.file).number_or_null("line", line).text("message", cause.message);
}

JsonLine pool_json(const runtime::PoolLoad& load) {
  JsonLine json = JsonLine{}.text("pool", load.pool.name).number("size", load.pool.size);
  return json.number("taken", load.taken).number("waiting", load.waiting);
}

std::vector<JsonLine> failed_jobs(SchedulerView& view) {
  NameMap<runtime::Outcome> failures;
  for (runtime::JobSummary& summary : view.reader().summaries()) {
    if (summary.last_run && is_failure(*summary.last_run)) failures.emplace(std::move(summary.job), *summary.last_run);
  }
  std::vector<JsonLine> failed;
  if (failures.empty()) return failed;
  NameMap<runtime::Outcome> planned;
  for (const runtime::JobStatus& job : view.jobs()) {
    if (const auto failure = failures.find(job.name); failure != failures.end())
      planned.emplace(job.name, failure->second);
  }
  for (const auto& [job, outcome] : planned) failed.emplace_back().text("job", job).text("outcome", to_string(outcome));
  return failed;
}

/// For a scheduler that is down, or a cluster.
void count_from_store(runtime::StoreReader& reader, Survey& survey) {
  const std::vector<runtime::JobRow> rows = reader.jobs();
  survey.jobs = rows.size();
  survey.alerts.clear();
  survey.held.clear();
  for (const runtime::JobRow& row : rows) {
    const std::string& job = row.definition.name;
    if (const auto& state = row.progress.alerts) survey.alerts.push_back({job, state->failure(), state->overdue});
    const auto is_held = [](const runtime::QueuedRun& run) { return !run.upstreams.awaited.empty(); };
    const auto run = std::ranges::find_if(row.progress.queued, is_held);
    if (run != row.progress.queued.end() && survey.held.size() < runtime::most_held_in_health) {
      survey.held.push_back({job, run->due, run->upstreams.awaited});
    }
  }
  if (survey.nodes.empty()) return;
  survey.running = static_cast<std::size_t>(std::ranges::count_if(reader.summaries(), &runtime::JobSummary::running));
}

}  // namespace

void answer_status(SchedulerView& view, const Request& request, Reply& reply) {
  const bool with_failures = request.flag("jobs");
  std::vector<runtime::PoolLoad> pools;
  std::vector<JsonLine> failed;
  const Survey survey = view.survey([&](Survey& so_far) {
    if (!view.sole()) count_from_store(view.reader(), so_far);
    pools = view.sole() ? view.loop()->pools() : view.reader().pools();
    if (with_failures) failed = failed_jobs(view);
  });
  const bool live = view.loop() != nullptr;
  const bool up = live || !survey.nodes.empty();
  std::vector<JsonLine> alerts;
  std::vector<JsonLine> overdue;
  for (const auto& [job, failure, runs] : survey.alerts) {
    if (!failure.empty()) alerts.emplace_back().text("job", job).text("failure", failure);
    if (!with_failures || !up) continue;
    for (const std::uint64_t number : runs) {
      overdue.emplace_back().text("job", job).text("run", runtime::RunRecord{.job = job, .number = number}.id());
    }
  }

  const Zone& zone = request.context().zone;
  const std::optional<Report>& refusal = request.context().refused_reload;
  JsonLine json;
  json.boolean("up", up).number_or_null("pid", live ? std::optional<std::int64_t>{getpid()} : std::nullopt);
  json.text_or_null("since", live ? iso_of(survey.since, zone) : std::nullopt);
  json.raw("refused_reload", refusal ? refusal_json(*refusal).object() : "null");
  json.texts("plans", view.identity().plans).text("state", view.identity().state);
  json.text_or_null("store_failure", survey.store_failure).number("jobs", survey.jobs);
  json.number("running", survey.running).objects("alerts", alerts).texts("stranded", survey.unusable);
  json.objects("nodes", survey.nodes, [&zone](const runtime::NodeStatus& node) {
    return JsonLine{}.text("node", node.name).text("since", zone.iso(node.since)).number("jobs", node.jobs);
  });
  json.objects("held", survey.held, [&zone](const runtime::HeldRun& run) {
    return JsonLine{}.text("job", run.job).text("due", zone.iso(run.due)).texts("awaited", run.awaited);
  });
  json.objects("pools", pools, pool_json);
  if (with_failures) json.objects("overdue", overdue).objects("failed", failed);
  reply.item(json);
  const bool jobs_well = survey.unusable.empty() && alerts.empty() && overdue.empty() && failed.empty();
  if (!up || refusal || survey.store_failure || !jobs_well) reply.fail();
}

void answer_page(SchedulerView& view, const Request& /*request*/, Reply& reply) {
  const auto [steer, read] = view.page();
  if (steer.empty()) {
    throw Rejection{
        view.loop() == nullptr ? "the scheduler is not running on this machine" : "the scheduler serves no page",
        "start it with 'sched run PLAN --web PORT'", Status::failed};
  }
  JsonLine json = JsonLine{}.text("address", steer);
  reply.item(json.text_or_null("read_address", read.empty() ? std::nullopt : std::optional{read}));
}

}  // namespace sched::control
