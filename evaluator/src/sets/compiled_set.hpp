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
  TimeOfDay cut = 0;  ///< For what `except` leaves of a window: how long before `opens` that window opened.
  auto operator<=>(const TimeRange&) const = default;
};

inline constexpr TimeRange all_day{0, day_length - 1};

inline bool covers(std::span<const TimeRange> windows, TimeOfDay time) {
  return std::ranges::any_of(windows,
                             [time](const TimeRange& window) { return time >= window.opens && time <= window.closes; });
}

struct ShiftedMasks {
  ast::DayOffset offset;
  SharedMasks base;

  [[nodiscard]] DayMask days(const Month& month, const DayContext& context) const;
};

struct MaskDifference {
  SharedMasks kept;
  SharedMasks removed;

  /// What is left of `days`, which are some of `kept`.
  [[nodiscard]] DayMask rest_of(DayMask days, const Month& month, DayContext context) const;
  /// What is left of `windows`, which are those of `kept` that open on `day`.
  [[nodiscard]] std::vector<TimeRange> rest_of(std::vector<TimeRange> windows, Day day, DayContext context) const;
};

struct CompiledSet {
  DayKinds kinds;
  ByDate<Dates> dates;
  std::vector<TimeRange> times;  ///< In order.
  ByDate<CompiledSet> groups;
  std::vector<ShiftedMasks> shifts;
  std::vector<MaskDifference> differences;
  SetTraits traits;
  bool fills_day = false;  ///< It is a whole day of a weekly window.

  /// Once it has all its items, and before any other use.
  void seal();

  /// Of the days that it allows without its groups.
  [[nodiscard]] const Extent& extent() const { return extent_; }

  /// Whether it names days other than in its groups.
  [[nodiscard]] bool has_own_days() const { return !kinds.empty() || has_dates() || !differences.empty(); }
  [[nodiscard]] bool has_dates() const { return !dates.empty() || !shifts.empty(); }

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

  /// The dates that it forbids, which are no business days. An offset in business days gives none.
  [[nodiscard]] DayMask holidays(const Month& month, const DayContext& context) const;

  /// Appends the dates of its own and of the sets within it.
  void add_dates(std::vector<const Dates*>& all) const;

 private:
  [[nodiscard]] DayMask own_days(const Month& month, const DayContext& context) const;
  [[nodiscard]] DayMask narrowed_days(const Month& month, const DayContext& context) const;
  [[nodiscard]] DayMask listed_days(const Month& month, const DayContext& context) const;
  [[nodiscard]] DayMask date_days(const Month& month, const DayContext& context) const;
  /// Whether times are taken out of it, or it is what is left of a set with times.
  [[nodiscard]] bool has_timed_difference() const { return !differences.empty() && traits.has(trait::timed_groups); }

  Extent extent_;
};

/// Never null.
[[nodiscard]] SharedMasks compile_set(const ResolvedSet& set);
/// Compiled once, and kept as long as the set.
[[nodiscard]] const SharedMasks& masks_of(const NamedSet& named);

}  // namespace sched::evaluation
