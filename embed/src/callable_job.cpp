#include "callable_job.hpp"

#include <utility>

#include "sched/job/admission.hpp"

namespace sched::embed {

Job callable_job(plan::PartsCompiler& compiler, const std::string& name, std::string_view phrase, HostFunction callable,
                 const AddOptions& options, Instant now) {
  if (auto why = unfit_name(name)) throw PlanError({{.file = "<name>", .message = *std::move(why)}});
  // With no step, it gets the plan's defaults and variables.
  const AddedJob added{.text = "[]", .zone = options.zone, .schedule = std::string{phrase}};
  Reports reports;
  const auto empty = compiler.compile(added, reports);
  if (!empty) throw PlanError(std::move(reports));
  const auto& [schedule, task] = *empty->spec;
  if (auto why = too_frequent(schedule, now, options.shortest)) {
    throw PlanError({{.file = "<schedule>", .message = *std::move(why)}});
  }

  ast::Action action = *task->action();
  action.step = {ast::Call{std::string{callable_step}}};
  for (const auto& [param, text] : options.params) action.options.params.push_back({param, {.text = text}});
  auto scope = std::make_shared<Scope>(*task->scope);
  scope->read_schedule = nullptr;
  scope->callable = functions::SharedHostFunction{std::make_shared<const HostFunction>(std::move(callable))};
  return {name, std::make_shared<const JobSpec>(
                    schedule, std::make_shared<const Task>(std::move(action), std::move(scope), task->links()))};
}

}  // namespace sched::embed
