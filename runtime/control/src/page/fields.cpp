#include "fields.hpp"

#include <algorithm>
#include <limits>

#include "sched/evaluator/calendar.hpp"

namespace sched::control::page {
namespace {

std::optional<std::chrono::year_month_day> read_day(const std::string& text) {
  const auto day = parse_iso_day(text);
  return day && iso_day(*day) == text ? day : std::nullopt;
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

plan::Plan load_phrase(SchedulerView& view, std::string phrase, Instant now) {
  // One phrase, on one line, so that a fault's column alone places it.
  std::ranges::replace_if(phrase, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  const SchedulerContext around = view.surroundings();
  const plan::Settings settings{.zones = around.zones,
                                .zone = around.zone,
                                .folder = "/",
                                .now = now,
                                .purpose = plan::Settings::Purpose::preview,
                                .reads_calendars = false};
  return plan::load_phrases({"<phrase>", std::move(phrase)}, settings, around.definitions);
}

JsonLine runs_row(std::string_view job, const Zone& zone, Instant due, std::uint64_t count) {
  return JsonLine{}.text("job", job).text("due", zone.iso(due)).number("count", count);
}

Slice::Slice(const Request& request, std::size_t rows) : total{rows} {
  begin = static_cast<std::size_t>(request.number("offset", 0, std::numeric_limits<std::int32_t>::max()).value_or(0));
  if (begin >= total) begin = total == 0 ? 0 : (total - 1) / limit * limit;
  end = std::min(begin + limit, total);
}

JsonLine Slice::json(std::span<const JsonLine> rows) const {
  return JsonLine{}.number("total", total).number("offset", begin).number("limit", limit).objects("rows", rows);
}

}  // namespace sched::control::page
