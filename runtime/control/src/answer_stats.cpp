// The request that sums up each job's runs.
#include <algorithm>
#include <ranges>
#include <vector>

#include "handlers.hpp"

namespace sched::control {
namespace {

using RunTime = Timestamp::duration;

/// A trend has so many points at most.
constexpr std::size_t trend_points = 12;

using Runs = std::span<const runtime::RunRecord>;

/// `json` with runs, failures and median.
JsonLine figures_json(JsonLine json, Runs runs) {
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

JsonLine stats_json(const std::string& job, std::vector<runtime::RunRecord> runs, const Zone& zone) {
  std::erase_if(runs, [](const runtime::RunRecord& run) {
    return !run.started || run.result.outcome == runtime::Outcome::running;
  });
  const auto worst = std::ranges::max_element(runs.rbegin(), runs.rend(), {}, &runtime::RunRecord::duration);
  const auto longest = runs.empty() ? std::nullopt : worst->duration();
  JsonLine json = figures_json(JsonLine{}.text("job", job), runs).seconds("worst", longest);
  json.text_or_null("worst_run", longest ? std::optional{worst->id()} : std::nullopt);
  json.text_or_null("since", runs.empty() ? std::nullopt : stamp(runs.front().started, zone));
  // The runs in order, in groups of as equal a size as can be.
  const std::size_t points = std::min(trend_points, runs.size());
  return json.objects("trend", std::views::iota(std::size_t{0}, points), [&](std::size_t point) {
    return figures_json({}, Runs{runs}.first((point + 1) * runs.size() / points).subspan(point * runs.size() / points));
  });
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
