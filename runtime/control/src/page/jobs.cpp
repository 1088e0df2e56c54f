// The scheduler as a whole, its jobs, and a phrase.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "fields.hpp"
#include "handlers.hpp"
#include "requests.hpp"
#include "sched/ast/print.hpp"
#include "sched/explain/explain.hpp"

namespace sched::control::page {
namespace {

constexpr std::size_t next_runs_shown = 5;
constexpr std::size_t latest_runs_shown = 5;

std::string meaning_of(const runtime::JobStatus& job) {
  return job.timeline ? describe(*job.timeline) : "Its zone is not known on this machine";
}

/// meaning, rules, cron, zone, next, notes.
JsonLine explanation_json(const Explanation& explanation, const Schedule& schedule, const Zone& zone) {
  std::vector<std::string> rules;
  std::vector<std::string> next;
  std::vector<std::string> notes;
  rules.reserve(schedule.size());
  for (std::size_t rule = 0; rule < schedule.size(); ++rule) rules.push_back(schedule.canonical(rule));
  std::ranges::transform(explanation.next, std::back_inserter(next), [&](Occurrence run) { return zone.iso(run.at); });
  std::ranges::transform(explanation.notes, std::back_inserter(notes), &Note::text);
  return JsonLine{}
      .text("meaning", explanation.meaning)
      .texts("rules", rules)
      .text_or_null("cron", explanation.cron)
      .text("zone", explanation.zone)
      .texts("next", next)
      .texts("notes", notes);
}

JsonLine fault_json(const Report& report) {
  return JsonLine{}
      .text("severity", severity_word(report.severity))
      .number("column", std::max<std::size_t>(report.column, 1))
      .number("width", report.width)
      .text("message", report.message)
      .text("hint", report.hint);
}

struct ListedJob {
  const runtime::JobStatus* status;
  const runtime::JobSummary* summary;  ///< Null if it has no history.

  [[nodiscard]] bool failing() const {
    return summary != nullptr && summary->last_run && is_failure(*summary->last_run);
  }

  [[nodiscard]] JsonLine json(const Zone& zone) const {
    return job_json(*status, zone, summary != nullptr ? summary->last : std::nullopt)
        .text("meaning", meaning_of(*status));
  }
};

}  // namespace

void answer_pulse(SchedulerView& view, const Request& /*request*/, Reply& reply) {
  const Zone zone = view.surroundings().zone;
  const runtime::Health health = view.health();
  const auto nodes = view.reader().nodes();
  std::size_t jobs = nodes.empty() ? health.jobs : 0;
  for (const runtime::NodeStatus& node : nodes) jobs += node.jobs;
  reply.item(JsonLine{}
                 .text("now", zone.iso(view.now()))
                 .text("zone", zone.name())
                 .number("revision", health.revision)
                 .number("jobs", jobs)
                 .number("running", health.running)
                 .number("nodes", std::ssize(nodes))
                 .text_or_null("failure", health.store_failure));
}

void answer_jobs(SchedulerView& view, const Request& request, Reply& reply) {
  const std::string filter = lower_case(request.optional_text("filter").value_or(""));
  const auto state = request.optional_text("state");
  const auto jobs = view.jobs();
  const auto summaries = view.reader().summaries();
  std::unordered_map<std::string, const runtime::JobSummary*> summary_of;
  for (const runtime::JobSummary& summary : summaries) summary_of.emplace(lower_case(summary.job), &summary);

  std::map<std::string_view, std::int64_t> counts;
  std::vector<ListedJob> matching;
  for (const runtime::JobStatus& job : jobs) {
    const std::string name = lower_case(job.name);
    if (name.find(filter) == std::string::npos) continue;
    const auto summary = summary_of.find(name);
    const ListedJob listed{&job, summary == summary_of.end() ? nullptr : summary->second};
    ++counts[to_string(job.state)];
    if (listed.failing()) ++counts["failing"];
    if (!state || *state == to_string(job.state) || (*state == "failing" && listed.failing()))
      matching.push_back(listed);
  }

  const Slice slice{request, matching.size()};
  std::ranges::partial_sort(matching, matching.begin() + static_cast<std::ptrdiff_t>(slice.end), NameOrder{},
                            [](const ListedJob& job) { return std::string_view{job.status->name}; });
  const Zone zone = view.surroundings().zone;
  std::vector<JsonLine> rows;
  for (std::size_t i = slice.begin; i < slice.end; ++i) rows.push_back(matching[i].json(zone));
  JsonLine states;
  for (const auto& [name, count] : counts) states.number(name, count);
  reply.item(slice.json(rows).raw("states", states.object()));
}

void answer_job(SchedulerView& view, const Request& request, Reply& reply) {
  const runtime::JobStatus job = view.evaluable_job(request.text("job"));
  const Zone zone = view.surroundings().zone;
  Explanation explanation = explain(*job.timeline, std::max(view.now(), job.last_due), next_runs_shown, job.used);
  if (job.state == runtime::JobState::finished) explanation.next.clear();
  const auto records = view.reader().history({.job = job.name, .most = latest_runs_shown});
  std::vector<JsonLine> latest;
  std::transform(records.rbegin(), records.rend(), std::back_inserter(latest),
                 [&](const runtime::RunRecord& record) { return run_json(record, zone); });
  reply.item(explanation_json(explanation, *job.timeline->schedule(), zone)
                 .text("job", job.name)
                 .text("state", to_string(job.state))
                 .boolean("paused", job.paused)
                 .objects("latest", latest));
}

void answer_explain(SchedulerView& view, const Request& request, Reply& reply) {
  const Instant now = view.now();
  const std::string phrase = request.text("phrase");
  plan::Plan plan = load_phrase(view, phrase, now);
  std::string meaning = "null";
  if (!plan.jobs.empty()) {
    const Timeline timeline = plan.jobs.front().timeline(now);
    const Explanation explanation = explain(timeline, now, next_runs_shown);
    locate({"<phrase>", phrase}, explanation.warnings, plan.reports);
    meaning = explanation_json(explanation, *timeline.schedule(), view.surroundings().zone).object();
  }
  reply.item(JsonLine{}.objects("faults", plan.reports, fault_json).raw("explanation", meaning));
}

}  // namespace sched::control::page
