// Items of the date kind.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "civil.hpp"
#include "sched/ast/set.hpp"
#include "sets/by_date.hpp"

namespace sched::evaluation {

/// Easter Sunday in the Gregorian calendar.
[[nodiscard]] Day easter_in(int year);

/// Whether it can fall before February or after September, so that one year's Easter bears on the next or the last.
[[nodiscard]] bool is_far_from_easter(const ast::Date& date);

/// Of a date that recurs. If `year` lacks it, the first day after the place where it would be.
[[nodiscard]] Day day_in(int year, const ast::Date& date);
/// The day that a date names; with no year, the next one on or after `today`.
[[nodiscard]] std::optional<Day> next_day_named(const ast::Date& date, Day today);

/// The dates of one block. Fill it with `add`, then call `seal`.
class Dates {
 public:
  void add(const ast::SingleDate& single);
  void add(const ast::DateRange& range);
  void seal();

  /// The days of `month` in any of `parts`, which count as one set where a date is substituted.
  [[nodiscard]] static DayMask days(const ByDate<Dates>& parts, const Month& month, Day today);

  [[nodiscard]] const Extent& extent() const { return extent_; }
  /// Appends the years in which something that does not recur begins or ends.
  void add_landmarks(std::vector<int>& years) const;

 private:
  /// Whatever must be worked out for each year or each start.
  struct Moving {
    ast::Date first;
    std::optional<ast::Date> last;
    ast::WeekendRule weekend = ast::WeekendRule::none;
    MonthMask months = all_months;
    bool wraps = false;  ///< `last` is in the year after `first`.
    bool strays = true;  ///< It can reach well into a year other than its own.
  };
  struct Found {
    DayMask days = 0;
    DayMask substituted = 0;      ///< Those of `days` that are on a weekend and want another.
    bool may_substitute = false;  ///< A date of this month or the last may want another.
  };

  void add_fixed(Day first, Day last);
  void find(const Month& month, Day today, Found& found) const;
  static void find(const Moving& item, int year, const Month& month, Day today, Found& found);

  std::array<DayMask, 12> yearly_{};
  std::vector<DayRange> fixed_;         ///< In order and apart.
  std::vector<Day> fixed_substituted_;  ///< In order.
  std::vector<Moving> moving_;
  Extent extent_;
  MonthMask substitute_months_ = 0;
};

}  // namespace sched::evaluation
