// What a phrase means, before any job has it.
#include <algorithm>

#include "handlers.hpp"
#include "page/fields.hpp"
#include "sched/explain/explain.hpp"
#include "sched/job/admission.hpp"
#include "sched/plan/parts.hpp"

namespace sched::control {
namespace {

JsonLine fault_json(const Report& report) {
  JsonLine json;
  json.text("severity", severity_word(report.severity)).number("column", std::max<std::size_t>(report.column, 1));
  return json.number("width", report.width).text("message", report.message).text("hint", report.hint);
}

plan::Plan read_as_part(const Source& source, const SchedulerContext& context, Instant now) {
  const plan::Settings settings = page::preview_settings(context, now);
  plan::Plan plan;
  auto schedule = plan::PartsCompiler{settings, context.definitions}.schedule({.schedule = source.text}, plan.reports);
  if (schedule) plan.jobs.emplace_back("", std::make_shared<const JobSpec>(std::move(schedule), nullptr));
  return plan;
}

/// The latest first.
std::vector<std::string> previous_runs(const Timeline& timeline, Instant now, std::size_t count, const Zone& zone) {
  std::vector<std::string> runs;
  for (auto run = timeline.previous_before(now); run && runs.size() < count; run = timeline.previous_before(run->at)) {
    runs.push_back(zone.iso(run->at));
  }
  return runs;
}

}  // namespace

void answer_explain(SchedulerView& view, const Request& request, Reply& reply) {
  constexpr std::int64_t usual_count = 5;
  constexpr std::int64_t most_count = 1000;
  SchedulerContext context = request.context();
  context.zone = request.zone(context.zone);
  const Instant now = request.moment("now", context.zone, view.now()).value_or(view.now());
  const auto count = static_cast<std::size_t>(request.number("n", 1, most_count).value_or(usual_count));
  const Duration shortest = request.length("shortest", "the shortest period").value_or(Duration{});
  const auto part = request.optional_text("schedule");
  const Source source = part ? Source{"<schedule>", *part} : page::phrase_of(request);
  plan::Plan plan = part ? read_as_part(source, context, now) : page::load_phrase(source, context, now);

  std::string meaning = "null";
  if (!plan.jobs.empty()) {
    const Timeline timeline = plan.jobs.front().timeline(now);
    const Explanation explanation = explain(timeline, now, count);
    auto refusal = too_frequent(timeline.schedule(), now, shortest);
    if (part && explanation.next.empty() && timeline.schedule()->has_fixed_due_times()) refusal = never_runs_message;
    if (refusal) plan.reports.push_back({.file = source.name, .message = *std::move(refusal)});
    locate(source, explanation.warnings, plan.reports);
    meaning = page::explanation_json(explanation, *timeline.schedule(), context.zone)
                  .texts("previous", previous_runs(timeline, now, count, context.zone))
                  .object();
  }
  reply.item(JsonLine{}.objects("faults", plan.reports, fault_json).raw("explanation", meaning));
  if (part && has_errors(plan.reports)) throw Rejection{std::move(plan.reports)};
}

}  // namespace sched::control
