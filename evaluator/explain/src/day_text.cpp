// Months and days as a calendar shows and takes them.
#include <fmt/format.h>

#include <charconv>

#include "sched/ast/limits.hpp"
#include "sched/evaluator/calendar.hpp"
#include "sched/explain/words.hpp"

namespace sched {

std::string month_title(std::chrono::year_month month) {
  return explaining::name_of(month.month()) + ' ' + std::to_string(int{month.year()});
}

std::string iso_day(std::chrono::year_month_day day) {
  return fmt::format("{:04}-{:02}-{:02}", int{day.year()}, unsigned{day.month()}, unsigned{day.day()});
}

std::optional<std::chrono::year_month_day> parse_iso_day(std::string_view text) {
  const char* next = text.data();
  const char* const end = next + text.size();
  std::uint16_t year = 0;
  std::uint8_t month = 0;
  std::uint8_t day = 0;
  const auto number = [&](auto& value) {
    const auto [stop, error] = std::from_chars(next, end, value);
    next = stop;
    return error == std::errc{};
  };
  const auto dash = [&] {
    const bool found = next != end && *next == '-';
    next += found ? 1 : 0;
    return found;
  };
  if (!number(year) || !dash() || !number(month) || !dash() || !number(day) || next != end) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year{year} / month / day;
  return year >= limits::first_year && year <= limits::last_year && date.ok() ? std::optional{date} : std::nullopt;
}

}  // namespace sched
