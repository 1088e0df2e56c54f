#include "process/launch.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <locale>
#include <map>
#include <tuple>

#include "params_json.hpp"
#include "sched/os/url.hpp"

namespace sched::functions {
namespace {

/// `dry-run` gives `SCHED_PARAM_DRY_RUN`, a name that a shell can read.
std::string param_variable(std::string_view name) {
  std::string variable = "SCHED_PARAM_";
  for (const char c : name) {
    const bool kept = std::isalnum(c, std::locale::classic()) || static_cast<unsigned char>(c) >= 0x80;
    variable += kept ? std::toupper(c, std::locale::classic()) : '_';
  }
  return variable;
}

std::vector<std::string> step_variables(const runtime::Step& step) {
  const runtime::RunRequest& request = step.request();
  const Variables::Entries planned = request.variables.entries();
  std::map<std::string, std::string> values{planned.begin(), planned.end()};
  values["PWD"] = request.scope().folder.string();
  values["SCHED_JOB"] = request.job;
  values["SCHED_RUN"] = runtime::RunRecord{.job = request.job, .number = request.number}.id();
  values["SCHED_DUE"] = request.due_text();
  std::tie(values["SCHED_PREVIOUS_DUE"], values["SCHED_NEXT_DUE"]) = request.interval_texts();
  values["SCHED_ATTEMPT"] = std::to_string(step.attempt());
  values["SCHED_PARAMS"] = json_object(step.params());
  for (const auto& [name, value] : step.params()) values[param_variable(name)] = value.text;
  if (request.hook) {
    values["SCHED_OUTCOME"] = request.hook->outcome_word();
    values["SCHED_DETAIL"] = request.hook->detail;
    values["SCHED_OUTPUT"] = request.hook->output_tail();
  }

  std::vector<std::string> variables;
  variables.reserve(values.size());
  for (const auto& [name, value] : values) variables.emplace_back(name).append("=").append(value);
  return variables;
}

/// What a scheduler that started this one told it about its own run.
bool is_stale_variable(std::string_view name) {
  return name.starts_with("SCHED_PARAM_") || name == "SCHED_OUTCOME=" || name == "SCHED_OUTPUT=" ||
         name == "SCHED_DETAIL=";
}

/// What libpq logs in with, and any variable that holds the state's URL with its password.
bool is_store_credential(std::string_view name, std::string_view value, std::string_view state) {
  constexpr auto names = std::to_array<std::string_view>(
      {"PGPASSWORD=", "PGPASSFILE=", "PGSERVICE=", "PGSERVICEFILE=", "PGSSLCERT=", "PGSSLKEY=", "PGSSLPASSWORD="});
  if (!is_url(state)) return false;
  if (std::ranges::find(names, name) != names.end()) return true;
  return is_url(value) && state.starts_with(value) && without_password(value) != value;
}

}  // namespace

std::vector<const char*> Launch::environment(std::string_view state) const {
  std::vector<const char*> entries;
  entries.reserve(variables.size());
  for (const std::string& variable : variables) entries.push_back(variable.c_str());
  if (account) return entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('=') + 1);
    const auto hides = [name](const std::string& variable) { return variable.starts_with(name); };
    if (is_stale_variable(name) || is_store_credential(name, text.substr(name.size()), state)) continue;
    if (std::ranges::none_of(variables, hides)) entries.push_back(*entry);
  }
  return entries;
}

Launch blank_launch(const runtime::Step& step) {
  return {.variables = step_variables(step),
          .folder = step.request().scope().folder.string(),
          .account = step.request().account};
}

Launch prepare_launch(const runtime::Step& step) {
  Launch launch = blank_launch(step);
  const ast::Box<ast::Value>* input = nullptr;
  if (const auto* file = std::get_if<ast::RunFile>(&step.syntax().value)) {
    launch.command.push_back((step.request().scope().folder / file->path).string());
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
