#include "coming_runs.hpp"

#include <algorithm>
#include <utility>

#include "fields.hpp"
#include "handlers.hpp"
#include "one_off.hpp"

namespace sched::control::page {

JsonLine ComingRuns::row(std::size_t job, const Zone& zone, Instant due, std::uint64_t count) const {
  JsonLine json = runs_row(labels[job].job, zone, due, count);
  if (!labels[job].one_off.empty()) json.text("one_off", labels[job].one_off);
  if (labels[job].job_left) json.boolean("job_left", true);
  return json;
}

std::optional<std::string> requested_job(SchedulerView& view, const Request& request) {
  const auto name = request.optional_text("job");
  return name ? std::optional{view.job(*name).name} : std::nullopt;
}

ComingRuns requested_runs(SchedulerView& view, const Request& request) {
  const Instant now = view.now();
  if (request.has("phrase")) {
    plan::Plan plan = load_phrase(phrase_of(request), request.context(), now);
    if (has_errors(plan.reports)) throw Rejection{std::move(plan.reports)};
    const std::size_t size = plan.jobs.size();
    return {std::vector<ComingRuns::Label>(size),
            {std::vector(size, JobProgress{now, now}),
             [jobs = std::move(plan.jobs)](std::size_t job, Instant start) { return jobs[job].timeline(start); }}};
  }

  const auto wanted = requested_job(view, request);
  std::vector<runtime::JobStatus> jobs = view.jobs();
  std::vector<runtime::JobStatus> waiting;
  for (runtime::JobStatus& job : jobs) {
    if (job.waiting > 0 && (!wanted || same_name(job.name, *wanted))) waiting.push_back(job);
    look_past_pause(job);
  }
  std::ranges::sort(waiting, {}, &runtime::JobStatus::waiting_due);
  std::erase_if(jobs, [](const runtime::JobStatus& job) { return !job.timeline || !job.next || job.paused; });
  std::ranges::sort(jobs, {}, &runtime::JobStatus::timeline);
  std::vector<ComingRuns::Label> labels;
  std::vector<JobProgress> progress;
  std::vector<std::shared_ptr<const Timeline>> timelines;
  for (runtime::JobStatus& job : jobs) {
    const auto target = one_off_target(view, job);
    if (wanted && !same_name(job.name, *wanted) && !(target && same_name(target->job, *wanted))) continue;
    JobProgress its{job.timeline->start(), std::max(now, job.last_due), std::move(job.used)};
    const bool repeats = !labels.empty() && timelines.back() == job.timeline && progress.back() == its;
    labels.push_back({target ? target->job : job.name, target ? job.name : "", repeats, target && target->left});
    progress.push_back(std::move(its));
    timelines.push_back(std::move(job.timeline));
  }
  return {std::move(labels),
          {std::move(progress), [all = std::move(timelines)](std::size_t job, Instant /*start*/) { return *all[job]; }},
          std::move(waiting)};
}

}  // namespace sched::control::page
