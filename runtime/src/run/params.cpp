#include "run/params.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace sched::runtime {
namespace {

void set_param(Params& params, const std::string& name, Argument value) {
  const auto old = std::ranges::find_if(params, [&](const Param& param) { return same_name(param.name, name); });
  if (old == params.end()) {
    params.push_back({name, std::move(value)});
  } else {
    old->value = std::move(value);
  }
}

}  // namespace

const Argument* find_param(const Params& params, std::string_view name) {
  const auto found = std::ranges::find_if(params, [&](const Param& param) { return same_name(param.name, name); });
  return found == params.end() ? nullptr : &found->value;
}

std::optional<std::string> find_variable(const Scope& scope, const std::string& name) {
  if (const std::string* value = scope.env.find(name)) return *value;
  if (const char* value = std::getenv(name.c_str())) return value;
  return std::nullopt;
}

Argument resolve_value(const ast::Value& value, const Params& params, const Scope& scope) {
  using Kind = ast::Value::Kind;
  switch (value.kind) {
    case Kind::param:
      if (const Argument* found = find_param(params, value.text)) return *found;
      throw std::runtime_error("the param '" + value.text + "' has no value");
    case Kind::env:
      if (auto found = find_variable(scope, value.text)) return {.text = std::move(*found), .secret = true};
      throw std::runtime_error("the variable " + value.text + " is not set");
    case Kind::duration:
      return {.text = value.text, .duration = value.duration};
    default:
      return {.text = value.text, .number = value.kind == Kind::number};
  }
}

Params job_params(const RunRequest& request) {
  const Task& task = *request.spec->task;
  const auto action = task.action();
  Params params;
  const ast::Params& preset = request.params.empty() ? request.spec->schedule->preset(request.rule) : request.params;
  for (const auto* layer : {&action->options.params, &preset}) {
    for (const ast::Param& param : *layer)
      set_param(params, param.name, resolve_value(param.value, params, *task.scope));
  }
  return params;
}

Params call_params(const ast::FunctionDefinition& function, const ast::Call& call, const Params& caller,
                   const Scope& scope) {
  if (call.arguments.size() > function.parameters.size()) throw std::runtime_error("too many arguments");
  Params params = caller;
  for (std::size_t index = 0; index < function.parameters.size(); ++index) {
    const ast::Parameter& parameter = function.parameters[index];
    if (index < call.arguments.size()) {
      set_param(params, parameter.name, resolve_value(call.arguments[index], caller, scope));
    } else if (find_param(caller, parameter.name) == nullptr) {
      if (!parameter.fallback) throw std::runtime_error("the param '" + parameter.name + "' has no value");
      set_param(params, parameter.name, resolve_value(*parameter.fallback, params, scope));
    }
  }
  return params;
}

}  // namespace sched::runtime
