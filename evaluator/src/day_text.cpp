// Months and days as a calendar shows and takes them.
#include <date/date.h>

#include <sstream>

#include "sched/ast/limits.hpp"
#include "sched/evaluator/calendar.hpp"

namespace sched {

std::string month_title(std::chrono::year_month month) {
  return date::format("%B %Y", std::chrono::sys_days{month / 1});
}

std::string iso_day(std::chrono::year_month_day day) { return date::format("%F", std::chrono::sys_days{day}); }

std::optional<std::chrono::year_month_day> parse_iso_day(std::string_view text) {
  std::istringstream input{std::string{text}};
  date::sys_days day;
  date::from_stream(input, "%F", day);
  if (input.fail() || input.peek() != std::istringstream::traits_type::eof()) return std::nullopt;
  const std::chrono::year_month_day civil{day};
  return int{civil.year()} >= limits::first_year ? std::optional{civil} : std::nullopt;
}

}  // namespace sched
