#include <fmt/format.h>

#include "remote.hpp"
#include "table.hpp"

namespace sched::cli {
namespace {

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

Exit run_history(const Arguments& arguments) {
  JsonLine request = request_named("history");
  if (!arguments.words.empty()) request.bytes("job", arguments.words.front());
  if (const auto most = arguments.number(runs_option)) request.number("n", *most);
  Table table{{{"RUN"}, {"DUE"}, {"STARTED"}, {"ENDED"}, {"OUTCOME", true}, {"EXIT"}, {"ATTEMPT"}, {"NODE"}, {"NOTE"}}};
  const Exit status = relay(arguments, request, [&table](const JsonValue& run) {
    const std::string& due = run["due"].text;
    table.add({run["run"].text, readable_time(due), time_beside(due, run["started"].text),
               time_beside(due, run["ended"].text), run["outcome"].text,
               run["exit"].null() ? "" : std::to_string(run["exit"].number),
               run["attempt"].number == 0 ? "" : std::to_string(run["attempt"].number), run["node"].text,
               note_on(run)});
  });
  table.show();
  if (table.empty() && status == Exit::fine && !arguments.json()) print_error("no runs yet\n");
  return status;
}

Subcommand history_command() {
  return {.usage = "[NAME]",
          .words = {0, 1},
          .details = "Oldest first, with times in each job's zone. It also works while the scheduler is down.",
          .options = {runs_option, pick_plan_option, pick_state_option, json_option},
          .examples = {"sched history", "sched history backup -n 100 --json"},
          .run = run_history};
}

const Registration history_registration{"history", history_command};

}  // namespace
}  // namespace sched::cli
