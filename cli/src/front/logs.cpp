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
  bool any = false;
  bool mid_line = false;
  const TakeLine show = shown(arguments, [&](const JsonValue& item) {
    any = true;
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
  });
  const auto show_at_once = [&show](std::string_view line) {
    show(line);
    flush_output();
  };
  const JsonLine request =
      request_named("follow").bytes("job", arguments.words.front()).boolean("exact", !arguments.json());
  const Exit status = conclude(Remote::chosen(arguments).ask(request, show_at_once, std::nullopt), arguments);
  if (!any && status == Exit::fine && !arguments.json()) print_error("no runs yet\n");
  return status;
}

Exit run_logs(const Arguments& arguments) {
  if (arguments.has(follow_option) || arguments.has(follow_long_option)) return follow_run(arguments);
  const std::string& name = arguments.words.front();
  JsonLine request = request_named("logs").bytes("job", name).boolean("exact", !arguments.json());
  if (const auto most = arguments.number(runs_option)) request.number("n", *most);
  bool any = false;
  bool mid_line = false;
  const Exit status = relay(arguments, request, [&](const JsonValue& run) {
    any = true;
    if (!same_name(run["run"].text, name)) print_heading(run, mid_line);
    if (run["output_dropped"].number != 0) print_error("its output was dropped to stay under --max-output\n");
    const std::string output = run["output"].bytes().value_or("");
    print(output);
    mid_line = !output.empty() && output.back() != '\n';
  });
  if (!any && status == Exit::fine && !arguments.json()) print_error("no runs yet\n");
  return status;
}

Subcommand logs_command() {
  return {.usage = "NAME|RUN",
          .words = {1, 1},
          .details =
              "Output goes to standard output byte for byte, and a heading for each run to standard error.\n"
              "A run is named as 'sched history' shows it. One that is going gives its output so far.\n"
              "--json adds each step's outcome.",
          .options = {follow_option, follow_long_option, runs_option, pick_plan_option, pick_state_option, json_option},
          .examples = {"sched logs backup -n 1", "sched logs backup:12", "sched logs backup -f"},
          .run = run_logs};
}

const Registration logs_registration{"logs", logs_command};

}  // namespace
}  // namespace sched::cli
