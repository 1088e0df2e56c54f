// A cron expression, as the values that each field selects.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "sched/ast/source.hpp"

namespace sched::ast {

/// Sixteen bytes, since its six fields make Cron the largest head, which every rule has room for.
struct CronField {
  std::uint64_t values = 0;     ///< Bit n selects value n. Months count from 1; Sunday is bit 0.
  std::uint16_t step : 15 = 0;  ///< The n of a field that is exactly `*/n`, else 0.
  bool starred : 1 = false;     ///< Starts with `*` or is `?`; decides the either-day and daylight-saving rules.
  std::uint16_t text_size = 0;  ///< Below limits::rule_bytes.
  std::uint32_t text_begin = 0;

  [[nodiscard]] Span span() const { return {text_begin, text_begin + text_size}; }
  void place(Span span) {
    text_begin = span.begin;
    text_size = static_cast<std::uint16_t>(span.end - span.begin);
  }
  bool operator==(const CronField& other) const {
    return values == other.values && step == other.step && starred == other.starred;
  }
};

struct CronYears {
  int first = 1970;
  int last = 9999;
  int step = 1;
  bool operator==(const CronYears&) const = default;
};

struct Cron {
  CronField second{.values = 1};
  CronField minute;
  CronField hour;
  CronField day;
  CronField month;
  CronField weekday;
  std::uint32_t days_before_last = 0;      ///< Bit n is `L-n`; bit 0 is `L`.
  std::uint32_t nearest_weekdays = 0;      ///< Bit n is `nW`; bit 0 is `LW`.
  std::uint64_t ranked_weekdays : 48 = 0;  ///< Bit 8 * rank + weekday is `weekday#rank`; rank 0 is `weekdayL`.
  std::uint8_t nearest_offset = 0;         ///< The n that makes `LW` an `L-nW`.
  std::vector<CronYears> years;            ///< Empty for every year.

  /// Whether one of the day and the weekday is enough.
  [[nodiscard]] bool either_day() const { return !day.starred && !weekday.starred; }
  /// For bit n of `nearest_weekdays`: its day of the month, which is negative from the end.
  [[nodiscard]] int nearest_day(int n) const { return n == 0 ? -1 - nearest_offset : n; }
  [[nodiscard]] bool selects_year(int year) const {
    const auto holds = [year](const CronYears& some) {
      return year >= some.first && year <= some.last && (year - some.first) % some.step == 0;
    };
    return years.empty() || std::ranges::any_of(years, holds);
  }
  bool operator==(const Cron&) const = default;
};

inline constexpr std::array cron_fields{&Cron::second, &Cron::minute, &Cron::hour,
                                        &Cron::day,    &Cron::month,  &Cron::weekday};

/// From the first of two fields to the last, in whichever order they were written.
inline Span span_over(const CronField& one, const CronField& other) {
  return {std::min(one.span().begin, other.span().begin), std::max(one.span().end, other.span().end)};
}

}  // namespace sched::ast
