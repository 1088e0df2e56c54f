// The request that sums up each job's runs.
#include <algorithm>
#include <vector>

#include "handlers.hpp"

namespace sched::control {
namespace {

using RunTime = Timestamp::duration;

/// A trend has so many points at most.
constexpr std::size_t trend_points = 12;

std::optional<RunTime> median_of(std::vector<RunTime> times) {
  if (times.empty()) return std::nullopt;
  std::ranges::sort(times);
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

/// `runs` are in order, in groups of as equal a size as can be.
std::vector<JsonLine> trend_of(const std::vector<runtime::RunRecord>& runs) {
  std::vector<JsonLine> points(std::min(trend_points, runs.size()));
  for (std::size_t point = 0, next = 0; point < points.size(); ++point) {
    std::vector<RunTime> times;
    std::size_t failures = 0;
    const std::size_t first = next;
    for (; next < (point + 1) * runs.size() / points.size(); ++next) {
      if (const auto time = runs[next].duration()) times.push_back(*time);
      failures += is_failure(runs[next].result.outcome) ? 1 : 0;
    }
    points[point]
        .number("runs", next - first)
        .number("failures", failures)
        .seconds("median", median_of(std::move(times)));
  }
  return points;
}

JsonLine stats_json(const std::string& job, std::vector<runtime::RunRecord> runs, const Zone& zone) {
  std::erase_if(runs, [](const runtime::RunRecord& run) {
    return !run.started || run.result.outcome == runtime::Outcome::running;
  });
  std::vector<RunTime> times;
  const runtime::RunRecord* worst = nullptr;
  for (const runtime::RunRecord& run : runs) {
    const auto time = run.duration();
    if (!time) continue;
    times.push_back(*time);
    if (worst == nullptr || time >= worst->duration()) worst = &run;
  }
  JsonLine json;
  json.text("job", job).number("runs", runs.size());
  json.number("failures", std::ranges::count_if(runs, [](const auto& run) { return is_failure(run.result.outcome); }));
  json.seconds("median", median_of(std::move(times)))
      .seconds("worst", worst != nullptr ? worst->duration() : std::nullopt);
  json.text_or_null("worst_run", worst != nullptr ? std::optional{worst->id()} : std::nullopt);
  json.text_or_null("since", runs.empty() ? std::nullopt : stamp(runs.front().started, zone));
  json.objects("trend", trend_of(runs));
  return json;
}

}  // namespace

void answer_stats(SchedulerView& view, const Request& request, Reply& reply) {
  const auto name = request.optional_text("job");
  std::vector<runtime::JobStatus> jobs = name ? std::vector{view.job(*name)} : view.jobs();
  std::ranges::sort(jobs, NameOrder{}, &runtime::JobStatus::name);
  const SchedulerContext context = view.surroundings();
  const Zone asked = request.zone(*context.zones, name ? view.zone_of(jobs.front()) : context.zone);
  const std::optional<Instant> since = since_when(request, asked, view.now());
  NameMap<bool> has_run;
  if (!name) {
    for (runtime::JobSummary& summary : view.reader().summaries())
      has_run[std::move(summary.job)] = summary.last_run.has_value();
  }
  for (const runtime::JobStatus& job : jobs) {
    request.check_wanted();
    std::vector<runtime::RunRecord> runs;
    if (name || has_run[job.name])
      runs = view.reader().history({.job = job.name, .from = since, .most = runtime::kept_runs});
    // Of the records before the latest `kept_runs` only failures are kept, and those would skew the figures.
    const std::uint64_t latest = runs.empty() ? 0 : runs.back().number;
    std::erase_if(runs, [latest](const runtime::RunRecord& run) { return run.number + runtime::kept_runs <= latest; });
    reply.item(stats_json(job.name, std::move(runs), view.zone_of(job)));
  }
}

}  // namespace sched::control
