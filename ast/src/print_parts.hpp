// What the printers of schedules, cron and actions share.
#pragma once

#include <bit>
#include <functional>
#include <string>
#include <string_view>

#include "sched/ast/cron.hpp"
#include "sched/ast/value.hpp"

namespace sched::ast {

/// `90 minutes`
std::string print_duration(Duration duration);
/// `[name: value …]`
std::string print_params(const Params& params);
/// `2028-2040/4`, with `to` between the ends of a range.
std::string print_years(const Cron& cron, std::string_view to);

inline std::vector<int> members_of(std::uint64_t bits) {
  std::vector<int> values;
  for (; bits != 0; bits &= bits - 1) values.push_back(std::countr_zero(bits));
  return values;
}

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
