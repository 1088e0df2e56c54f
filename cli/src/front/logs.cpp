#include <fmt/format.h>

#include "remote.hpp"
#include "sched/text/names.hpp"

namespace sched::cli {
namespace {

constexpr Option follow_option{"-f", "", "Follow the run that is going, or else the next, until it ends"};
constexpr Option follow_long_option{"--follow", "", "The same as -f"};

void print_heading(const JsonValue& run, bool mid_line) {
  const std::string& detail = run["detail"].text;
  const std::string heading = fmt::format("== {}  {}  {}{}{}", run["run"].text, readable_time(run["due"].text),
                                          run["outcome"].text, detail.empty() ? "" : ": ", detail);
  print_error(fmt::format("{}{}\n", mid_line ? "\n" : "", printable(heading)));
}

Exit follow_run(const Arguments& arguments) {
  if (arguments.has(runs_option)) refuse("-f follows one run, so it takes no -n");
  bool mid_line = false;
  const auto show = [&](const JsonValue& item) {
    const std::string& event = item["event"].text;
    if (event == "waiting") {
      print_error(printable(fmt::format("no run of {} is going; waiting for the next", item["job"].text)) + '\n');
    } else if (event == "output") {
      const std::string output = item["output"].bytes().value_or("");
      print(output);
      mid_line = !output.ends_with('\n');
    } else if (event == "ended" || item["record"]["outcome"].text == "running") {
      print_heading(item["record"], mid_line);
    }
  };
  return relay(arguments, job_request("follow", arguments).boolean("exact", !arguments.json()), show, "no runs yet",
               true);
}

Exit run_logs(const Arguments& arguments) {
  if (arguments.has(follow_option) || arguments.has(follow_long_option)) return follow_run(arguments);
  const std::string& name = arguments.words.front();
  JsonLine request = job_request("logs", arguments).boolean("exact", !arguments.json());
  if (const auto most = arguments.number(runs_option)) request.number("n", *most);
  bool mid_line = false;
  const auto show = [&](const JsonValue& run) {
    if (!same_name(run["run"].text, name)) print_heading(run, mid_line);
    if (run["output_dropped"].number != 0) print_error("its output was dropped to stay under --max-output\n");
    const std::string output = run["output"].bytes().value_or("");
    print(output);
    mid_line = !output.empty() && output.back() != '\n';
  };
  return relay(arguments, request, show, "no runs yet");
}

const Registration logs_command{
    {.name = "logs",
     .usage = "NAME|RUN",
     .words = {1, 1},
     .details = "Output goes to standard output byte for byte, and a heading for each run to standard error.\n"
                "A run is named as 'sched history' shows it. One that is going gives its output so far.\n"
                "--json adds each step's outcome.",
     .options = with_remote_options({follow_option, follow_long_option, runs_option}),
     .examples = {"sched logs backup -n 1", "sched logs backup:12", "sched logs backup -f"},
     .run = run_logs}};

}  // namespace
}  // namespace sched::cli
