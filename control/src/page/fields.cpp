#include "fields.hpp"

#include <date/date.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <sstream>

#include "sched/ast/limits.hpp"

namespace sched::control::page {
namespace {

std::optional<std::chrono::year_month_day> read_day(const std::string& text) {
  std::istringstream stream{text};
  date::sys_days read;
  if (!date::from_stream(stream, "%F", read)) return std::nullopt;
  const std::chrono::year_month_day day{read};
  if (iso_day(day) != text || day.year() < std::chrono::year{limits::first_year}) return std::nullopt;
  return day;
}

}  // namespace

std::chrono::year_month_day day_of(const Request& request) {
  if (const auto day = read_day(request.text("day"))) return *day;
  throw Rejection{"'day' must be a date from 1970-01-01 to 9999-12-31"};
}

std::chrono::year_month month_of(const Request& request) {
  if (const auto day = read_day(request.text("month") + "-01")) return day->year() / day->month();
  throw Rejection{"'month' must be a month from 1970-01 to 9999-12"};
}

std::string iso_day(std::chrono::year_month_day day) {
  return fmt::format("{:04}-{:02}-{:02}", int{day.year()}, unsigned{day.month()}, unsigned{day.day()});
}

plan::Plan load_phrase(Desk& desk, std::string phrase, Instant now) {
  // One phrase, on one line, so that a fault's column alone places it.
  std::ranges::replace_if(phrase, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  const Surroundings around = desk.surroundings();
  const plan::Settings settings{.zones = around.zones,
                                .zone = around.zone,
                                .folder = "/",
                                .now = now,
                                .purpose = plan::Settings::Purpose::preview};
  return plan::load_phrases({"<phrase>", std::move(phrase)}, settings, around.definitions);
}

Slice::Slice(const Request& request, std::size_t rows) : total{rows} {
  begin = static_cast<std::size_t>(request.number("offset", 0, std::numeric_limits<std::int32_t>::max()).value_or(0));
  if (begin >= total) begin = total == 0 ? 0 : (total - 1) / limit * limit;
  end = std::min(begin + limit, total);
}

JsonLine Slice::json(std::span<const JsonLine> rows) const {
  return JsonLine{}
      .number("total", static_cast<std::int64_t>(total))
      .number("offset", static_cast<std::int64_t>(begin))
      .number("limit", limit)
      .objects("rows", rows);
}

void check_wanted(const Request& request) {
  if (request.stop().stop_requested()) throw Rejection{"the client has gone", {}, Status::failed};
}

}  // namespace sched::control::page
