// The calendar in the evaluator's own small units: day numbers, times of day, and a month's days as bits.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>

#include "sched/ast/limits.hpp"
#include "sched/ast/time.hpp"
#include "sched/evaluator/bits.hpp"

namespace sched::evaluation {

/// Days since 1 January 1970, on a wall calendar.
using Day = std::int32_t;
/// Milliseconds since a day's midnight. A window that runs past midnight goes on beyond `day_length`.
using TimeOfDay = std::int32_t;
/// Bit n is day n + 1 of a month.
using DayMask = std::uint32_t;
/// Bit n is month n + 1.
using MonthMask = std::uint16_t;

/// Both ends included.
struct DayRange {
  Day first = 0;
  Day last = 0;
};

inline constexpr TimeOfDay second_length = 1000;
inline constexpr TimeOfDay minute_length = 60 * second_length;
inline constexpr TimeOfDay hour_length = 60 * minute_length;
inline constexpr TimeOfDay day_length = 24 * hour_length;
inline constexpr MonthMask all_months = 0xfff;
inline constexpr MonthMask february = 0x2;

/// The calendar repeats, weekdays included, after this many years.
inline constexpr int cycle_years = 400;
inline constexpr std::chrono::days cycle_length{146'097};

/// Rounds down, also below zero.
constexpr std::int64_t modulo(std::int64_t value, std::int64_t divisor) {
  const std::int64_t rest = value % divisor;
  return rest < 0 ? rest + divisor : rest;
}

constexpr Day first_day_of(int year, int month = 1) {
  const std::chrono::sys_days first = std::chrono::year{year} / month / 1;
  return static_cast<Day>(first.time_since_epoch().count());
}

inline constexpr Day final_day = first_day_of(limits::last_year + 1) - 1;

/// Every occurrence, in any zone, lies strictly between these.
inline constexpr Instant min_instant{std::chrono::days{-2}};
inline constexpr Instant max_instant{std::chrono::days{final_day + 3}};

constexpr Instant in_range(Instant at) { return std::clamp(at, min_instant, max_instant); }

constexpr WallTime midnight_of(Day day) { return WallTime{std::chrono::days{day}}; }
constexpr Day day_of(WallTime wall) {
  return static_cast<Day>(std::chrono::floor<std::chrono::days>(wall).time_since_epoch().count());
}
constexpr TimeOfDay time_of(WallTime wall) {
  return static_cast<TimeOfDay>((wall - midnight_of(day_of(wall))).count());
}

constexpr WallTime to_wall(Instant at, Duration offset) { return WallTime{at.time_since_epoch() + offset}; }
constexpr Instant to_instant(WallTime wall, Duration offset) { return Instant{wall.time_since_epoch() - offset}; }

inline constexpr int sunday = 0;
inline constexpr int saturday = 6;
inline constexpr unsigned working_week = 0x3e;  ///< Monday to Friday, where Sunday is bit 0.

/// Day 0 was a Thursday. The whole weeks added keep every day since the year 0 positive.
constexpr int weekday_of(Day day) { return static_cast<int>(static_cast<unsigned>(day + 4 + 7 * 200'000) % 7); }
constexpr Day monday_of(Day day) { return day - weekday_of(day - 1); }
constexpr bool is_leap(int year) { return (year & (year % 25 == 0 ? 15 : 3)) == 0; }

inline constexpr unsigned cycle_months = 12 * cycle_years;
/// The days from the beginning of a cycle to each of its months, and to its end.
extern const std::array<std::uint32_t, cycle_months + 1> month_starts;

struct Month {
  int year = 0;
  int number = 1;  ///< January is 1.
  Day first = 0;
  int length = 0;

  /// The one whose `index()` that is.
  static Month nth(int index) {
    const auto months = static_cast<unsigned>(index - 12 * base_year);
    return in_cycle(months / cycle_months, months % cycle_months);
  }
  static Month at(int year, int number) { return nth(year * 12 + number - 1); }
  static Month of(Day day) {
    constexpr auto cycle_days = static_cast<unsigned>(cycle_length.count());
    const auto days = static_cast<unsigned>(day - base_day);
    const unsigned into = days % cycle_days;
    // No month begins as much as a week from where it would if all were as long, so this is it or the next.
    const unsigned guess = (into + 7) * cycle_months / cycle_days;
    return in_cycle(days / cycle_days, guess - static_cast<unsigned>(into < month_starts[guess]));
  }

  [[nodiscard]] constexpr Day end() const { return first + length; }
  [[nodiscard]] constexpr bool holds(Day day) const { return day >= first && day < end(); }
  [[nodiscard]] constexpr DayMask all() const { return bits(0, length - 1); }
  /// Those of the days `from` to `to` that are in this month.
  [[nodiscard]] constexpr DayMask between(Day from, Day to) const {
    return bits(std::max(from - first, 0), std::min(to - first, length - 1));
  }
  /// The days that fall on `weekdays`, in which Sunday is bit 0.
  [[nodiscard]] constexpr DayMask on(unsigned weekdays) const {
    return static_cast<DayMask>(std::uint64_t{weekdays} * 0x810204081 >> weekday_of(first)) & all();
  }
  [[nodiscard]] constexpr MonthMask bit() const { return static_cast<MonthMask>(1U << (number - 1)); }
  [[nodiscard]] constexpr bool is_in(MonthMask months) const { return has_bit(months, number - 1); }
  /// Months since the year 0.
  [[nodiscard]] constexpr int index() const { return year * 12 + number - 1; }

  [[nodiscard]] Month next(int months = 1) const { return nth(index() + months); }

  /// The day of the `rank`th `weekday`, counted from the end if negative. It may lie outside the month.
  [[nodiscard]] constexpr Day ranked(int rank, int weekday) const {
    const Day week = rank > 0 ? first + 7 * (rank - 1) : end() + 7 * rank;
    return week + static_cast<Day>(modulo(weekday - weekday_of(week), 7));
  }

 private:
  /// Cycles are counted from here, long before any date.
  static constexpr int base_year = -20 * cycle_years;
  static constexpr Day base_day = first_day_of(base_year);

  static Month in_cycle(unsigned cycle, unsigned month) {
    return {base_year + static_cast<int>(cycle * cycle_years + month / 12), static_cast<int>(month % 12 + 1),
            base_day + static_cast<Day>(cycle * cycle_length.count() + month_starts[month]),
            static_cast<int>(month_starts[month + 1] - month_starts[month])};
  }
};

/// The first day from `first` to `last` that is among `days_of(its month)` and that `accept` takes.
std::optional<Day> find_day(Day first, Day last, const auto& days_of, const auto& accept) {
  for (Month month = Month::of(first); month.first <= last; month = month.next()) {
    for (DayMask days = days_of(month) & month.between(first, last); days != 0; days &= days - 1) {
      if (const Day day = month.first + lowest(days); accept(day)) return day;
    }
  }
  return std::nullopt;
}

/// `months`, each moved `by` months later.
constexpr MonthMask shifted(MonthMask months, int by) {
  const auto places = static_cast<int>(modulo(by, 12));
  return static_cast<MonthMask>((months << places | months >> (12 - places)) & all_months);
}

}  // namespace sched::evaluation
