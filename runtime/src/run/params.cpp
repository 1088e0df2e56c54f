#include "run/params.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "sched/runtime/registry.hpp"
#include "sched/text/clip.hpp"

namespace sched::runtime {
namespace {

std::optional<Argument> hook_param(const RunRequest& request, std::string_view name) {
  if (!request.hook) return std::nullopt;
  if (same_name(name, "job")) return Argument{request.job};
  if (same_name(name, "due")) return Argument{request.due_text()};
  if (same_name(name, "outcome")) return Argument{std::string{request.hook->outcome_word()}};
  if (same_name(name, "detail")) return Argument{request.hook->detail};
  if (same_name(name, "output")) return Argument{request.hook->output_tail()};
  // Any other has passed the plan's checks as a result, and the run did not get as far as setting it.
  return Argument{};
}

Argument resolve_value(const ast::Value& value, const Params& params, const RunRequest& request) {
  using Kind = ast::Value::Kind;
  switch (value.kind) {
    case Kind::param:
      if (const Argument* found = find_param(params, value.text)) {
        return {found->text, found->number, found->duration, found->secret};
      }
      if (auto found = hook_param(request, value.text)) return *std::move(found);
      throw std::runtime_error("the param '" + value.text + "' has no value");
    case Kind::env:
      if (auto found = find_variable(request.variables, value.text)) return {.text = std::move(*found), .secret = true};
      throw std::runtime_error("the variable " + value.text + " is not set");
    case Kind::duration:
      return {.text = value.text, .duration = value.duration};
    default:
      return {.text = value.text, .number = value.kind == Kind::number, .implicit = value.kind == Kind::result};
  }
}

}  // namespace

std::string RunRequest::Hook::output_tail() const {
  constexpr std::size_t most = std::size_t{8} << 10;
  std::string tail = output.substr(character_start(output, output.size() - std::min(output.size(), most)));
  std::erase(tail, '\0');
  return tail;
}

void set_param(Params& params, const std::string& name, Argument value, bool passed) {
  value.passed = passed;
  const auto old = std::ranges::find_if(params, [&](const Param& param) { return same_name(param.name, name); });
  if (old == params.end()) {
    params.push_back({name, std::move(value)});
  } else {
    value.implicit = value.implicit && old->value.implicit;
    old->value = std::move(value);
  }
}

const Argument* find_param(const Params& params, std::string_view name) {
  const auto found = std::ranges::find_if(params, [&](const Param& param) { return same_name(param.name, name); });
  return found == params.end() ? nullptr : &found->value;
}

std::optional<std::string> find_variable(const Variables& variables, const std::string& name) {
  if (const std::string* value = variables.find(name)) return *value;
  if (const char* value = variables.inherits() ? std::getenv(name.c_str()) : nullptr) return value;
  return std::nullopt;
}

Argument Step::resolve(const ast::Value& value) const { return resolve_value(value, params(), request()); }

std::vector<Argument> Step::arguments() const {
  const auto* file = std::get_if<ast::RunFile>(&syntax().value);
  std::vector<Argument> resolved;
  for (const ast::Value& value : file != nullptr ? file->arguments : std::get<ast::Call>(syntax().value).arguments) {
    resolved.push_back(resolve(value));
  }
  return resolved;
}

Argument Step::only_argument() const {
  std::vector<Argument> all = arguments();
  if (all.size() != 1) throw std::runtime_error("expected one argument");
  return std::move(all.front());
}

Params job_params(const RunRequest& request, const ast::Params& with) {
  Params params;
  const ast::Params& preset = request.params.empty() ? request.spec->schedule->preset(request.rule) : request.params;
  ast::Params parts;
  for (auto& [name, text] : request.added.unpack().params)
    parts.push_back({std::move(name), {.text = std::move(text)}});
  for (const auto* layer : {&with, &std::as_const(parts), &preset, &request.results}) {
    for (const ast::Param& param : *layer) set_param(params, param.name, resolve_value(param.value, params, request));
  }
  return params;
}

Params call_params(const ast::FunctionDefinition& function, const ast::Call& call, const Params& caller,
                   const RunRequest& request) {
  if (call.arguments.size() > function.parameters.size()) throw std::runtime_error("too many arguments");
  Params params = caller;
  for (std::size_t index = 0; index < function.parameters.size(); ++index) {
    const ast::Parameter& parameter = function.parameters[index];
    const ast::Value by_name{.kind = ast::Value::Kind::param, .text = parameter.name};
    if (index < call.arguments.size()) {
      set_param(params, parameter.name, resolve_value(call.arguments[index], caller, request), true);
    } else if (const Argument* inherited = find_param(caller, parameter.name)) {
      set_param(params, parameter.name, resolve_value(by_name, caller, request), inherited->passed);
    } else {
      set_param(params, parameter.name, resolve_value(parameter.fallback.value_or(by_name), params, request));
    }
  }
  return params;
}

}  // namespace sched::runtime
