// RFC 5545.
#include <date/date.h>
#include <fmt/format.h>

#include <unordered_map>

#include "sched/ast/print.hpp"
#include "sched/explain/explain.hpp"
#include "sched/preview/icalendar.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/plural.hpp"

namespace sched {
namespace {

std::string ics_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (c == '\\' || c == ';' || c == ',') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

/// A content line, folded after at most 75 bytes and never inside a character.
std::string ics_line(std::string_view line) {
  constexpr std::size_t most_bytes = 75;
  std::string folded;
  for (std::size_t room = most_bytes; line.size() > room; room = most_bytes - 1) {
    room = character_start(line, room);
    folded.append(line.substr(0, room)).append("\r\n ");
    line.remove_prefix(room);
  }
  return folded.append(line).append("\r\n");
}

std::string ics_date(std::chrono::year_month_day day) { return date::format("%Y%m%d", std::chrono::sys_days{day}); }

std::string ics_instant(Instant at) {
  return date::format("%Y%m%dT%H%M%SZ", std::chrono::floor<std::chrono::seconds>(at));
}

/// What the events of one job share.
struct EventTexts {
  std::string title;
  std::string description;
  std::uint64_t identity = 0;

  EventTexts(const Job& job, std::string_view plan) {
    // Short, since every event repeats it.
    const auto excerpt = [](std::string_view text) { return ics_text(clipped(text, 400)); };
    // With no secret, which a UID could otherwise be tested against.
    const std::string step = job.spec->task ? ast::print_redacted(job.spec->task->action()->step) : "";
    const std::string meaning = excerpt(describe(*job.schedule()));
    title = job.spec->task ? excerpt(job.name) : meaning;
    description = ics_line("DESCRIPTION:" + meaning + (job.spec->task ? "\\n" + excerpt(step) : ""));
    identity = stable_hash(plan.empty() ? job.spec->schedule->canonical() + " do " + step : std::string{plan},
                           name_seed(job.name));
  }
};

}  // namespace

std::string to_icalendar(std::span<const CalendarEvent> events, Instant now, std::string_view plan) {
  std::string out = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//sched//sched//EN\r\nCALSCALE:GREGORIAN\r\n";
  const std::string stamp = ics_instant(now);
  std::unordered_map<const Job*, EventTexts> texts;
  for (const CalendarEvent& event : events) {
    const EventTexts& job = texts.try_emplace(event.job, *event.job, plan).first->second;
    out += fmt::format("BEGIN:VEVENT\r\nDTSTAMP:{}\r\nUID:{:016x}-", stamp, job.identity);
    if (const auto* at = std::get_if<Instant>(&event.when)) {
      out += fmt::format("{}@sched\r\nDTSTART:{}\r\n", at->time_since_epoch().count(), ics_instant(*at));
      out += ics_line("SUMMARY:" + job.title);
    } else {
      const auto [date, runs] = std::get<CalendarEvent::WholeDay>(event.when);
      out += fmt::format("day-{0}@sched\r\nDTSTART;VALUE=DATE:{0}\r\n", ics_date(date));
      out += ics_line(fmt::format("SUMMARY:{} ({})", job.title, ics_text(counted(runs, "run"))));
    }
    out.append(job.description).append("TRANSP:TRANSPARENT\r\nEND:VEVENT\r\n");
  }
  return out + "END:VCALENDAR\r\n";
}

}  // namespace sched
