#include "open_functions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sched/ast/limits.hpp"
#include "sched/ast/walk.hpp"

namespace sched::plan {

CommandParams::Names CommandParams::of(const ast::Step& step) {
  Names names;
  const auto note = [&names](const ast::Value& value) {
    if (value.kind == ast::Value::Kind::param) names.insert(value.text);
  };
  ast::for_each_leaf(step, [&](const ast::Step& leaf) {
    if (const auto* shell = std::get_if<ast::Shell>(&leaf.value)) note(shell->command);
    const auto* call = std::get_if<ast::Call>(&leaf.value);
    if (call == nullptr) return;
    const auto callee = functions_.find(call->name);
    if (callee == functions_.end()) {
      if (same_name(call->name, "plan")) std::ranges::for_each(call->arguments, note);
      return;
    }
    // A callee sees its caller's params, but for those that an argument hides.
    Names inner = of(callee->second);
    const auto& parameters = callee->second.parameters;
    for (std::size_t index = 0; index < std::min(parameters.size(), call->arguments.size()); ++index) {
      if (inner.erase(parameters[index].name) > 0) note(call->arguments[index]);
    }
    names.merge(inner);
  });
  return names;
}

const CommandParams::Names& CommandParams::of(const ast::FunctionDefinition& function) {
  const auto [known, fresh] = known_.try_emplace(&function);
  // Recursion and deeper calls are errors of their own.
  if (fresh && depth_ <= limits::nesting) {
    ++depth_;
    known->second = of(function.body);
    --depth_;
  }
  return known->second;
}

std::optional<std::string> unfit_for_token(const Task& task, const AddedJob& added) {
  const Functions& functions = *task.scope->functions;
  const auto action = task.action();
  CommandParams commands{functions};
  CommandParams::Names run;
  CommandParams::Names chosen;
  ast::for_each_action_leaf(*action, [&](const ast::Step& leaf) {
    run.merge(commands.of(leaf));
    for (const auto& [name, function] : functions_called(leaf, functions)) {
      if (function == nullptr) continue;
      for (const ast::Parameter& parameter : function->parameters) {
        if (parameter.fallback) chosen.insert(parameter.name);
      }
    }
  });
  if (task.scope->defaults) {
    for (const ast::Param& param : task.scope->defaults->params) chosen.insert(param.name);
  }
  if (const auto called = functions.find(added.call); called != functions.end()) {
    for (const ast::Parameter& parameter : called->second.parameters) chosen.erase(parameter.name);
  }
  for (const auto& [name, value] : added.params) {
    if (run.contains(name)) return fmt::format("the param '{}' would be run as a command", printable(name));
    if (chosen.contains(name)) return fmt::format("'{}' takes no param '{}'", added.call, printable(name));
  }
  return std::nullopt;
}

}  // namespace sched::plan
