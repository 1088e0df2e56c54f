// A date or a range of dates, as a spreadsheet or a person writes it.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sched::plan {

enum class DayOrder : std::uint8_t { day_first, month_first };

struct WrittenDate {
  int year = 0;
  int month = 0;  ///< If `in_doubt`, these two are as if the day came first.
  int day = 0;
  bool in_doubt = false;    ///< All in figures, with the year last.
  bool short_year = false;  ///< The year has two digits, and is taken to be from 2000 on.
  bool has_time = false;    ///< A time of day follows that is not the day's start or end.
  std::optional<std::chrono::weekday> weekday;

  /// It may not exist.
  [[nodiscard]] std::chrono::year_month_day date(DayOrder order) const;
};

struct DateCell {
  WrittenDate first;
  std::optional<WrittenDate> last;
  bool labelled = false;  ///< Other words follow.
};

/// Nothing unless the text begins with a date or a range, and what follows cannot be more of it.
[[nodiscard]] std::optional<DateCell> read_date_cell(std::string_view text);

/// Whether a text that is no date looks like a try at one.
[[nodiscard]] bool resembles_date(std::string_view text);

}  // namespace sched::plan
