#include "sched/ast/plural.hpp"

#include <fmt/format.h>

namespace sched {

std::string grouped(std::int64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

}  // namespace sched
