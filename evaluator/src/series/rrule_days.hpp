// The days of an RRULE.
#pragma once

#include <vector>

#include "rules/counted_units.hpp"
#include "sched/ast/series.hpp"
#include "sets/day_kinds.hpp"

namespace sched::evaluation {

/// Most rules are `kinds` and `counted`, as one of the dialect is. What BYWEEKNO, BYYEARDAY, BYSETPOS and a rank within
/// the year leave of those is worked out once for each kind of year.
class RRuleDays {
 public:
  /// `rule` has its defaults, and gives each day `times` times before BYSETPOS picks.
  RRuleDays(const ast::RRule& rule, Day start, int times);

  [[nodiscard]] const DayKinds& kinds() const { return kinds_; }
  [[nodiscard]] const CountedUnits& counted() const { return counted_; }

  [[nodiscard]] bool has_table() const { return !table_.empty(); }
  /// Those of `kinds` that the other parts leave. It must have a table.
  [[nodiscard]] DayMask listed(const Month& month) const { return table_[place_of(month)]; }
  /// The table has days in no others.
  [[nodiscard]] MonthMask months() const { return months_; }

  /// Whether BYSETPOS gives each day times of its own.
  [[nodiscard]] bool picks_times() const { return !positions_.empty() && times_ > 1; }
  /// Their places among the day's times, in order.
  [[nodiscard]] std::vector<int> picked_times(Day day) const;

 private:
  static std::size_t place_of(const Month& month);
  template <class Find>
  static std::vector<DayMask> tabulate(const Find& find);

  [[nodiscard]] DayMask find_candidates(const ast::RRule& rule, const Month& month) const;
  [[nodiscard]] DayMask find_picked(const Month& month) const;
  [[nodiscard]] Day week_of(Day day) const;
  [[nodiscard]] DayRange period_of(Day day) const;
  [[nodiscard]] int count_candidates(DayRange days) const;

  DayKinds kinds_;
  CountedUnits counted_;
  ast::Frequency frequency_;
  int week_start_;
  int times_;
  std::vector<int> positions_;       ///< Only for weeks, months and years.
  std::vector<DayMask> candidates_;  ///< The days before BYSETPOS picks.
  std::vector<DayMask> table_;
  MonthMask months_ = all_months;
};

}  // namespace sched::evaluation
