#include "remote.hpp"
#include "table.hpp"

namespace sched::cli {
namespace {

Exit run_list(const Arguments& arguments) {
  JsonLine request = request_named("list");
  if (!arguments.words.empty()) request.bytes("job", arguments.words.front());
  Table table{{{"JOB"}, {"STATE", true}, {"WAITING"}, {"NEXT"}, {"LAST", true}, {"SCHEDULE"}}};
  const Exit status = relay(arguments, request, [&table](const JsonValue& job) {
    const std::int64_t waiting = job["waiting"].number;
    table.add({job["job"].text, job["state"].text, waiting == 0 ? "" : std::to_string(waiting),
               readable_time(job["next"].text), job["last"].text, job["schedule"].text});
  });
  table.show();
  if (table.empty() && status == Exit::fine && !arguments.json()) print_error("no jobs\n");
  return status;
}

Subcommand list_command() {
  return {.usage = "[NAME]",
          .words = {0, 1},
          .details = "Times are in each job's zone. It also works while the scheduler is down.",
          .options = {pick_plan_option, pick_state_option, json_option},
          .examples = {"sched list", "sched list --plan jobs.sched --json"},
          .run = run_list};
}

const Registration list_registration{"list", list_command};

}  // namespace
}  // namespace sched::cli
