// The names that a set uses.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sched/evaluator/set_library.hpp"

namespace sched::evaluation {

/// Calls `visit(name, span, depth)` for each name among `items`; `depth` counts the groups around it.
template <class Visit>
void each_name(std::span<const ast::Item> items, const Visit& visit, int depth = 0) {
  for (const ast::Item& item : items) {
    if (const auto* name = std::get_if<ast::SetName>(&item.value)) visit(name->name, item.span, depth);
    if (const auto* group = std::get_if<ast::Set>(&item.value)) each_name(group->items, visit, depth + 1);
  }
}

/// The error for a name that `library` lacks. `others` are further words that may have been meant.
[[nodiscard]] Diagnostic unknown_set(const std::string& name, Span span, const SetLibrary* library,
                                     std::span<const std::string_view> others = {});

}  // namespace sched::evaluation
