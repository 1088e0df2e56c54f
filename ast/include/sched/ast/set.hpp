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

/// `next tuesday`: the first after the day of the job's start. `a week from friday` has days after it.
struct NextWeekday {
  std::chrono::weekday weekday{};
  int days_after = 0;
  bool operator==(const NextWeekday&) const = default;
};

/// `the end of this month`, `the start of next week`, seen from the job's start. Weeks begin on Monday.
struct PeriodEdge {
  enum class Unit : std::uint8_t { week, month, quarter, year };
  Unit unit = Unit::month;
  bool next = false;
  bool end = true;
  bool operator==(const PeriodEdge&) const = default;
};

using Date = std::variant<CalendarDate, RankedDate, YearDay, Easter, RelativeDate, NextWeekday, PeriodEdge>;

/// Whether it is counted from the job's start.
inline bool is_relative(const Date& date) {
  return std::holds_alternative<RelativeDate>(date) || std::holds_alternative<NextWeekday>(date) ||
         std::holds_alternative<PeriodEdge>(date);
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
  bool business = false;  ///< `business days`: Monday to Friday, unless `workdays` is defined otherwise.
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

/// `week 1`, `weeks 51 - 2`, by ISO 8601; ranges wrap. `odd weeks` and `even weeks` have a step of 2.
struct IsoWeeks {
  int first = 1;
  int last = 1;
  int step = 1;
  bool operator==(const IsoWeeks&) const = default;
};

inline constexpr int last_iso_week = 53;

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

/// `%shutdowns.ics matching "closed"`. A plan replaces it by the file's dates before the set is resolved.
struct SetFile {
  std::string path;
  std::vector<std::string> matching;  ///< If there are any, an event must match one.
  bool operator==(const SetFile&) const = default;
};

/// `2 business days before`, `the friday after`. The count leaves out the day from which it starts.
struct DayOffset {
  /// A `weekday` is any of Monday to Friday; a `named_weekday` is the one in `named`.
  enum class Unit : std::uint8_t { day, business_day, weekday, named_weekday };
  int count = 1;  ///< Negative for `before`.
  Unit unit = Unit::day;
  std::chrono::weekday named{0U};
  bool operator==(const DayOffset&) const = default;
};

struct Item;

/// A block. As an item of another block it is a group.
struct Set {
  std::vector<Item> items;
  Span span;
  bool operator==(const Set& other) const;
};

/// The days at an offset from each day that `base` allows. Of the date kind.
struct Shifted {
  DayOffset offset;
  Set base;
  bool operator==(const Shifted&) const = default;
};

/// `[kept except removed]`: the only item of its block. `removed` is read as a forbidden block is.
struct Difference {
  Set kept;
  Set removed;
  bool operator==(const Difference&) const = default;
};

struct Item {
  std::variant<Time, Window, MonthDays, NearestWeekday, BusinessDay, Weekdays, RankedWeekday, Months, SingleDate,
               DateRange, WeeklyWindow, Set, SetName, IsoWeeks, Shifted, Difference, SetFile>
      value;
  Span span;
  bool operator==(const Item& other) const { return value == other.value; }
};

inline bool Set::operator==(const Set& other) const { return items == other.items; }

/// Calls `visit(set)` for each block directly within `item`, which is an Item or a const one.
template <class AnyItem, class Visit>
void each_subset(AnyItem& item, const Visit& visit) {
  if (auto* group = std::get_if<Set>(&item.value)) visit(*group);
  if (auto* shifted = std::get_if<Shifted>(&item.value)) visit(shifted->base);
  if (auto* difference = std::get_if<Difference>(&item.value)) {
    visit(difference->kept);
    visit(difference->removed);
  }
}

/// Calls `visit(name, span, depth)` for each name among `items`; `depth` counts the blocks around it.
template <class Visit>
void each_name(std::span<const Item> items, const Visit& visit, int depth = 0) {
  for (const Item& item : items) {
    if (const auto* name = std::get_if<SetName>(&item.value)) visit(name->name, item.span, depth);
    each_subset(item, [&](const Set& inner) { each_name(inner.items, visit, depth + 1); });
  }
}

}  // namespace sched::ast
