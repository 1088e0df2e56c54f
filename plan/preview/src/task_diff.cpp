#include "sched/preview/task_diff.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "sched/ast/print.hpp"
#include "sched/ast/walk.hpp"

namespace sched {
namespace {

struct TaskPart {
  std::string whole;
  std::string shown;
};
using TaskParts = std::map<std::string, TaskPart>;

constexpr const char* hidden_value = "***";

/// Any string may be a password.
std::string step_outline(const ast::Step& step) {
  ast::Step outline = step;
  ast::for_each_leaf(outline, [](ast::Step& leaf) {
    if (std::holds_alternative<ast::HttpRequest>(leaf.value)) return;
    ast::for_each_value(leaf, [](ast::Value& value) {
      if (value.kind == ast::Value::Kind::string) value.text = hidden_value;
    });
  });
  return ast::print_redacted(outline);
}

TaskParts action_parts(const Task& task) {
  const auto action = task.action();
  const ast::Options& options = action->options;
  TaskParts parts;
  const auto add_step = [&](const char* name, const ast::Step& step) {
    parts[name] = {ast::print(step), step_outline(step)};
    for (const auto& [called, function] : functions_called(step, *task.scope->functions)) {
      if (function != nullptr)
        parts["function " + lower_case(called)] = {ast::print(ast::Statement{*function}), step_outline(function->body)};
    }
  };
  add_step("action", action->step);
  if (options.on_failure) add_step("on-failure", *options.on_failure);
  if (options.on_success) add_step("on-success", *options.on_success);
  for (const ast::Param& param : options.params) {
    const bool is_env = param.value.kind == ast::Value::Kind::env;
    parts["with " + lower_case(param.name)] = {ast::print(ast::Options{.params = {{"", param.value}}}),
                                               is_env ? "env " + param.value.text : hidden_value};
  }
  const std::array<ast::Options, 6> each_alone{{{.timeout = options.timeout},
                                                {.overdue = options.overdue},
                                                {.retry = options.retry},
                                                {.overlap = options.overlap},
                                                {.missed = options.missed},
                                                {.jitter = options.jitter}}};
  for (const ast::Options& one : each_alone) {
    const std::string text = ast::print(one);
    if (text.empty()) continue;
    const std::size_t gap = text.find(' ', 1);
    parts[text.substr(1, gap - 1)] = {text, text.substr(gap + 1)};
  }
  return parts;
}

TaskParts link_parts(const Links& links) {
  TaskParts parts;
  std::vector<std::string> names;
  names.reserve(links.upstreams.size());
  for (const std::string& name : links.upstreams) names.push_back(lower_case(name));
  std::ranges::sort(names);
  const std::string_view due = links.follows() ? ", with no schedule of its own" : "";
  if (!names.empty()) {
    parts["after"] = {fmt::format("{}{}", fmt::join(names, " "), due),
                      fmt::format("{}{}", fmt::join(links.upstreams, " "), due)};
  }
  if (!links.pools.empty()) parts["uses"] = {lower_case(links.pools_text()), links.pools_text()};
  return parts;
}

/// The folder is compared as it is written, so that two copies of a plan in two places are alike.
TaskParts scope_parts(const Scope& scope) {
  TaskParts parts;
  if (!scope.named_folder.empty()) {
    parts["folder"] = {(std::filesystem::path{scope.named_folder} / "").lexically_normal(), scope.named_folder};
  }
  if (!scope.user.empty()) parts["user"] = {scope.user, scope.user};
  for (const auto& [name, value] : scope.env.entries()) parts["env " + name] = {'=' + value, hidden_value};
  for (const EnvFile& file : scope.env.files()) {
    if (file.overridden.contains(file.name)) continue;
    TaskPart& part = parts[file.name.empty() ? "env-file" : "env " + file.name];
    part.whole = part.shown = (file.name.empty() && !part.shown.empty() ? part.shown + " %" : "%") + file.written +
                              (file.optional ? " optional" : "");
  }
  return parts;
}

std::vector<TaskChange> changed_parts(const TaskParts& before, const TaskParts& after) {
  std::vector<TaskChange> changes;
  for (const auto& [name, part] : after) {
    const auto old = before.find(name);
    if (old == before.end()) {
      changes.push_back({name, std::nullopt, part.shown});
    } else if (old->second.whole != part.whole) {
      changes.push_back({name, old->second.shown, part.shown});
    }
  }
  for (const auto& [name, part] : before) {
    if (!after.contains(name)) changes.push_back({name, part.shown, std::nullopt});
  }
  return changes;
}

}  // namespace

const TaskComparer::ScopeChanges& TaskComparer::scope_changes(const Scope& before, const Scope& after) {
  const auto [known, fresh] = scopes_.try_emplace({&before, &after});
  if (!fresh) return known->second;
  if (!same_functions_) same_functions_ = *before.functions == *after.functions;
  const bool same_defaults =
      before.defaults && after.defaults ? *before.defaults == *after.defaults : before.defaults == after.defaults;
  return known->second = {changed_parts(scope_parts(before), scope_parts(after)), !same_defaults || !*same_functions_};
}

const std::vector<TaskChange>& TaskComparer::changes(const Task& before, const Task& after) {
  if (std::exchange(latest_, {&before, &after}) == std::pair{&before, &after}) return changes_;
  const ScopeChanges& scope = scope_changes(*before.scope, *after.scope);
  const bool same_words =
      before.has_tree() || after.has_tree() ? *before.action() == *after.action() : before.text() == after.text();
  changes_.clear();
  if (!same_words || scope.reach_actions) changes_ = changed_parts(action_parts(before), action_parts(after));
  if (before.links() != after.links()) {
    std::ranges::move(changed_parts(link_parts(before.links()), link_parts(after.links())),
                      std::back_inserter(changes_));
  }
  changes_.insert(changes_.end(), scope.parts.begin(), scope.parts.end());
  return changes_;
}

}  // namespace sched
