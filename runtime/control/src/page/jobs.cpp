// The scheduler as a whole, and its jobs.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "fields.hpp"
#include "handlers.hpp"
#include "one_off.hpp"
#include "sched/explain/explain.hpp"
#include "sched/text/names.hpp"

namespace sched::control::page {
namespace {

/// A job can be in several of these at once: paused with a run going, say, and failing too.
std::vector<std::string_view> states_of(const runtime::JobStatus& job, const runtime::JobSummary& summary) {
  std::vector<std::string_view> all{to_string(job.state)};
  if (job.paused && job.state == runtime::JobState::running) all.emplace_back("paused");
  if (job.waiting > 0) all.emplace_back("waiting");
  if (summary.last_run && is_failure(*summary.last_run)) all.emplace_back("failing");
  return all;
}

/// How many jobs are in each state.
using StateCounts = std::map<std::string_view, std::size_t>;

JsonLine counts_json(const StateCounts& counts) {
  JsonLine json;
  for (const auto& [state, count] : counts) json.number(state, count);
  return json;
}

/// Whatever keeps jobs from running or alerts from arriving, other than the store and a stop.
std::vector<std::string> warnings_of(const Survey& survey) {
  constexpr std::size_t most_warnings = 3;
  std::vector<std::string> warnings;
  for (const runtime::NodeStatus& node : survey.nodes) {
    if (node.silent)
      warnings.push_back(fmt::format("The node {} does not answer; its jobs wait until its lease ends", node.name));
  }
  if (const auto& stranded = survey.unusable; !stranded.empty()) {
    const std::string others = stranded.size() == 1 ? "" : fmt::format(" and {} more", stranded.size() - 1);
    warnings.push_back(fmt::format("No scheduler that is up can run '{}'{}", stranded.front(), others));
  }
  for (const auto& [job, failure, overdue] : survey.alerts) {
    if (warnings.size() >= most_warnings) break;
    if (!failure.empty()) warnings.push_back(fmt::format("The alert of '{}' fails: {}", job, failure));
    if (!overdue.empty()) warnings.push_back(fmt::format("A run of '{}' is overdue", job));
  }
  return warnings;
}

}  // namespace

void answer_pulse(SchedulerView& view, const Request& request, Reply& reply) {
  const Survey survey = view.survey();
  std::size_t jobs = survey.nodes.empty() ? survey.jobs : 0;
  for (const runtime::NodeStatus& node : survey.nodes) jobs += node.jobs;
  const Zone& zone = request.context().zone;
  const auto& refusal = request.context().refused_reload;
  JsonLine json;
  json.text("now", zone.iso(view.now())).text("zone", zone.name()).number("revision", survey.revision);
  json.number("jobs", jobs).number("running", survey.running).number("nodes", survey.nodes.size());
  json.boolean("stopping", survey.stopping).text_or_null("failure", survey.store_failure);
  json.text_or_null("refused_reload", refusal ? std::optional{log_line(*refusal)} : std::nullopt);
  reply.item(json.texts("warnings", warnings_of(survey)));
}

void answer_jobs(SchedulerView& view, const Request& request, Reply& reply) {
  const std::string filter = search_text(request.optional_text("filter").value_or(""));
  const auto state = request.optional_text("state");
  const auto jobs = view.jobs();
  const Summaries summaries{view.reader().summaries()};

  StateCounts of_all;
  StateCounts of_named;
  std::optional<Instant> first_resume;
  std::vector<const runtime::JobStatus*> matching;
  for (const runtime::JobStatus& job : jobs) {
    if (job.one_off && job.state == runtime::JobState::finished) continue;  // It is among its day's runs by now.
    const auto states = states_of(job, summaries[job.name]);
    for (const std::string_view each : states) ++of_all[each];
    ++of_all["all"];
    if (job.paused_until) first_resume = std::min(first_resume.value_or(Instant::max()), *job.paused_until);
    if (!filter.empty() && search_text(job.name).find(filter) == std::string::npos) continue;
    for (const std::string_view each : states) ++of_named[each];
    if (!state || std::ranges::find(states, *state) != states.end()) matching.push_back(&job);
  }

  const Slice slice{request, matching.size()};
  std::ranges::partial_sort(matching, matching.begin() + static_cast<std::ptrdiff_t>(slice.end), NameOrder{},
                            &runtime::JobStatus::name);
  const Zone& zone = request.context().zone;
  JsonLine json = slice.json().objects("rows", slice.of(matching), [&](const runtime::JobStatus* job) -> JsonLine {
    JsonLine row = job_json(*job, zone, summaries[job->name].last);
    row.text_or_null("last_run", word_of(summaries[job->name].last_run));
    if (const auto target = one_off_target(view, *job)) target->add_to(row);
    return row.text("meaning", job->timeline ? describe(*job->timeline) : "Its zone is not known on this machine");
  });
  json.object("states", counts_json(of_named)).object("totals", counts_json(of_all));
  reply.item(json.text_or_null("first_resume", iso_of(first_resume, zone)));
}

}  // namespace sched::control::page
