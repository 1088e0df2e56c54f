// Finding, among very many parts of a set, the few that bear on a day or a month.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "civil.hpp"
#include "lists.hpp"

namespace sched::evaluation {

/// Bounds on some days: each is from `first` to `last`, in one of `months`, and one of its `days`.
struct Extent {
  Day first = std::numeric_limits<Day>::max();
  Day last = std::numeric_limits<Day>::min();
  MonthMask months = 0;
  DayMask days = 0;

  static constexpr DayMask any_day = ~DayMask{0};

  static constexpr Extent every_year(MonthMask months, DayMask days = any_day) {
    return {std::numeric_limits<Day>::min(), std::numeric_limits<Day>::max(), months, days};
  }
  static constexpr Extent of(const Month& month) { return {month.first, month.end() - 1, month.bit(), any_day}; }
  static constexpr Extent of(const Month& month, Day day) { return {day, day, month.bit(), month.between(day, day)}; }

  [[nodiscard]] bool meets(const Extent& other) const {
    return first <= other.last && other.first <= last && (months & other.months) != 0 && (days & other.days) != 0;
  }

  Extent& operator|=(const Extent& other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
    months |= other.months;
    days |= other.days;
    return *this;
  }

  auto operator<=>(const Extent&) const = default;
};

/// Distinct shared parts, each of which has an `extent()`. Fill it with `add`, then call `seal`.
template <class Part>
class ByDate {
 public:
  using SharedPart = std::shared_ptr<const Part>;

  void add(SharedPart part) { parts_.push_back(std::move(part)); }
  void add(const ByDate& other) { append(parts_, other.parts_); }

  void seal() {
    if (parts_.size() < 2) return;
    std::ranges::sort(parts_, {}, [](const SharedPart& part) { return std::pair{part->extent(), part.get()}; });
    // Names that lead to the same items by several ways must not multiply them.
    parts_.erase(std::unique(parts_.begin(), parts_.end()), parts_.end());
    runs_.resize(parts_.size() / run_size);
    for (std::size_t place = 0; place < runs_.size() * run_size; ++place)
      runs_[place / run_size] |= parts_[place]->extent();
  }

  [[nodiscard]] auto begin() const { return parts_.begin(); }
  [[nodiscard]] auto end() const { return parts_.end(); }
  [[nodiscard]] std::size_t size() const { return parts_.size(); }
  [[nodiscard]] bool empty() const { return parts_.empty(); }

  /// Calls `visit(part)` for each part that meets `days`.
  template <class Visit>
  void each_near(const Extent& days, const Visit& visit) const {
    for (std::size_t run = 0; run <= runs_.size(); ++run) {
      if (run < runs_.size() && !runs_[run].meets(days)) continue;
      for (std::size_t place = run * run_size; place < std::min((run + 1) * run_size, size()); ++place) {
        if (parts_[place]->extent().meets(days)) visit(*parts_[place]);
      }
    }
  }

 private:
  static constexpr std::size_t run_size = 64;

  std::vector<SharedPart> parts_;  ///< In order of their extents.
  std::vector<Extent> runs_;       ///< The extent of each whole run of `run_size` parts.
};

}  // namespace sched::evaluation
