#include <fmt/format.h>

#include "remote.hpp"

namespace sched::cli {
namespace {

constexpr Option failed_option{"--failed", "", "Only the runs that failed, timed out or were interrupted"};
constexpr Option days_option{"--days", "N", "Count the last N days by outcome, up to 400"};
constexpr Option days_zone_option{"--zone", "ZONE",
                                  "The zone of those days (default: the job's, else TZ or the system's)"};

/// To the millisecond, and without the date if that is the due time's.
std::string time_beside(const std::string& due, const std::string& stamp) {
  constexpr std::size_t date_size = std::string_view{"2027-03-14T"}.size();
  constexpr std::size_t whole_size = std::string_view{"2027-03-14T03:00:00.000"}.size();
  const std::size_t begin = stamp.starts_with(std::string_view{due}.substr(0, date_size)) ? date_size : 0;
  return readable_time(stamp.substr(begin, whole_size - begin));
}

std::string note_on(const JsonValue& run) {
  std::string note = run["cause"].text == "schedule" ? "" : run["cause"].text;
  const auto append = [&note](const std::string& part) { note += (note.empty() ? "" : ", ") + part; };
  if (run["count"].number != 1) {
    const std::string count = run["count"].null() ? "all" : std::to_string(run["count"].number);
    append(fmt::format("{} occurrences up to {}", count, readable_time(run["last_due"].text)));
  }
  if (!run["detail"].text.empty()) append(run["detail"].text);
  return note;
}

void add_record(Table& table, const JsonValue& run) {
  const std::string& due = run["due"].text;
  table.add({run["run"].text, readable_time(due), time_beside(due, run["started"].text),
             time_beside(due, run["ended"].text), readable_duration(run["duration"]), run["outcome"].text,
             run["exit"].null() ? "" : std::to_string(run["exit"].number),
             run["attempt"].number == 0 ? "" : std::to_string(run["attempt"].number), run["node"].text, note_on(run)});
}

void add_day(Table& table, const JsonValue& day) {
  std::string outcomes;
  for (const JsonValue& each : day["outcomes"].items)
    outcomes += fmt::format("{}{} {}", outcomes.empty() ? "" : ", ", each.number, each.key);
  table.add({day["date"].text, std::to_string(day["runs"].number), outcomes});
}

Exit run_days(const Arguments& arguments, std::uint64_t days) {
  if (arguments.has(failed_option) || arguments.has(runs_option))
    refuse("--days counts every outcome, so it takes neither --failed nor -n");
  if (arguments.has(since_option)) refuse("--days takes the place of --since");
  JsonLine request = job_request("days", arguments).number("n", days);
  if (arguments.words.empty() || arguments.has(days_zone_option)) request.text("zone", own_zone(arguments));
  return tabulate(arguments, request, {"DAY", "ALL", "OUTCOMES"}, add_day, "no runs in those days");
}

Exit run_history(const Arguments& arguments) {
  if (const auto days = arguments.number(days_option, 1, 400)) return run_days(arguments, *days);
  if (arguments.has(days_zone_option)) refuse("--zone is the zone of --days", "records are shown in each job's zone");
  JsonLine request = job_request("history", arguments, {failed_option, since_option});
  if (const auto most = arguments.number(runs_option)) request.number("n", *most);
  if (arguments.has(since_option) && arguments.words.empty()) request.text("zone", own_zone(arguments));
  const std::string_view no_runs = arguments.has(since_option) ? "no runs since then" : "no runs yet";
  return tabulate(arguments, request,
                  {"RUN", "DUE", "STARTED", "ENDED", "DURATION", "OUTCOME", "EXIT", "ATTEMPT", "NODE", "NOTE"},
                  add_record, arguments.has(failed_option) ? "no failures" : no_runs);
}

const Registration history_command{
    {.name = "history",
     .usage = "[NAME]",
     .words = {0, 1},
     .details = "Oldest first, with times in each job's zone. It also works while the scheduler is down.\n"
                "'sched logs RUN' prints a run's output, and 'sched rerun RUN' runs it again.",
     .options = with_remote_options({runs_option, failed_option, since_option, days_option, days_zone_option}),
     .examples = {"sched history", "sched history backup -n 100 --json", "sched history --failed --since 24h",
                  "sched history backup --days 30"},
     .run = run_history}};

}  // namespace
}  // namespace sched::cli
