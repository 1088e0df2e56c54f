// Walks over an action.
#pragma once

#include <cstdint>
#include <optional>

#include "sched/ast/action.hpp"
#include "texts.hpp"

namespace sched::plan {

/// Turns a tree's spans to places. A function of an earlier text has none here, so its call stands for all of it.
struct Site {
  std::uint32_t base = 0;
  std::optional<Span> call;
  [[nodiscard]] Span operator()(Span span) const { return call ? *call : place(span, base); }
};

/// Visits the steps that are not made of other steps.
template <class Visit>
void for_each_leaf(const ast::Step& step, const Visit& visit) {
  if (const auto* sequence = std::get_if<ast::Sequence>(&step.value)) {
    for (const ast::Step& part : sequence->steps) for_each_leaf(part, visit);
  } else if (const auto* parallel = std::get_if<ast::Parallel>(&step.value)) {
    for (const ast::Step& part : parallel->steps) for_each_leaf(part, visit);
  } else {
    visit(step);
  }
}

template <class Visit>
void for_each_leaf(const ast::Action& action, const Visit& visit) {
  for_each_leaf(action.step, visit);
  if (action.options.on_failure) for_each_leaf(*action.options.on_failure, visit);
  if (action.options.on_success) for_each_leaf(*action.options.on_success, visit);
}

template <class Visit>
void for_each_value(const ast::Step& leaf, const Visit& visit) {
  if (const auto* call = std::get_if<ast::Call>(&leaf.value)) {
    for (const ast::Value& argument : call->arguments) visit(argument);
  } else if (const auto* file = std::get_if<ast::RunFile>(&leaf.value)) {
    for (const ast::Value& argument : file->arguments) visit(argument);
    if (file->input) visit(*file->input);
  } else if (const auto* shell = std::get_if<ast::Shell>(&leaf.value)) {
    visit(shell->command);
    if (shell->input) visit(*shell->input);
  } else if (const auto* request = std::get_if<ast::Request>(&leaf.value)) {
    visit(request->url);
    if (request->body) visit(*request->body);
    for (const ast::Header& header : request->headers) visit(header.value);
  }
}

}  // namespace sched::plan
