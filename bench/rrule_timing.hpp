// What sched and libical are both asked of an RRULE. peers/rrule.go asks the same of rrule-go.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <ctime>

/// A listing ends with its thousandth occurrence, or its first from this second on: the start of 2096.
inline constexpr std::int64_t listing_end = 3'976'214'400;
inline constexpr int listing_size = 1000;

/// Prints the nanoseconds of the processor that each answer takes, at best, and the sum of their seconds since 1970.
/// `work(add)` calls `add` with each.
template <class Work>
void time_answers(const Work& work) {
  double least = 1e18;
  std::uint32_t sum = 0;
  for (int attempt = 0; attempt < 10; ++attempt) {
    const std::clock_t began = std::clock();
    double count = 0;
    while (std::clock() - began < CLOCKS_PER_SEC / 50) {
      // Reading the processor's time is slow beside a short listing.
      for (const double enough = count + listing_size; count < enough;) {
        std::uint32_t total = 0;
        int answers = 0;
        work([&](std::int64_t second) {
          total += static_cast<std::uint32_t>(second);
          ++answers;
        });
        sum = total;
        count += answers;
      }
    }
    least = std::min(least, 1e9 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC / count);
  }
  fmt::print("{} {}\n", least, sum);
}

/// The same for the first occurrence after each of a thousand seconds, scattered over the year from `first`.
template <class Next>
void time_searches(std::int64_t first, const Next& next) {
  time_answers([&](const auto& add) {
    for (std::int64_t index = 0; index < listing_size; ++index)
      add(next(first + index * index * 7'368'787 % 31'535'999));
  });
}
