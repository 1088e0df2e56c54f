// What the printers of schedules, cron and actions share.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "sched/ast/value.hpp"

namespace sched::ast {

/// `90 minutes`
std::string print_duration(Duration duration);
/// `[name: value …]`
std::string print_params(const Params& params);

template <class Range, class Spell>
std::string join(const Range& parts, std::string_view separator, Spell spell) {
  std::string text;
  std::string_view before;
  for (const auto& part : parts) {
    text.append(before).append(spell(part));
    before = separator;
  }
  return text;
}

}  // namespace sched::ast
