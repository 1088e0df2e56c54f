// Items of the day-of-month, weekday and month kinds, as masks. A cron expression's day fields are the same thing.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "civil.hpp"
#include "sched/ast/cron.hpp"
#include "sched/ast/set.hpp"

namespace sched::evaluation {

class CountedUnits;
struct CompiledSet;
using SharedMasks = std::shared_ptr<const CompiledSet>;

/// What the days of a set depend on besides the calendar.
struct DayContext {
  Day today = 0;                           ///< Of the job's start.
  std::span<const SharedMasks> forbidden;  ///< Their dates are not business days.
  const CompiledSet* workdays = nullptr;   ///< Null for Monday to Friday.
  const CountedUnits* counted = nullptr;   ///< If not null, an offset counts only from the days in these.

  [[nodiscard]] DayMask working_days(const Month& month) const;
  [[nodiscard]] DayMask business_days(const Month& month) const;
};

class DayKinds {
 public:
  /// As the items of `cron_days`. It must be all that is added.
  void add(const ast::Cron& cron);
  void add(const ast::MonthDays& days);
  void add(const ast::NearestWeekday& nearest);
  void add(const ast::BusinessDay& business);
  void add(const ast::Weekdays& weekdays);
  void add(const ast::RankedWeekday& ranked);
  void add(const ast::Months& months);
  void add(const ast::IsoWeeks& weeks);
  void add(const DayKinds& other);

  [[nodiscard]] bool names_month_days() const { return names_month_days_; }
  [[nodiscard]] bool names_weekdays() const { return (weeks_ | weeks_from_end_) != 0 || names_workdays_; }
  [[nodiscard]] bool names_months() const { return months_ != 0; }
  [[nodiscard]] bool empty() const {
    return !names_month_days() && !names_weekdays() && !names_months() && iso_weeks_ == 0;
  }
  [[nodiscard]] bool repeats_weekly() const {
    return !names_month_days() && !names_months() && weeks_from_end_ == 0 && weeks_ == each_week * (weeks_ & 0x7f);
  }

  [[nodiscard]] MonthMask months() const { return names_months() ? months_ : all_months; }
  /// Those of `months` that are long enough for one of its days. A common year has none that a leap year lacks.
  [[nodiscard]] MonthMask possible_months(bool leap) const;

  [[nodiscard]] DayMask month_days(const Month& month, const DayContext& context = {}) const {
    const DayMask plain = days_[static_cast<std::size_t>(month.length - 28)];
    return counts_days() ? plain | counted_days(month, context) : plain;
  }

  [[nodiscard]] DayMask weekdays(const Month& month, const DayContext& context = {}) const {
    std::uint64_t days = align(weeks_, month.first);
    if (weeks_from_end_ != 0) days |= align(weeks_from_end_, month.end()) >> (35 - month.length);
    return (static_cast<DayMask>(days) & month.all()) | (names_workdays_ ? context.working_days(month) : 0);
  }

  /// The days for which every kind that is named holds.
  [[nodiscard]] DayMask all_hold(const Month& month, const DayContext& context = {}) const {
    if (!month.is_in(months())) return 0;
    DayMask days = names_month_days() ? month_days(month, context) : month.all();
    if (names_weekdays()) days = either_day_ ? days | weekdays(month, context) : days & weekdays(month, context);
    return iso_weeks_ != 0 ? days & iso_week_days(month) : days;
  }

  /// The days that any one item names.
  [[nodiscard]] DayMask any_holds(const Month& month, const DayContext& context) const {
    if (month.is_in(months_)) return month.all();
    return month_days(month, context) | weekdays(month, context) | (iso_weeks_ != 0 ? iso_week_days(month) : 0);
  }

 private:
  /// Bit 7 * week + weekday, for five weeks.
  using Weeks = std::uint64_t;
  static constexpr Weeks each_week = 0x10204081;
  /// Bit n is the (n + 1)th, and bit 32 + n the same from the end.
  using Ranks = std::uint64_t;

  /// Turns each week so that it begins on the weekday of `day`.
  static std::uint64_t align(Weeks weeks, Day day) {
    const int turn = weekday_of(day);
    const Weeks low = each_week * (0x7fU >> turn);
    return (weeks >> turn & low) | (weeks << (7 - turn) & (each_week * 0x7f - low));
  }

  void add_rank(Ranks& ranks, int rank);
  /// Whether some of its days depend on where the weekends fall.
  [[nodiscard]] bool counts_days() const { return (nearest_ | business_ | working_) != 0; }
  [[nodiscard]] DayMask counted_days(const Month& month, const DayContext& context) const;
  [[nodiscard]] DayMask iso_week_days(const Month& month) const;

  Weeks weeks_ = 0;
  Weeks weeks_from_end_ = 0;       ///< The last week is the fifth.
  std::array<DayMask, 4> days_{};  ///< In a month of 28, 29, 30 and 31 days.
  Ranks nearest_ = 0;
  Ranks business_ = 0;
  Ranks working_ = 0;            ///< Among Monday to Friday, holidays or not.
  std::uint64_t iso_weeks_ = 0;  ///< Bit n is week n.
  MonthMask months_ = 0;
  bool names_month_days_ = false;
  bool names_workdays_ = false;
  bool either_day_ = false;  ///< Cron's rule: the day of the month or the weekday is enough.
};

}  // namespace sched::evaluation
