// Counting business days over any distance, and remembering months that take long to work out.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "civil.hpp"

namespace sched::evaluation {

struct BoundRule;

/// The days that `every N business days` counts, both ways from an origin. Safe to share among threads.
class BusinessCount {
 public:
  /// `origin` is a business day of `bound`, which every later call must be given again.
  BusinessCount(const BoundRule& bound, Day origin, int step);

  /// How far into a step `month` begins.
  [[nodiscard]] int phase(const BoundRule& bound, const Month& month) const;
  [[nodiscard]] DayMask days(const BoundRule& bound, const Month& month) const;

 private:
  [[nodiscard]] int before_year(const BoundRule& bound, int year) const;

  int step_;
  int year_;        ///< Of the origin.
  int origin_ = 0;  ///< The business days of that year that come before it.
  mutable std::mutex mutex_;
  // Running totals, by the number of years from the beginning of `year_`.
  mutable std::vector<int> ahead_{0};
  mutable std::vector<int> behind_{0};
};

/// The days of some ten years of months. Any thread may fill it.
class MonthCache {
 public:
  template <class Find>
  [[nodiscard]] DayMask get(const Month& month, const Find& find) const {
    const auto index = static_cast<std::uint32_t>(month.index());
    std::atomic<std::uint64_t>& slot = slots_[index % slots_.size()];
    if (const std::uint64_t known = slot.load(std::memory_order_relaxed); known >> 32 == index)
      return static_cast<DayMask>(known);
    const DayMask days = find();
    slot.store(std::uint64_t{index} << 32 | days, std::memory_order_relaxed);
    return days;
  }

 private:
  mutable std::array<std::atomic<std::uint64_t>, 128> slots_{};  ///< A month's index, and its days.
};

}  // namespace sched::evaluation
