#include "sched/job/links.hpp"

#include <fmt/format.h>

#include "sched/ast/print.hpp"

namespace sched {

std::string Links::after_text() const {
  std::string names;
  for (const std::string& name : upstreams) names.append(names.empty() ? "" : " ").append(ast::print_name(name));
  if (names.empty()) return names;
  return upstreams.size() == 1 ? "after " + names : "after [" + names + "]";
}

std::string Links::head_text(const std::string& schedule) const {
  if (follows()) return after_text();
  return upstreams.empty() ? schedule : schedule + ' ' + after_text();
}

std::string Links::pools_text() const {
  std::string text;
  for (const auto& [name, size] : pools) text += fmt::format("{}{} ({})", text.empty() ? "" : ", ", name, size);
  return text;
}

}  // namespace sched
