// Items to a CompiledSet.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "sets/compiled_set.hpp"

namespace sched::evaluation {

class SetBuilder {
 public:
  /// The names inside a group are looked up in `library`.
  void add(const ast::Item& item, const SetLibrary* library);
  /// Adds the items of `other`, sharing its dates and groups.
  void add(const CompiledSet& other);

  [[nodiscard]] SharedSet finish() &&;

 private:
  void add_window(Duration opens, Duration closes);
  void add_group(const SharedSet& group);
  Dates& own_dates();

  CompiledSet set_;
  std::shared_ptr<Dates> dates_;
};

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
