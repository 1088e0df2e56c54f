#include "plan_lint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "sched/ast/walk.hpp"
#include "sched/grammar/parse.hpp"

namespace sched::plan {
namespace {

/// `$NAME` or `${NAME}`. A hash such as `$2y$10$abc` or a password such as `pa$sword` has none in capitals.
bool mentions_variable(std::string_view value) {
  for (auto at = value.find('$'); at != std::string_view::npos && at + 1 < value.size(); at = value.find('$', at + 1)) {
    const char next = value[at + 1];
    const bool opens_word = at == 0 || std::string_view{" :/="}.find(value[at - 1]) != std::string_view::npos;
    if (next == '{' || next == '_' || (next >= 'A' && next <= 'Z') || (opens_word && next >= 'a' && next <= 'z')) {
      return true;
    }
  }
  return false;
}

}  // namespace

void PlanLint::see(const ast::Statement& statement, const Text& text) {
  const auto see_leaf = [&](const ast::Step& leaf) { see_step(leaf, text); };
  if (const auto* job = std::get_if<ast::Job>(&statement)) {
    if (job->action) for_each_action_leaf(*job->action, see_leaf);
    const auto has_zone = [](const ast::Rule& rule) { return rule.zone.has_value(); };
    if (text.file.empty() || settled_ == &text || std::ranges::all_of(job->schedule.rules, has_zone)) return;
    settled_ = &text;
    folders_[text.file.parent_path()].lacking.emplace(&text, place(job->schedule.span, text.base));
  } else if (const auto* function = std::get_if<ast::FunctionDefinition>(&statement)) {
    for_each_leaf(function->body, see_leaf);
  } else if (const auto* defaults = std::get_if<ast::DefaultsStatement>(&statement)) {
    for_each_hook_leaf(defaults->options, see_leaf);
  } else if (const auto* env = std::get_if<ast::EnvStatement>(&statement); env && mentions_variable(env->value)) {
    texts_.warn(place(env->span, text.base),
                fmt::format("a $NAME in the value of {} stays as it is: nothing is substituted", env->name),
                "write the value out, or set the variable in the job's shell command");
  } else if (std::holds_alternative<ast::ZoneStatement>(statement) && !text.file.empty()) {
    Zones& zones = folders_[text.file.parent_path()];
    zones.naming = settled_ = &text;
    zones.lacking.erase(&text);
  }
}

void PlanLint::see_step(const ast::Step& leaf, const Text& text) {
  const auto* call = std::get_if<ast::Call>(&leaf.value);
  if (call == nullptr || call->arguments.size() != 1) return;
  const ast::Value& argument = call->arguments.front();
  if (argument.kind != ast::Value::Kind::string) return;
  if (same_name(call->name, "trigger") || same_name(call->name, "cancel")) {
    uses_.push_back({call->name, argument.text, place(argument.span, text.base)});
  } else if (same_name(call->name, "plan")) {
    Diagnostics reported_elsewhere;
    const auto job = grammar::parse_phrase(argument.text, reported_elsewhere);
    if (job && job->name) added_names_.push_back(job->name->value);
  }
}

void PlanLint::finish(const Jobs& jobs, const CallChecker& calls) {
  for (const auto& entry : folders_) {
    const Zones& zones = entry.second;
    if (zones.naming == nullptr) continue;
    for (const auto& [text, job] : zones.lacking) {
      texts_.warn(
          job, fmt::format("this file names no zone, though {} beside it does", zones.naming->file.filename().string()),
          text->kind == Text::Kind::plan ? "a 'zone' line holds only in its own file: add one here"
                                         : "a zone holds only in its own file: name one here");
    }
  }
  if (uses_.empty()) return;
  std::vector<std::string_view> names{added_names_.begin(), added_names_.end()};
  for (const Job& job : jobs) names.emplace_back(job.name);
  const std::set<std::string_view, NameOrder> known{names.begin(), names.end()};
  for (const JobUse& use : uses_) {
    if (known.contains(use.job) || !calls.is_built_in(use.function)) continue;
    std::string hint = texts_.suggest(use.job, names);
    texts_.warn(use.place, fmt::format("the plan has no job '{}' to {}", use.job, lower_case(use.function)),
                hint.empty() ? "the step fails unless such a job has been added by then" : std::move(hint));
  }
}

}  // namespace sched::plan
