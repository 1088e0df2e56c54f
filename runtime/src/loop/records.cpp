#include "loop/records.hpp"

#include "sched/text/names.hpp"

namespace sched::runtime {

RunRecord record_of(JobId row, std::string_view job, const policy::Stretch& stretch) {
  return {.job_id = row,
          .job = std::string{job},
          .due = stretch.first,
          .last_due = stretch.last,
          .count = stretch.count,
          .cause = stretch.cause,
          .result = {.outcome = stretch.outcome()},
          .by_quarter = stretch.by_quarter};
}

void assign_rule(RunRecord& record, const Schedule& schedule, std::uint32_t rule,
                 const std::vector<MetUpstream>& upstreams, ast::Params params) {
  record.rule = rule;
  record.params = std::move(params);
  if (record.params.empty()) record.params = schedule.preset(rule);
  if (upstreams.empty()) return;
  NameMap<ast::Param> results;
  for (const MetUpstream& upstream : upstreams) {
    for (const ast::Param& result : upstream.results) results.insert_or_assign(result.name, result);
  }
  for (const ast::Param& own : record.params) results.erase(own.name);
  ast::Params all;
  for (auto& [name, result] : results) all.push_back(std::move(result));
  record.params.insert(record.params.begin(), all.begin(), all.end());
}

void mark_stopped(RunResult& result) {
  if (result.outcome == Outcome::ok) return;
  result.outcome = Outcome::stopped;
  for (StepRecord& step : result.steps) {
    if (step.outcome == Outcome::interrupted) step.outcome = Outcome::stopped;
  }
}

RunRequest request_of(const Binding& binding, const PackedJob& added, const RunRecord& record, std::uint32_t rule) {
  RunRequest request{record.job, record.number, record.due, std::make_shared<const JobSpec>(binding.spec), rule};
  request.start = binding.start;
  request.params = record.params;
  if (binding.spec.task->scope->read_schedule) request.added = added;
  return request;
}

CommandResult result_of(const RunRecord& record) {
  const Outcome outcome = record.result.outcome;
  return {.status = outcome == Outcome::ok ? CommandResult::Status::done : CommandResult::Status::failed,
          .message = record.cause == Cause::removed ? "the job was removed" : record.result.detail,
          .job = record.job,
          .run = record.number,
          .outcome = outcome};
}

void BackfillEnd::note(const RunRecord& record) {
  if (outcome == Outcome::running || outcome == Outcome::ok) outcome = record.result.outcome;
  if (const auto duration = record.duration()) length = length.value_or(Timestamp::duration{}) + *duration;
  had_process = had_process || record.result.exit.has_value();
}

}  // namespace sched::runtime
