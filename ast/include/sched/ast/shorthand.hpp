// Short words that mean something unless a plan gives a set that name.
#pragma once

#include <string_view>
#include <vector>

#include "sched/ast/set.hpp"

namespace sched::ast {

/// The days of `MWF`, `TuTh` or `M-F`. Empty for any other word, and for one that can be read in two ways.
[[nodiscard]] std::vector<Weekdays> weekdays_spelled(std::string_view letters);

/// The zone of `ET` or `Pacific`. Empty for any other word.
[[nodiscard]] std::string_view zone_spelled(std::string_view word);

}  // namespace sched::ast
