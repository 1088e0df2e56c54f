// remove, pause, resume and trigger: each sends a job's name and reports the result.
#include <fmt/format.h>

#include "remote.hpp"

namespace sched::cli {
namespace {

constexpr Option trigger_wait_option{"--wait", "", "Wait for the run to end; the exit status is 1 unless it is ok"};

std::string result_in_words(const std::string& command, const JsonValue& result) {
  const std::string& job = result["job"].text;
  if (command == "remove") return "removed " + job;
  if (command == "pause") return "paused " + job;
  if (command == "resume") {
    return fmt::format("resumed {}{}{}", job, result["next"].null() ? "" : ", next at ", result["next"].text);
  }
  const std::string& run = result["run"].text;
  if (result["outcome"].null())
    return run.empty() ? fmt::format("triggered {}, which waits its turn", job) : "started " + run;
  const std::string& detail = result["detail"].text;
  return fmt::format("{} {}{}{}", run, result["outcome"].text, detail.empty() ? "" : ": ", detail);
}

Exit run_order(const Arguments& arguments) {
  const std::string& command = arguments.line.front();
  const bool wait = arguments.has(trigger_wait_option);
  const auto show = [&command](const JsonValue& result) { print(printable(result_in_words(command, result)) + '\n'); };
  return relay(arguments, request_named(command).bytes("job", arguments.words.front()).boolean("wait", wait), show,
               wait ? std::nullopt : std::optional{Remote::default_timeout});
}

Subcommand order_command(std::string_view details, std::vector<std::string_view> examples) {
  return {.usage = "NAME",
          .words = {1, 1},
          .details = details,
          .options = {pick_plan_option, pick_state_option, json_option},
          .examples = std::move(examples),
          .run = run_order};
}

Subcommand remove_command() {
  return order_command(
      "The exit status is 1 if the job is unknown or already done. A job of the plan is refused: take it out there.",
      {"sched remove tea"});
}

Subcommand pause_command() {
  return order_command("A run that is going is left alone. The pause holds through restarts.", {"sched pause backup"});
}

Subcommand resume_command() {
  return order_command("What fell due during the pause is recorded as skipped, and does not run.",
                       {"sched resume backup"});
}

Subcommand trigger_command() {
  Subcommand command = order_command("The run uses up none of 'N times', and a paused job can be triggered too.",
                                     {"sched trigger backup", "sched trigger backup --wait && echo saved"});
  command.options.insert(command.options.begin(), trigger_wait_option);
  return command;
}

const Registration remove_registration{"remove", remove_command};
const Registration pause_registration{"pause", pause_command};
const Registration resume_registration{"resume", resume_command};
const Registration trigger_registration{"trigger", trigger_command};

}  // namespace
}  // namespace sched::cli
