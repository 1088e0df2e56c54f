#include "fields.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

#include "handlers.hpp"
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

RequestedDay::RequestedDay(const Request& request, const Zone& zone) {
  const auto date = day_of(request);
  begin = day_begin(date, zone);
  end = day_begin(std::chrono::sys_days{date} + std::chrono::days{1}, zone);
}

std::chrono::year_month month_of(const Request& request) {
  if (const auto day = read_day(request.text("month") + "-01")) return day->year() / day->month();
  throw Rejection{"'month' must be a month from 1970-01 to 9999-12"};
}

plan::Settings preview_settings(const SchedulerContext& context, Instant now) {
  return {.zones = context.zones,
          .zone = context.zone,
          .folder = "/",
          .now = now,
          .purpose = plan::Settings::Purpose::preview,
          .reads_calendars = false};
}

Source phrase_of(const Request& request) {
  std::string phrase = request.text("phrase");
  std::ranges::replace_if(phrase, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return {"<phrase>", std::move(phrase)};
}

plan::Plan load_phrase(const Source& phrase, const SchedulerContext& context, Instant now) {
  return plan::load_phrases(phrase, preview_settings(context, now), context.definitions);
}

JsonLine explanation_json(const Explanation& explanation, const Schedule& schedule, const Zone& zone) {
  const auto rules = std::views::iota(std::size_t{0}, schedule.size());
  return JsonLine{}
      .text("meaning", explanation.meaning)
      .texts("rules", rules, [&](std::size_t rule) { return schedule.canonical(rule); })
      .text_or_null("cron", explanation.cron)
      .text_or_null("rrule", explanation.rrule)
      .text_or_null("oncalendar", explanation.oncalendar)
      .text("zone", explanation.zone)
      .texts("next", explanation.next, [&](Occurrence run) { return zone.iso(run.at); })
      .texts("notes", explanation.notes, &Note::text);
}

JsonLine runs_row(std::string_view job, const Zone& zone, Instant due, std::uint64_t count) {
  return JsonLine{}.text("job", job).text("due", zone.iso(due)).number("count", count);
}

Slice::Slice(const Request& request, std::size_t rows) : total{rows} {
  begin = static_cast<std::size_t>(request.number("offset", 0, std::numeric_limits<std::int32_t>::max()).value_or(0));
  if (begin >= total) begin = total == 0 ? 0 : (total - 1) / limit * limit;
  end = std::min(begin + limit, total);
}

}  // namespace sched::control::page
