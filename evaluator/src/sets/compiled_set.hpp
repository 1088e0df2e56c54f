// A set as masks: its items sorted by kind.
#pragma once

#include <algorithm>
#include <compare>
#include <memory>
#include <span>
#include <vector>

#include "sched/evaluator/resolved_set.hpp"
#include "sets/by_date.hpp"
#include "sets/dates.hpp"
#include "sets/day_kinds.hpp"

namespace sched::evaluation {

/// Both ends included, and counted from the midnight before it opens. A single time opens and closes at once.
/// On the later days of a weekly window, `opens` is negative.
struct TimeRange {
  TimeOfDay opens = 0;
  TimeOfDay closes = 0;
  auto operator<=>(const TimeRange&) const = default;
};

inline bool covers(std::span<const TimeRange> windows, TimeOfDay time) {
  return std::ranges::any_of(windows,
                             [time](const TimeRange& window) { return time >= window.opens && time <= window.closes; });
}

struct CompiledSet;
using SharedMasks = std::shared_ptr<const CompiledSet>;

/// What the days of a set depend on besides the calendar.
struct DayContext {
  Day today = 0;                           ///< Of the job's start.
  std::span<const SharedMasks> forbidden;  ///< Their dates are not business days.
};

struct CompiledSet {
  DayKinds kinds;
  ByDate<Dates> dates;
  std::vector<TimeRange> times;  ///< In order.
  ByDate<CompiledSet> groups;
  SetTraits traits;
  bool fills_day = false;  ///< It is a whole day of a weekly window.

  /// Once it has all its items, and before any other use.
  void seal();

  /// Of the days that it allows without its groups.
  [[nodiscard]] const Extent& extent() const { return extent_; }

  /// Whether it names days other than in its groups.
  [[nodiscard]] bool has_own_days() const { return !kinds.empty() || !dates.empty(); }

  /// The days on which it allows something or opens a window.
  [[nodiscard]] DayMask allowed_days(const Month& month, const DayContext& context) const;
  /// The months outside which `allowed_days` is empty, in a leap year or a common one.
  [[nodiscard]] MonthMask possible_months(bool leap) const;
  /// Appends the windows that it opens on `day`; `untimed` stands in where it allows the day but names no time.
  void add_allowed_windows(const Month& month, Day day, const DayContext& context, TimeRange untimed,
                           std::vector<TimeRange>& windows) const;

  /// The days that it forbids whole.
  [[nodiscard]] DayMask forbidden_days(const Month& month, const DayContext& context) const;
  /// Appends the windows that its groups forbid and that open on `day`. Its own `times` hold on every day.
  void add_forbidden_windows(const Month& month, Day day, const DayContext& context,
                             std::vector<TimeRange>& windows) const;

  /// Appends the dates of its own and of its groups.
  void add_dates(std::vector<const Dates*>& all) const;

 private:
  [[nodiscard]] DayMask own_days(const Month& month, const DayContext& context) const;
  [[nodiscard]] DayMask narrowed_days(const Month& month, const DayContext& context) const;
  [[nodiscard]] DayMask holidays(const Month& month, const DayContext& context) const;

  Extent extent_;
};

/// Never null.
[[nodiscard]] SharedMasks compile_set(const ResolvedSet& set);

}  // namespace sched::evaluation
