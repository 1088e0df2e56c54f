// Items of the day-of-month, weekday and month kinds, as masks. A cron expression's day fields are the same thing.
#pragma once

#include <array>
#include <cstdint>

#include "civil.hpp"
#include "sched/ast/box.hpp"
#include "sched/ast/cron.hpp"
#include "sched/ast/set.hpp"

namespace sched::evaluation {

/// Of one month.
struct WorkingDays {
  DayMask all = 0;       ///< Those of the set `workdays`.
  DayMask business = 0;  ///< The same, less the dates that the rule forbids.
};

class DayKinds {
 public:
  /// As all that it holds. A field that selects everything is left out.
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
  [[nodiscard]] bool names_days() const { return names_month_days() || names_weekdays(); }
  [[nodiscard]] bool names_months() const { return months_ != 0; }
  [[nodiscard]] bool empty() const {
    return !names_days() && !names_months() && !(counted_ && counted_->iso_weeks != 0);
  }
  [[nodiscard]] bool repeats_weekly() const {
    return !names_month_days() && !names_months() && weeks_from_end_ == 0 && weeks_ == each_week * (weeks_ & 0x7f);
  }
  /// Whether the functions below look at `working.all`, and at `working.business`.
  [[nodiscard]] bool needs_workdays() const { return names_workdays_; }
  [[nodiscard]] bool needs_holidays() const { return counted_ && counted_->business != RankMasks{}; }

  [[nodiscard]] MonthMask months() const { return names_months() ? months_ : all_months; }
  /// Those of `months` that are long enough for one of its days. A common year has none that a leap year lacks.
  [[nodiscard]] MonthMask possible_months(bool leap) const;

  [[nodiscard]] DayMask month_days(const Month& month, WorkingDays working) const {
    const DayMask plain = days_[static_cast<std::size_t>(month.length - 28)];
    return counted_ ? plain | counted_days(month, working) : plain;
  }

  [[nodiscard]] DayMask weekdays(const Month& month, WorkingDays working) const {
    std::uint64_t days = align(weeks_, month.first);
    if (weeks_from_end_ != 0) days |= align(weeks_from_end_, month.end()) >> (35 - month.length);
    return (static_cast<DayMask>(days) & month.all()) | (names_workdays_ ? working.all : 0);
  }

  /// The days for which every kind that is named holds.
  [[nodiscard]] DayMask all_hold(const Month& month, WorkingDays working) const {
    if (!month.is_in(months())) return 0;
    const DayMask days = named_days(month, working);
    return counted_ && counted_->iso_weeks != 0 ? days & iso_week_days(month) : days;
  }

  /// The days that any one item names.
  [[nodiscard]] DayMask any_holds(const Month& month, WorkingDays working) const {
    if (month.is_in(months_)) return month.all();
    return month_days(month, working) | weekdays(month, working) | (counted_ ? iso_week_days(month) : 0);
  }

 private:
  [[nodiscard]] DayMask named_days(const Month& month, WorkingDays working) const {
    if (!names_weekdays()) return names_month_days() ? month_days(month, working) : month.all();
    if (!names_month_days()) return weekdays(month, working);
    return either_day_ ? month_days(month, working) | weekdays(month, working)
                       : month_days(month, working) & weekdays(month, working);
  }

  /// Bit 7 * week + weekday, for five weeks.
  using Weeks = std::uint64_t;
  static constexpr Weeks each_week = 0x10204081;

  /// Bit n is the (n + 1)th.
  struct RankMasks {
    std::uint32_t from_start = 0;
    std::uint32_t from_end = 0;

    void add(int rank);
    void add(const RankMasks& other);
    [[nodiscard]] DayMask pick(DayMask days) const;
    bool operator==(const RankMasks&) const = default;
  };

  /// The days that depend on where the weekends fall.
  struct Counted {
    RankMasks nearest;
    RankMasks business;
    RankMasks working;            ///< Monday to Friday, holidays or not.
    std::uint64_t iso_weeks = 0;  ///< Bit n is week n.
  };

  /// Turns each week so that it begins on the weekday of `day`.
  static std::uint64_t align(Weeks weeks, Day day) {
    const int turn = weekday_of(day);
    const Weeks low = each_week * (0x7fU >> turn);
    return (weeks >> turn & low) | (weeks << (7 - turn) & (each_week * 0x7f - low));
  }

  Counted& counted();
  [[nodiscard]] DayMask counted_days(const Month& month, WorkingDays working) const;

  [[nodiscard]] DayMask iso_week_days(const Month& month) const;

  Weeks weeks_ = 0;
  Weeks weeks_from_end_ = 0;       ///< The last week is the fifth.
  std::array<DayMask, 4> days_{};  ///< In a month of 28, 29, 30 and 31 days.
  ast::Box<Counted> counted_;
  MonthMask months_ = 0;
  bool names_month_days_ = false;
  bool names_workdays_ = false;
  bool either_day_ = false;  ///< Cron's rule: the day of the month or the weekday is enough.
};

}  // namespace sched::evaluation
