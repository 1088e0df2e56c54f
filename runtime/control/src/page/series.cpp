#include "series.hpp"

#include <algorithm>

#include "fields.hpp"
#include "one_off.hpp"
#include "sched/evaluator/calendar.hpp"

namespace sched::control::page {

Occurrences Series::from(Instant begin) const { return runs_from(*timeline, after, begin, used); }

std::uint64_t Series::count(Instant begin, Instant end) const {
  const Instant before = std::max(after, begin - Duration{1});
  return count_runs(*timeline, before, end - Duration{1}, usage_at(*timeline, after, before, used));
}

JsonLine Series::row(const Zone& zone, Instant due, std::uint64_t count) const {
  JsonLine json = runs_row(job, zone, due, count);
  if (!one_off.empty()) json.text("one_off", one_off);
  return json;
}

std::optional<std::string> requested_job(SchedulerView& desk, const Request& request) {
  const auto name = request.optional_text("job");
  return name ? std::optional{desk.job(*name).name} : std::nullopt;
}

std::vector<Series> requested_series(SchedulerView& desk, const Request& request) {
  const Instant now = desk.now();
  std::vector<Series> all;
  if (auto phrase = request.optional_text("phrase")) {
    plan::Plan plan = load_phrase(desk, *std::move(phrase), now);
    if (has_errors(plan.reports)) throw Rejection{std::move(plan.reports)};
    for (const Job& job : plan.jobs) all.push_back({{}, {}, std::make_shared<Timeline>(job.timeline(now)), now, {}});
    return all;
  }

  const auto wanted = requested_job(desk, request);
  for (runtime::JobStatus& job : desk.jobs()) {
    if (!job.timeline || !job.next || job.paused) continue;
    const auto target = one_off_target(desk, job);
    if (wanted && !same_name(job.name, *wanted) && !(target && same_name(*target, *wanted))) continue;
    all.push_back({target.value_or(job.name), target ? job.name : "", std::move(job.timeline),
                   std::max(now, job.last_due), std::move(job.used)});
  }
  std::ranges::sort(all, {}, &Series::timeline);
  return all;
}

}  // namespace sched::control::page
