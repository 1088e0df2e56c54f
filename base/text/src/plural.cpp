#include "sched/text/plural.hpp"

#include <fmt/format.h>

#include <array>

namespace sched {

std::string grouped(std::int64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string ordinal(int number) {
  constexpr std::array suffixes{"th", "st", "nd", "rd"};
  const bool irregular = number % 10 < 4 && number % 100 / 10 != 1;
  return std::to_string(number) + suffixes.at(irregular ? number % 10 : 0);
}

}  // namespace sched
