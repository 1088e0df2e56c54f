// Numbers as English writes them. A noun's plural adds an `s`.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace sched {

/// `day` for one, else `days`.
[[nodiscard]] std::string plural(std::integral auto count, std::string_view noun) {
  return std::string{noun}.append(count == 1 ? "" : "s");
}

/// `1,440`
[[nodiscard]] std::string grouped(std::int64_t number);

/// `22nd`, of a number that is not negative.
[[nodiscard]] std::string ordinal(int number);

/// `1 day`, `1,440 runs`
[[nodiscard]] std::string counted(std::integral auto count, std::string_view noun) {
  return grouped(static_cast<std::int64_t>(count)) + ' ' + plural(count, noun);
}

}  // namespace sched
