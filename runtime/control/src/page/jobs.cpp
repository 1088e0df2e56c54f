// The scheduler as a whole, its jobs, and a phrase.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "fields.hpp"
#include "handlers.hpp"
#include "one_off.hpp"
#include "requests.hpp"
#include "sched/explain/explain.hpp"
#include "sched/text/search.hpp"

namespace sched::control::page {
namespace {

std::string meaning_of(const runtime::JobStatus& job) {
  return job.timeline ? describe(*job.timeline) : "Its zone is not known on this machine";
}

struct ListedJob {
  const runtime::JobStatus* status;
  const runtime::JobSummary* summary;  ///< Null if it has no history.

  /// A job can be in several of these at once: paused with a run going, say, and failing too.
  [[nodiscard]] std::vector<std::string_view> states() const {
    std::vector<std::string_view> all{to_string(status->state)};
    if (status->paused && status->state == runtime::JobState::running) all.emplace_back("paused");
    if (status->waiting > 0) all.emplace_back("waiting");
    if (summary != nullptr && summary->last_run && is_failure(*summary->last_run)) all.emplace_back("failing");
    return all;
  }

  [[nodiscard]] JsonLine json(SchedulerView& view, const Zone& zone) const {
    const auto last_run = summary != nullptr ? summary->last_run : std::nullopt;
    JsonLine json = job_json(*status, zone, summary != nullptr ? summary->last : std::nullopt);
    json.text_or_null("last_run", last_run ? std::optional<std::string>{to_string(*last_run)} : std::nullopt);
    if (const auto target = one_off_target(view, *status)) target->add_to(json);
    return json.text("meaning", meaning_of(*status));
  }
};

/// How many jobs are in each state.
struct StateCounts {
  std::map<std::string_view, std::size_t> counts;

  void add(const std::vector<std::string_view>& states) {
    for (const std::string_view state : states) ++counts[state];
  }
  [[nodiscard]] JsonLine json() const {
    JsonLine json;
    for (const auto& [state, count] : counts) json.number(state, count);
    return json;
  }
};

/// Whatever keeps jobs from running or alerts from arriving, other than the store and a stop.
std::vector<std::string> warnings_of(const runtime::Health& health, const std::vector<runtime::NodeStatus>& nodes,
                                     std::vector<std::string> stranded) {
  constexpr std::size_t most_warnings = 3;
  std::vector<std::string> warnings;
  for (const runtime::NodeStatus& node : nodes) {
    if (node.silent)
      warnings.push_back(fmt::format("The node {} does not answer; its jobs wait until its lease ends", node.name));
  }
  stranded.insert(stranded.end(), health.unusable.begin(), health.unusable.end());
  if (!stranded.empty()) {
    const std::string others = stranded.size() == 1 ? "" : fmt::format(" and {} more", stranded.size() - 1);
    warnings.push_back(fmt::format("No scheduler that is up can run '{}'{}", stranded.front(), others));
  }
  for (const auto& [job, failure, overdue] : health.alerts) {
    if (warnings.size() >= most_warnings) break;
    if (!failure.empty()) warnings.push_back(fmt::format("The alert of '{}' fails: {}", job, failure));
    if (!overdue.empty()) warnings.push_back(fmt::format("A run of '{}' is overdue", job));
  }
  return warnings;
}

}  // namespace

void answer_pulse(SchedulerView& view, const Request& /*request*/, Reply& reply) {
  const SchedulerContext context = view.surroundings();
  runtime::Health health = view.health();
  std::vector<runtime::NodeStatus> nodes;
  std::vector<std::string> stranded;
  try {
    // A store that is known to be failing may take long to say so again.
    if (!health.store_failure) {
      nodes = view.reader().nodes();
      stranded = view.reader().stranded_jobs();
    }
  } catch (const runtime::StoreError& error) {
    health.store_failure = error.what();
  }
  std::size_t jobs = nodes.empty() ? health.jobs : 0;
  for (const runtime::NodeStatus& node : nodes) jobs += node.jobs;
  const auto& refusal = context.refused_reload;
  reply.item(JsonLine{}
                 .text("now", context.zone.iso(view.now()))
                 .text("zone", context.zone.name())
                 .number("revision", health.revision)
                 .number("jobs", jobs)
                 .number("running", health.running)
                 .number("nodes", std::ssize(nodes))
                 .boolean("stopping", health.stopping)
                 .text_or_null("failure", health.store_failure)
                 .text_or_null("refused_reload", refusal ? std::optional{log_line(*refusal)} : std::nullopt)
                 .texts("warnings", warnings_of(health, nodes, std::move(stranded))));
}

void answer_jobs(SchedulerView& view, const Request& request, Reply& reply) {
  const std::string filter = search_text(request.optional_text("filter").value_or(""));
  const auto state = request.optional_text("state");
  const auto jobs = view.jobs();
  const auto summaries = view.reader().summaries();
  std::unordered_map<std::string, const runtime::JobSummary*> summary_of;
  for (const runtime::JobSummary& summary : summaries) summary_of.emplace(lower_case(summary.job), &summary);

  StateCounts of_all;
  StateCounts of_named;
  std::optional<Instant> first_resume;
  std::vector<ListedJob> matching;
  for (const runtime::JobStatus& job : jobs) {
    if (job.one_off && job.state == runtime::JobState::finished) continue;  // It is among its day's runs by now.
    const auto summary = summary_of.find(lower_case(job.name));
    const ListedJob listed{&job, summary == summary_of.end() ? nullptr : summary->second};
    const auto states = listed.states();
    of_all.add(states);
    ++of_all.counts["all"];
    if (job.paused_until) first_resume = std::min(first_resume.value_or(Instant::max()), *job.paused_until);
    if (!filter.empty() && search_text(job.name).find(filter) == std::string::npos) continue;
    of_named.add(states);
    if (!state || std::ranges::find(states, *state) != states.end()) matching.push_back(listed);
  }

  const Slice slice{request, matching.size()};
  std::ranges::partial_sort(matching, matching.begin() + static_cast<std::ptrdiff_t>(slice.end), NameOrder{},
                            [](const ListedJob& job) { return std::string_view{job.status->name}; });
  const Zone zone = view.surroundings().zone;
  std::vector<JsonLine> rows;
  for (std::size_t i = slice.begin; i < slice.end; ++i) rows.push_back(matching[i].json(view, zone));
  reply.item(slice.json(rows)
                 .raw("states", of_named.json().object())
                 .raw("totals", of_all.json().object())
                 .text_or_null("first_resume", first_resume ? std::optional{zone.iso(*first_resume)} : std::nullopt));
}

}  // namespace sched::control::page
