// What to say of a name that no set has.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "lists.hpp"
#include "resolve/resolve.hpp"
#include "sched/ast/word_hints.hpp"

namespace sched::evaluation {

Diagnostic unknown_set(const std::string& name, Span span, const SetLibrary* library,
                       std::span<const std::string_view> others) {
  std::vector<std::string_view> candidates = library != nullptr ? library->names() : std::vector<std::string_view>{};
  append(candidates, others);
  std::string hint = word_hint(name);
  if (hint.empty() || hint.starts_with("did you mean")) {
    if (std::string near = did_you_mean(name, candidates); !near.empty()) hint = std::move(near);
  }
  // `holidays` is near in meaning to each country's set, and no nearer to one than to another.
  const std::string ending = "-" + lower_case(name);
  std::erase_if(candidates, [&](std::string_view other) { return !lower_case(other).ends_with(ending); });
  if (hint.empty() && !candidates.empty()) {
    hint = fmt::format("name one of {}, or define it in the plan", fmt::join(candidates, ", "));
  }
  if (hint.empty()) hint = fmt::format("define it in the plan, as in '{}: [sat sun]'", name);
  return {span, fmt::format("unknown set '{}'", name), std::move(hint)};
}

bool has_no_files(const ast::Set& set, Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.size();
  for (const ast::Item& item : set.items) {
    if (std::holds_alternative<ast::SetFile>(item.value))
      diagnostics.push_back(
          {item.span, "a set cannot be read from a file here", "name it in a plan, or list its dates"});
    ast::each_subset(item, [&](const ast::Set& inner) { has_no_files(inner, diagnostics); });
  }
  return diagnostics.size() == errors;
}

}  // namespace sched::evaluation
