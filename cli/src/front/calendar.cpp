#include "sched/evaluator/calendar.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "common/output.hpp"
#include "month_painter.hpp"
#include "sched/ast/limits.hpp"
#include "sched/preview/icalendar.hpp"
#include "sched/text/plural.hpp"
#include "subject.hpp"

namespace sched::cli {
namespace {

using std::chrono::months;
using std::chrono::year_month;

constexpr Option month_option{"--month", "YYYY-MM", "The first month to show (default: this one)"};
constexpr Option months_option{"--months", "N", "How many months to show (default: 1)"};
constexpr Option ics_option{"--ics", "", "Print the runs as iCalendar"};

constexpr std::size_t runs_in_a_json_day = 100;
constexpr std::uint64_t events_of_one_job = 10'000;
constexpr std::size_t events_in_all = 100'000;

void print_days_json(const Subject& subject, const Zone& zone, year_month month,
                     const std::vector<Timetable::DayRuns>& days) {
  const auto run_json = [&](const Timetable::JobRun& run) {
    return JsonLine{}.text("at", zone.iso(run.at)).text_or_null("job", subject.shown_name(subject.jobs[run.job]));
  };
  for (int number = 1; const Timetable::DayRuns& day : days) {
    JsonLine json;
    json.text("date", iso_day(month / number++)).number("count", day.runs).number("jobs", day.jobs);
    print(
        (day.runs > runs_in_a_json_day ? json.raw("runs", "null") : json.objects("runs", day.listed, run_json)).line());
  }
}

/// A job with too many runs gets an event for each day in place of each run.
std::vector<CalendarEvent> events_of(const Subject& subject, const Timetable& timetable, const Zone& zone,
                                     year_month first, year_month end) {
  std::vector<MonthGrid> grids;
  for (year_month month = first; month != end; month += months{1}) grids.emplace_back(month, zone);
  std::vector<CalendarEvent> events;
  Reports warnings;
  for (std::size_t i = 0; i < subject.jobs.size(); ++i) {
    const Job& job = subject.jobs[i];
    std::vector<CalendarEvent> whole_days;
    std::uint64_t total = 0;
    std::chrono::local_days date{first / 1};
    for (const MonthGrid& grid : grids) {
      for (const std::uint64_t runs : timetable.count(i, grid)) {
        if (runs != 0) whole_days.push_back({&job, CalendarEvent::WholeDay{std::chrono::year_month_day{date}, runs}});
        total += runs;
        ++date;
      }
    }
    if (total > events_of_one_job) {
      events.insert(events.end(), whole_days.begin(), whole_days.end());
      warnings.push_back(
          remark(Severity::warning,
                 fmt::format("{} has {}, so each day's are exported as one event",
                             subject.shows_names() ? "'" + job.name + "'" : "the schedule", counted(total, "run")),
                 fmt::format("a job gets an event for each run up to {}", counted(events_of_one_job, "run"))));
    } else {
      std::vector<Timetable::JobRun> runs;
      timetable.list(i, grids.front().day_begin(0), total, runs);
      for (const Timetable::JobRun& run : runs) events.push_back({&job, run.at});
    }
    if (events.size() > events_in_all) {
      refuse(fmt::format("the export would have more than {}", counted(events_in_all, "event")),
             "export fewer months or fewer jobs");
    }
  }
  print_reports(warnings, false);
  return events;
}

year_month first_month(const Arguments& arguments, std::chrono::year_month_day today) {
  const auto text = arguments.value(month_option);
  const auto day = text ? parse_iso_day(*text + "-01") : today;
  if (!day) {
    refuse(fmt::format("--month: expected a month from 1970-01 to 9999-12, found '{}'", *text), "write it as YYYY-MM");
  }
  return day->year() / day->month();
}

/// `--zone`, or else the zone that all the rules share, or else the default one.
Zone zone_shown(const Subject& subject, const Arguments& arguments, const plan::Settings& settings) {
  if (arguments.has(zone_option) || subject.jobs.empty()) return settings.zone;
  const Zone& first = subject.jobs.front().spec->schedule->zone();
  for (const Job& job : subject.jobs) {
    const Schedule& schedule = *job.spec->schedule;
    for (std::size_t rule = 0; rule < schedule.size(); ++rule) {
      if (schedule.zone(rule).name() != first.name()) return settings.zone;
    }
  }
  return first;
}

/// For months with no run: says where the runs are, and returns whether there is any.
bool tell_next_run(const Timetable& timetable, const Zone& zone, bool json) {
  std::string next;
  timetable.each([&](std::size_t /*job*/, const Occurrence& run) {
    next = zone.iso(run.at);
    return false;
  });
  if (next.empty()) {
    warn("no run is to come", "'sched explain' says why", json);
    return false;
  }
  const std::string month = next.substr(0, next.find('-') + 3);
  warn("no run falls in that time; the next is at " + next, "see it with --month " + month, json);
  return true;
}

/// Where its files are, however their paths were written. Empty if it has none.
std::string plan_identity(const Subject& subject) {
  std::set<std::string> paths;
  for (const std::string& path : subject.paths) {
    // A pipe has another name each time. A link, such as `current`, keeps its name from one release to the next.
    if (std::filesystem::is_regular_file(path) || std::filesystem::is_directory(path))
      paths.insert((std::filesystem::absolute(path) / "").lexically_normal().string());
  }
  return fmt::format("{}", fmt::join(paths, "\n"));
}

Exit run_calendar(const Arguments& arguments) {
  const bool json = arguments.json();
  if (arguments.has(ics_option) && json) refuse("--ics and --json are two formats", "give one of them");
  const plan::Settings settings = settings_from(arguments, plan::Settings::Purpose::preview);
  const months span{arguments.number(months_option, 1, 1200).value_or(1)};
  const Subject subject = read_subject(arguments, settings);
  tell_assumptions(subject, arguments);
  const Timetable timetable{subject.jobs, standings(subject, arguments, settings)};
  const Zone zone = zone_shown(subject, arguments, settings);
  const std::chrono::year_month_day today{std::chrono::floor<std::chrono::days>(zone.wall_time(settings.now))};
  const year_month first = first_month(arguments, today);
  const year_month end = std::min(first + span, std::chrono::year{limits::last_year + 1} / 1);

  if (arguments.has(ics_option)) {
    const std::vector<CalendarEvent> events = events_of(subject, timetable, zone, first, end);
    if (events.empty()) {
      tell_next_run(timetable, zone, json);
      return Exit::failed;
    }
    print(to_icalendar(events, settings.now, plan_identity(subject)));
    return Exit::fine;
  }
  bool any = false;
  for (year_month month = first; month != end; month += months{1}) {
    const auto days = timetable.days({month, zone}, json ? runs_in_a_json_day : runs_in_a_cell);
    any = any || std::ranges::any_of(days, [](const Timetable::DayRuns& day) { return day.runs != 0; });
    if (json) {
      print_days_json(subject, zone, month, days);
    } else {
      print((month == first ? "" : "\n") + paint_month(subject, zone, month, days, today));
    }
  }
  return any || tell_next_run(timetable, zone, json) ? Exit::fine : Exit::failed;
}

const Registration calendar_command{{.name = "calendar",
                                     .usage = "PHRASE|PLAN",
                                     .words = {0, any_number},
                                     .details = "Shows the coming runs. A day with more than four shows their number.",
                                     .options = with_subject_options({month_option, months_option, ics_option}),
                                     .examples = {"sched calendar 'every month on last business day at 5pm' --months 3",
                                                  "sched calendar jobs.sched --month 2027-12",
                                                  "sched calendar jobs.sched --months 12 --ics > jobs.ics"},
                                     .run = run_calendar}};

}  // namespace
}  // namespace sched::cli
