// A block with its names resolved and its items sorted by kind.
#pragma once

#include <algorithm>
#include <compare>
#include <memory>
#include <span>
#include <vector>

#include "sets/by_date.hpp"
#include "sets/dates.hpp"
#include "sets/day_kinds.hpp"

namespace sched::evaluation {

/// Both ends included, and counted from the midnight before it opens. A single time opens and closes at once.
/// On the later days of a weekly window, `opens` is negative.
struct Window {
  TimeOfDay opens = 0;
  TimeOfDay closes = 0;
  auto operator<=>(const Window&) const = default;
};

inline bool covers(std::span<const Window> windows, TimeOfDay time) {
  return std::ranges::any_of(windows,
                             [time](const Window& window) { return time >= window.opens && time <= window.closes; });
}

struct CompiledSet;
using SharedSet = std::shared_ptr<const CompiledSet>;

/// What the days of a set depend on besides the calendar.
struct DayContext {
  Day today = 0;                         ///< Of the job's start.
  std::span<const SharedSet> forbidden;  ///< Their dates are not business days.
};

/// What a set or any of its groups holds.
struct SetTraits {
  bool days = false;  ///< Days of the month, weekdays or dates.
  bool months = false;
  bool beyond_weekdays = false;  ///< Days or months that do not repeat each week.
  bool times = false;            ///< Single times or windows.
  bool windows = false;
  bool overnight = false;
  bool timed_groups = false;
  bool easter = false;
  bool far_from_easter = false;
  bool relative = false;

  SetTraits& operator|=(const SetTraits& other);
  bool operator==(const SetTraits&) const = default;
};

struct CompiledSet {
  DayKinds kinds;
  ByDate<Dates> dates;
  std::vector<Window> times;  ///< In order.
  ByDate<CompiledSet> groups;
  SetTraits traits;
  bool has_date_range = false;     ///< Outside its groups.
  bool has_weekly_window = false;  ///< Outside its groups.
  bool fills_day = false;          ///< It is a whole day of a weekly window.
  bool has_ambiguous_group = false;
  bool has_nested_group = false;  ///< Too deep to evaluate.

  /// Once it has all its items, and before any other use.
  void seal();

  /// Of the days that it allows without its groups.
  [[nodiscard]] const Extent& extent() const { return extent_; }
  [[nodiscard]] Digest digest() const { return digest_; }

  /// Whether it names days other than in its groups.
  [[nodiscard]] bool has_own_days() const { return !kinds.empty() || !dates.empty(); }
  /// A range of dates beside weekdays reads as "both" but would mean "either".
  [[nodiscard]] bool is_ambiguous() const { return has_date_range && kinds.names_weekdays(); }

  /// The days on which it allows something or opens a window.
  [[nodiscard]] DayMask allowed_days(const Month& month, const DayContext& context) const;
  /// The months outside which `allowed_days` is empty, in a leap year or a common one.
  [[nodiscard]] MonthMask possible_months(bool leap) const;
  /// Appends the windows that it opens on `day`; `untimed` stands in where it allows the day but names no time.
  void add_allowed_windows(const Month& month, Day day, const DayContext& context, Window untimed,
                           std::vector<Window>& windows) const;

  /// The days that it forbids whole.
  [[nodiscard]] DayMask forbidden_days(const Month& month, const DayContext& context) const;
  /// Appends the windows that its groups forbid and that open on `day`. Its own `times` hold on every day.
  void add_forbidden_windows(const Month& month, Day day, const DayContext& context,
                             std::vector<Window>& windows) const;

  /// Appends the dates of its own and of its groups.
  void add_dates(std::vector<const Dates*>& all) const;

  bool operator==(const CompiledSet&) const = default;

 private:
  [[nodiscard]] DayMask own_days(const Month& month, const DayContext& context) const;
  [[nodiscard]] DayMask narrowed_days(const Month& month, const DayContext& context) const;
  [[nodiscard]] DayMask holidays(const Month& month, const DayContext& context) const;

  Extent extent_;
  Digest digest_;
};

}  // namespace sched::evaluation
