// Sets of days and times. Every spelling of a set arrives here as a block of items.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "sched/ast/source.hpp"
#include "sched/ast/time.hpp"

namespace sched::ast {

/// `10-Sep-2009`, or `25-Dec` with no year.
struct CalendarDate {
  std::optional<std::chrono::year> year;
  std::chrono::month month{};
  std::chrono::day day{};
  bool operator==(const CalendarDate&) const = default;
};

/// `3rd monday of jan`. A negative rank counts from the month's end.
struct RankedDate {
  int rank = 1;
  std::chrono::weekday weekday{};
  std::chrono::month month{};
  std::optional<std::chrono::year> year;
  bool operator==(const RankedDate&) const = default;
};

/// `100th day of the year`. A negative day counts from the year's end.
struct YearDay {
  int day = 1;
  std::optional<std::chrono::year> year;
  bool operator==(const YearDay&) const = default;
};

/// `easter - 2`.
struct Easter {
  int days_after = 0;
  bool operator==(const Easter&) const = default;
};

/// `today` (0) and `tomorrow` (1), counted from the job's start.
struct RelativeDate {
  int days_after = 0;
  bool operator==(const RelativeDate&) const = default;
};

/// `next tuesday`: the first after the day of the job's start.
struct NextWeekday {
  std::chrono::weekday weekday{};
  bool operator==(const NextWeekday&) const = default;
};

using Date = std::variant<CalendarDate, RankedDate, YearDay, Easter, RelativeDate, NextWeekday>;

/// Whether it is counted from the job's start.
inline bool is_relative(const Date& date) {
  return std::holds_alternative<RelativeDate>(date) || std::holds_alternative<NextWeekday>(date);
}

/// Whether it has no year, and so comes back every year.
inline bool recurs(const Date& date) {
  const auto lacks_year = []<class Form>(const Form& form) {
    if constexpr (requires { form.year; }) {
      return !form.year;
    } else {
      return std::is_same_v<Form, Easter>;
    }
  };
  return std::visit(lacks_year, date);
}

/// `08:00`, as time since midnight.
struct Time {
  Duration of_day{};
  bool operator==(const Time&) const = default;
};

/// `08:00 - 08:20`, both ends included. It runs past midnight if it closes before it opens; `closes` may be 24:00.
struct Window {
  Duration opens{};
  Duration closes{};
  bool operator==(const Window&) const = default;
};

/// `fri 18:00 - mon 06:00`, both ends included, every week. On one weekday it runs round the week if it closes before
/// it opens. `closes` may be 24:00.
struct WeeklyWindow {
  std::chrono::weekday first{};
  Duration opens{};
  std::chrono::weekday last{};
  Duration closes{};
  bool operator==(const WeeklyWindow&) const = default;
};

/// `#15` (first == last), `#1 - #7`, `#25 - #-1`. Negative days count from the month's end; ranges wrap.
struct MonthDays {
  int first = 1;
  int last = 1;
  bool operator==(const MonthDays&) const = default;
};

/// `nearest weekday to #15`; the day may be negative.
struct NearestWeekday {
  int day = 1;
  bool operator==(const NearestWeekday&) const = default;
};

/// `3rd business day`; negative from the month's end. With `skips_holidays` false it is `3rd weekday`,
/// which counts every Monday to Friday.
struct BusinessDay {
  int rank = 1;
  bool skips_holidays = true;
  bool operator==(const BusinessDay&) const = default;
};

/// `mon` (first == last), `fri - mon`.
struct Weekdays {
  std::chrono::weekday first{};
  std::chrono::weekday last{};
  bool operator==(const Weekdays&) const = default;
};

/// `2nd tuesday` of the month; negative from its end. Of the weekday kind.
struct RankedWeekday {
  int rank = 1;
  std::chrono::weekday weekday{};
  bool operator==(const RankedWeekday&) const = default;
};

/// `jan` (first == last), `nov - feb`.
struct Months {
  std::chrono::month first{};
  std::chrono::month last{};
  bool operator==(const Months&) const = default;
};

/// What a date that falls on a weekend adds.
enum class WeekendRule : std::uint8_t { none, observed, substituted };

struct SingleDate {
  Date date;
  WeekendRule weekend = WeekendRule::none;
  bool operator==(const SingleDate&) const = default;
};

/// `24-Dec - 2-Jan`, both ends included. With no years it comes back every year.
struct DateRange {
  Date first;
  Date last;
  bool operator==(const DateRange&) const = default;
};

/// Stands for the items of a named set.
struct SetName {
  std::string name;
  bool operator==(const SetName&) const = default;
};

struct Item;

/// A block. As an item of another block it is a group.
struct Set {
  std::vector<Item> items;
  Span span;
  bool operator==(const Set& other) const;
};

struct Item {
  std::variant<Time, Window, MonthDays, NearestWeekday, BusinessDay, Weekdays, RankedWeekday, Months, SingleDate,
               DateRange, WeeklyWindow, Set, SetName>
      value;
  Span span;
  bool operator==(const Item& other) const { return value == other.value; }
};

inline bool Set::operator==(const Set& other) const { return items == other.items; }

/// Calls `visit(name, span, depth)` for each name among `items`; `depth` counts the groups around it.
template <class Visit>
void each_name(std::span<const Item> items, const Visit& visit, int depth = 0) {
  for (const Item& item : items) {
    if (const auto* name = std::get_if<SetName>(&item.value)) visit(name->name, item.span, depth);
    if (const auto* group = std::get_if<Set>(&item.value)) each_name(group->items, visit, depth + 1);
  }
}

}  // namespace sched::ast
