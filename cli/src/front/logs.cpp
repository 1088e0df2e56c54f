#include <fmt/format.h>

#include "remote.hpp"
#include "sched/text/names.hpp"

namespace sched::cli {
namespace {

Exit run_logs(const Arguments& arguments) {
  const std::string& name = arguments.words.front();
  JsonLine request = request_named("logs").bytes("job", name).boolean("exact", !arguments.json());
  if (const auto most = arguments.number(runs_option)) request.number("n", *most);
  bool any = false;
  bool mid_line = false;
  const Exit status = relay(arguments, request, [&](const JsonValue& run) {
    any = true;
    const std::string& detail = run["detail"].text;
    if (!same_name(run["run"].text, name)) {
      const std::string heading = fmt::format("== {}  {}  {}{}{}", run["run"].text, readable_time(run["due"].text),
                                              run["outcome"].text, detail.empty() ? "" : ": ", detail);
      print_error(fmt::format("{}{}\n", std::exchange(mid_line, false) ? "\n" : "", printable(heading)));
    }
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
              "A run is named as 'sched history' shows it. --json adds each step's outcome.",
          .options = {runs_option, pick_plan_option, pick_state_option, json_option},
          .examples = {"sched logs backup -n 1", "sched logs backup:12"},
          .run = run_logs};
}

const Registration logs_registration{"logs", logs_command};

}  // namespace
}  // namespace sched::cli
