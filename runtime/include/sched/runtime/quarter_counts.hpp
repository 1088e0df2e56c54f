// Counts of occurrences by quarter of an hour. Every zone's days begin on one, so they add up exactly to any day.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "sched/evaluator/timeline.hpp"

namespace sched::runtime {

using QuarterHours = std::chrono::duration<std::int64_t, std::ratio<900>>;
using Quarter = std::chrono::sys_time<QuarterHours>;

/// How long counts are kept: 400 whole days in any zone.
inline constexpr std::chrono::days kept_counts{402};

/// Run-length encoded: a regular schedule takes one series, however long it lasts.
struct QuarterCounts {
  /// `length` quarters, `step` apart, with `count` in each.
  struct Repeat {
    Quarter first;
    std::uint32_t step = 1;
    std::uint32_t length = 1;
    std::uint64_t count = 0;

    [[nodiscard]] Quarter at(std::uint32_t index) const { return first + QuarterHours(std::int64_t{step} * index); }
    [[nodiscard]] Quarter last() const { return at(length - 1); }
    bool operator==(const Repeat&) const = default;
  };

  /// In any order, but most compact in order of time.
  void add(Quarter quarter, std::uint64_t count);

  /// Calls `visit(quarter, count)`. A quarter may come more than once.
  template <class Visitor>
  void for_each(const Visitor& visit) const {
    for (const Repeat& each : series) {
      for (std::uint32_t index = 0; index < each.length; ++index) visit(each.at(index), each.count);
    }
  }

  bool operator==(const QuarterCounts&) const = default;
  std::vector<Repeat> series;
};

/// The occurrences from `first` to `last`, or those of the last `kept_counts`. Empty if one quarter holds them all.
/// It costs a step for each quarter that has any.
[[nodiscard]] QuarterCounts count_by_quarter(const Timeline& timeline, const Usage& used, Instant first, Instant last);

}  // namespace sched::runtime
