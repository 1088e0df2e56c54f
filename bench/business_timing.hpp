// What sched and QuantLib are both asked: the same days, in the same order.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

/// Prints the nanoseconds that `answer(day)` takes, at best, and the sum of its answers. Days count from 1970, and
/// are scattered over the ten years from `first`.
template <class Answer>
void time_days(std::int64_t first, const Answer& answer) {
  std::vector<std::int64_t> days(100'000);
  for (std::size_t index = 0; index < days.size(); ++index)
    days[index] = first + static_cast<std::int64_t>(index * index % 3643);
  double least = 1e18;
  std::int64_t sum = 0;
  for (int attempt = 0; attempt < 10; ++attempt) {
    const auto began = std::chrono::steady_clock::now();
    sum = 0;
    for (const std::int64_t day : days) sum += answer(day);
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - began;
    least = std::min(least, took.count() / static_cast<double>(days.size()));
  }
  fmt::print("{} {}\n", least, sum);
}
