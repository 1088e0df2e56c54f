// Walks over a step, to read it or to change it.
#pragma once

#include <variant>

#include "sched/ast/action.hpp"

namespace sched::ast {

/// Visits a step, and then all those that it is made of.
template <class AnyStep, class Visit>
void for_each_step(AnyStep& step, const Visit& visit) {
  visit(step);
  std::visit(
      [&](auto& kind) {
        if constexpr (requires { kind.steps; }) {
          for (auto& part : kind.steps) for_each_step(part, visit);
        }
      },
      step.value);
}

/// Visits the steps that are not made of other steps.
template <class AnyStep, class Visit>
void for_each_leaf(AnyStep& step, const Visit& visit) {
  for_each_step(step, [&](AnyStep& part) {
    if (std::visit([]<class Kind>(const Kind&) { return !requires { &Kind::steps; }; }, part.value)) visit(part);
  });
}

template <class AnyOptions, class Visit>
void for_each_hook_leaf(AnyOptions& options, const Visit& visit) {
  if (options.on_failure) for_each_leaf(*options.on_failure, visit);
  if (options.on_success) for_each_leaf(*options.on_success, visit);
}

/// Those of its step, and then of its hooks.
template <class Visit>
void for_each_action_leaf(const Action& action, const Visit& visit) {
  for_each_leaf(action.step, visit);
  for_each_hook_leaf(action.options, visit);
}

template <class AnyStep, class Visit>
void for_each_value(AnyStep& leaf, const Visit& visit) {
  if (auto* call = std::get_if<Call>(&leaf.value)) {
    for (auto& argument : call->arguments) visit(argument);
  } else if (auto* file = std::get_if<RunFile>(&leaf.value)) {
    for (auto& argument : file->arguments) visit(argument);
    if (file->input) visit(*file->input);
  } else if (auto* shell = std::get_if<Shell>(&leaf.value)) {
    visit(shell->command);
    if (shell->input) visit(*shell->input);
  } else if (auto* request = std::get_if<HttpRequest>(&leaf.value)) {
    visit(request->url);
    if (request->body) visit(*request->body);
    for (auto& header : request->headers) visit(header.value);
  }
}

}  // namespace sched::ast
