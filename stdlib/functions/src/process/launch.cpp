#include "process/launch.hpp"

#include <algorithm>
#include <map>

#include "params_json.hpp"
#include "sched/text/clip.hpp"
#include "services.hpp"

namespace sched::functions {
namespace {

constexpr std::size_t output_tail_bytes = std::size_t{8} << 10;

/// `dry-run` gives `SCHED_PARAM_DRY_RUN`, a name that a shell can read.
std::string param_variable(std::string_view name) {
  std::string variable = "SCHED_PARAM_";
  for (const char c : name) {
    if (c >= 'a' && c <= 'z') {
      variable += static_cast<char>(c - 'a' + 'A');
    } else {
      const bool kept = (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || static_cast<unsigned char>(c) >= 0x80;
      variable += kept ? c : '_';
    }
  }
  return variable;
}

std::string output_tail(std::string_view output) {
  const std::size_t begin = output.size() - std::min(output.size(), output_tail_bytes);
  std::string tail{output.substr(character_start(output, begin))};
  std::erase(tail, '\0');
  return tail;
}

std::vector<std::string> step_variables(const runtime::Step& step) {
  const runtime::RunRequest& request = step.request();
  const Scope& scope = *request.spec->task->scope;
  const Variables::Entries planned = scope.env.entries();
  std::map<std::string, std::string> values{planned.begin(), planned.end()};
  values["PWD"] = scope.folder.string();
  values["SCHED_JOB"] = request.job;
  values["SCHED_RUN"] = runtime::RunRecord{.job = request.job, .number = request.number}.id();
  values["SCHED_DUE"] = due_text(request);
  values["SCHED_ATTEMPT"] = std::to_string(step.attempt());
  values["SCHED_PARAMS"] = json_object(step.params());
  for (const auto& [name, value] : step.params()) values[param_variable(name)] = value.text;
  if (request.hook) {
    values["SCHED_OUTCOME"] = to_string(request.hook->outcome);
    values["SCHED_OUTPUT"] = output_tail(request.hook->output);
  }

  std::vector<std::string> variables;
  variables.reserve(values.size());
  for (const auto& [name, value] : values) variables.emplace_back(name).append("=").append(value);
  return variables;
}

}  // namespace

Launch prepare_launch(const runtime::Step& step) {
  const std::filesystem::path& folder = step.request().spec->task->scope->folder;
  Launch launch{.variables = step_variables(step), .folder = folder.string()};
  const ast::Box<ast::Value>* input = nullptr;
  if (const auto* file = std::get_if<ast::RunFile>(&step.syntax().value)) {
    launch.command.push_back((folder / file->path).string());
    for (runtime::Argument& argument : step.arguments()) launch.command.push_back(std::move(argument.text));
    input = &file->input;
  } else {
    const auto& shell = std::get<ast::Shell>(step.syntax().value);
    launch.command = {"/bin/sh", "-c", step.resolve(shell.command).text};
    input = &shell.input;
  }
  if (*input) launch.input = step.resolve(**input).text;

  const auto holds_nul = [](const std::string& text) { return text.find('\0') != std::string::npos; };
  if (std::ranges::any_of(launch.command, holds_nul) || std::ranges::any_of(launch.variables, holds_nul)) {
    throw std::runtime_error("an argument, param or variable holds a NUL byte, which no process can be given");
  }
  return launch;
}

}  // namespace sched::functions
