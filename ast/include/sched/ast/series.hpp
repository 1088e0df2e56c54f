// An iCalendar recurrence set (RFC 5545): DTSTART, RRULE, RDATE and EXDATE.
#pragma once

#include <array>
#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sched/ast/box.hpp"
#include "sched/ast/source.hpp"
#include "sched/ast/time.hpp"
#include "sched/ast/value.hpp"

namespace sched::ast {

/// A DATE or a DATE-TIME.
struct SeriesTime {
  std::chrono::local_seconds wall;
  bool is_date = false;
  std::string zone;  ///< Its TZID, or `UTC` for a `Z`. Empty for the rule's own zone.
  Span span;

  [[nodiscard]] std::chrono::local_days day() const { return std::chrono::floor<std::chrono::days>(wall); }
  bool operator==(const SeriesTime& other) const {
    return wall == other.wall && is_date == other.is_date && zone == other.zone;
  }
};

enum class Frequency : std::uint8_t { secondly, minutely, hourly, daily, weekly, monthly, yearly };

/// `-1FR`. A rank of 0 is every such weekday.
struct RRuleDay {
  int rank = 0;
  unsigned weekday = 0;  ///< Sunday is 0.
  auto operator<=>(const RRuleDay&) const = default;
};

/// Each list is in order, and empty if its part is not given. Negative values count from the end.
struct RRule {
  Frequency frequency = Frequency::daily;
  int interval = 1;
  std::optional<Clause<std::uint32_t>> count;
  std::optional<SeriesTime> until;
  std::vector<int> months;
  std::vector<int> weeks;
  std::vector<int> year_days;
  std::vector<int> month_days;
  std::vector<RRuleDay> days;
  std::vector<int> hours;
  std::vector<int> minutes;
  std::vector<int> seconds;
  std::vector<int> positions;
  std::chrono::weekday week_start = std::chrono::Monday;

  [[nodiscard]] bool names_days() const {
    return !weeks.empty() || !year_days.empty() || !month_days.empty() || !days.empty();
  }
  /// Whether a rank in BYDAY counts within the year, and not the month.
  [[nodiscard]] bool ranks_in_year() const;
  /// A second, a minute or an hour; a day for every longer frequency.
  [[nodiscard]] Duration unit() const;
  bool operator==(const RRule&) const = default;
};

/// `rule`, with the days and times that it takes from its DTSTART.
[[nodiscard]] RRule with_defaults(RRule rule, const SeriesTime& start);

/// BYHOUR, BYMINUTE or BYSECOND as the bits of a word.
[[nodiscard]] std::uint64_t bits_of(const std::vector<int>& values);

/// A part of an RRULE that lists numbers. One that takes negative numbers takes no 0.
struct RRuleList {
  std::string_view name;
  std::vector<int> RRule::* values;
  int low;
  int high;
};

inline constexpr std::array<RRuleList, 8> rrule_lists{{{"BYMONTH", &RRule::months, 1, 12},
                                                       {"BYWEEKNO", &RRule::weeks, -53, 53},
                                                       {"BYYEARDAY", &RRule::year_days, -366, 366},
                                                       {"BYMONTHDAY", &RRule::month_days, -31, 31},
                                                       {"BYHOUR", &RRule::hours, 0, 23},
                                                       {"BYMINUTE", &RRule::minutes, 0, 59},
                                                       {"BYSECOND", &RRule::seconds, 0, 59},
                                                       {"BYSETPOS", &RRule::positions, -366, 366}}};
inline constexpr std::array<std::string_view, 7> rrule_frequencies{"SECONDLY", "MINUTELY", "HOURLY", "DAILY",
                                                                   "WEEKLY",   "MONTHLY",  "YEARLY"};
inline constexpr std::array<std::string_view, 7> rrule_weekdays{"SU", "MO", "TU", "WE", "TH", "FR", "SA"};

/// The most that INTERVAL and COUNT may be.
inline constexpr int most_rrule_periods = 999'999'999;

struct Series {
  Box<SeriesTime> start;     ///< Without it, the series starts at the rule's anchor.
  std::vector<RRule> rules;  ///< A ResolvedRule has one at most.
  std::vector<SeriesTime> added;
  std::vector<SeriesTime> excluded;
  Span span;

  [[nodiscard]] bool has_end() const;
  bool operator==(const Series& other) const {
    return start == other.start && rules == other.rules && added == other.added && excluded == other.excluded;
  }
};

/// In iCalendar's own spelling, with a space between two properties.
[[nodiscard]] std::string print(const Series& series);

}  // namespace sched::ast
