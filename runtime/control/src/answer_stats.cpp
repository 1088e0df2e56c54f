// The request that sums up each job's runs.
#include <algorithm>
#include <vector>

#include "handlers.hpp"

namespace sched::control {
namespace {

using RunTime = Timestamp::duration;

/// A trend has so many points at most.
constexpr std::size_t trend_points = 12;

using Runs = std::span<const runtime::RunRecord>;

/// runs, failures, median.
JsonLine& add_figures(JsonLine& json, Runs runs) {
  std::vector<RunTime> times;
  for (const runtime::RunRecord& run : runs) {
    if (const auto time = run.duration()) times.push_back(*time);
  }
  std::ranges::sort(times);
  json.number("runs", runs.size());
  json.number("failures", std::ranges::count_if(runs, [](const auto& run) { return is_failure(run.result.outcome); }));
  if (times.empty()) return json.seconds("median", std::nullopt);
  return json.seconds("median", (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2);
}

/// `runs` are in order, in groups of as equal a size as can be.
std::vector<JsonLine> trend_of(Runs runs) {
  std::vector<JsonLine> points(std::min(trend_points, runs.size()));
  const auto start = [&](std::size_t point) { return point * runs.size() / points.size(); };
  for (std::size_t point = 0; point < points.size(); ++point) {
    add_figures(points[point], runs.first(start(point + 1)).subspan(start(point)));
  }
  return points;
}

JsonLine stats_json(const std::string& job, std::vector<runtime::RunRecord> runs, const Zone& zone) {
  std::erase_if(runs, [](const runtime::RunRecord& run) {
    return !run.started || run.result.outcome == runtime::Outcome::running;
  });
  const runtime::RunRecord* worst = nullptr;
  for (const runtime::RunRecord& run : runs) {
    if (run.duration() && (worst == nullptr || run.duration() >= worst->duration())) worst = &run;
  }
  JsonLine json;
  add_figures(json.text("job", job), runs).seconds("worst", worst != nullptr ? worst->duration() : std::nullopt);
  json.text_or_null("worst_run", worst != nullptr ? std::optional{worst->id()} : std::nullopt);
  json.text_or_null("since", runs.empty() ? std::nullopt : stamp(runs.front().started, zone));
  json.objects("trend", trend_of(runs));
  return json;
}

}  // namespace

void answer_stats(SchedulerView& view, const Request& request, Reply& reply) {
  const bool named = request.has("job");
  const std::vector<runtime::JobStatus> jobs = request.job_or_all();
  const Zone asked = request.zone(named ? view.zone_of(jobs.front()) : request.context().zone);
  const std::optional<Instant> since = since_when(request, asked, view.now());
  const Summaries summaries = named ? Summaries{} : Summaries{view.reader().summaries()};
  for (const runtime::JobStatus& job : jobs) {
    request.check_wanted();
    std::vector<runtime::RunRecord> runs;
    if (named || summaries[job.name].last_run)
      runs = view.reader().history({.job = job.name, .from = since, .most = runtime::kept_runs});
    // Of the records before the latest `kept_runs` only failures are kept, and those would skew the figures.
    const std::uint64_t latest = runs.empty() ? 0 : runs.back().number;
    std::erase_if(runs, [latest](const runtime::RunRecord& run) { return run.number + runtime::kept_runs <= latest; });
    reply.item(stats_json(job.name, std::move(runs), view.zone_of(job)));
  }
}

}  // namespace sched::control
