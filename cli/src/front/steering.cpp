// The commands that steer jobs that are there: each sends its names and reports the results.
#include <fmt/format.h>

#include "common/inputs.hpp"
#include "remote.hpp"

namespace sched::cli {
namespace {

constexpr Option trigger_wait_option{"--wait", "", "Wait for the run to end; the exit status is 1 unless it is ok"};
constexpr Option alone_option{"--alone", "", "Do not carry on to the jobs that are after it"};
constexpr Option remove_prefix_option{"--prefix", "TEXT", "Every added job whose name begins so"};
constexpr Option pause_all_option{"--all", "", "Every job that has runs left"};
constexpr Option resume_all_option{"--all", "", "Every job that is paused"};
constexpr Option pause_for_option{"--for", "DURATION", "End the pause by itself after so long"};
constexpr Option pause_until_option{"--until", "MOMENT", "End the pause by itself then; a time alone is the next such"};
constexpr Option moment_zone_option{"--zone", "ZONE", "The zone of that moment (default: the job's)"};

std::string result_in_words(const std::string& command, const JsonValue& result) {
  const std::string& job = result["job"].text;
  if (command == "remove") return "removed " + job;
  if (command == "pause")
    return fmt::format("paused {}{}{}", job, result["until"].null() ? "" : " until ", result["until"].text);
  if (command == "resume") {
    return fmt::format("resumed {}{}{}", job, result["next"].null() ? "" : ", next at ", result["next"].text);
  }
  const std::string& run = result["run"].text;
  if (command == "stop" && run.empty()) return fmt::format("{}: {}", job, result["detail"].text);
  if (result["outcome"].null()) {
    return run.empty() ? fmt::format("triggered {}, which waits its turn", job) : "started " + run;
  }
  const std::string& detail = result["detail"].text;
  return fmt::format("{} {}{}{}", run, result["outcome"].text, detail.empty() ? "" : ": ", detail);
}

Exit send_command(const Arguments& arguments, JsonLine request) {
  const bool wait = arguments.has(trigger_wait_option);
  pass_on(arguments, moment_zone_option, request);
  if (arguments.has(alone_option)) request.boolean("alone", true);
  bool any = false;
  const auto show = [&](const JsonValue& result) {
    any = true;
    print(printable(result_in_words(arguments.line.front(), result)) + '\n');
  };
  const bool unhurried = wait || arguments.has(pause_all_option);
  const Exit status = relay(arguments, request.boolean("wait", wait), show,
                            unhurried ? std::nullopt : std::optional{Remote::default_timeout});
  if (!any && status == Exit::fine && !arguments.json())
    print_error(fmt::format("no job to {}\n", arguments.line.front()));
  return status;
}

JsonLine request_for_word(const Arguments& arguments, std::string_view member = "job") {
  return request_named(arguments.line.front()).bytes(member, arguments.words.front());
}

Exit run_for_job(const Arguments& arguments) { return send_command(arguments, request_for_word(arguments)); }

Exit run_remove(const Arguments& arguments) {
  const bool by_prefix = arguments.has(remove_prefix_option);
  if (!by_prefix && arguments.words.empty()) refuse_lack(arguments.line.front(), "NAME");
  if (by_prefix && !arguments.words.empty()) refuse("--prefix takes no names");
  if (arguments.words.size() == 1) return run_for_job(arguments);
  JsonLine request = request_named("remove");
  pass_on(arguments, remove_prefix_option, request);
  return send_command(arguments, by_prefix ? request : request.texts("jobs", arguments.words));
}

Exit run_rerun(const Arguments& arguments) { return send_command(arguments, request_for_word(arguments, "run")); }

Exit run_trigger(const Arguments& arguments) {
  JsonLine request = request_for_word(arguments);
  pass_on(arguments, due_option, request);
  if (arguments.has(with_option)) request.raw("params", params_json(arguments));
  return send_command(arguments, std::move(request));
}

Exit run_for_jobs(const Arguments& arguments) {
  const bool all = arguments.has(pause_all_option);
  if (!all && arguments.words.empty()) refuse_lack(arguments.line.front(), "NAME or --all");
  if (all && !arguments.words.empty()) refuse("--all takes no names");
  if (arguments.has(pause_for_option) && arguments.has(pause_until_option)) refuse("give --for or --until, not both");
  JsonLine request = request_named(arguments.line.front());
  if (all) {
    request.boolean("all", true);
  } else if (arguments.words.size() == 1) {
    request.bytes("job", arguments.words.front());
  } else {
    request.texts("jobs", arguments.words);
  }
  pass_on(arguments, pause_for_option, request);
  pass_on(arguments, pause_until_option, request);
  return send_command(arguments, std::move(request));
}

/// With the options that they all have.
Subcommand steering(Subcommand command) {
  command.options.insert(command.options.end(), {pick_plan_option, pick_state_option, json_option});
  return command;
}

Subcommand remove_command() {
  return steering({.usage = "[NAME...]",
                   .words = {0, any_number},
                   .details = "The exit status is 1 if the job is unknown or already done. A job of the plan is "
                              "refused: take it out there.\nOf several names, all are removed or none.",
                   .options = {remove_prefix_option},
                   .examples = {"sched remove tea", "sched remove --prefix ann/"},
                   .run = run_remove});
}

Subcommand pause_command() {
  return steering(
      {.usage = "[NAME...]",
       .words = {0, any_number},
       .details =
           "A run that is going goes on, though with no more retries: 'sched stop' ends it. The pause, and its end,\n"
           "hold through restarts. --all cuts short no pause that a job has already.",
       .options = {pause_all_option, pause_for_option, pause_until_option, moment_zone_option},
       .examples = {"sched pause backup", "sched pause --all --for 2h", "sched pause backup sync --until 06:00"},
       .run = run_for_jobs});
}

Subcommand resume_command() {
  return steering({.usage = "[NAME...]",
                   .words = {0, any_number},
                   .details = "What fell due during the pause is recorded as skipped, and does not run.",
                   .options = {resume_all_option},
                   .examples = {"sched resume backup", "sched resume --all"},
                   .run = run_for_jobs});
}

Subcommand trigger_command() {
  return steering(
      {.usage = "NAME",
       .words = {1, 1},
       .details = "The run uses up none of 'N times', and a paused job can be triggered too. It starts now whatever\n"
                  "--due says, which is what the job reads as SCHED_DUE. If it succeeds, it carries on to the jobs\n"
                  "after it that have no schedule of their own; with --due, to all that waited for that time.",
       .options = {trigger_wait_option, alone_option, due_option, with_option, moment_zone_option},
       .examples = {"sched trigger backup", "sched trigger backup --wait && echo saved",
                    "sched trigger report --due '2027-03-14 03:00' --with region=eu"},
       .run = run_trigger});
}

Subcommand rerun_command() {
  return steering(
      {.usage = "RUN",
       .words = {1, 1},
       .details =
           "RUN is named as 'sched history' shows it. The new run is a trigger, with the action that the job has now.\n"
           "If it succeeds, it carries on to the jobs that waited for that due time.",
       .options = {trigger_wait_option, alone_option},
       .examples = {"sched rerun backup:12 --wait"},
       .run = run_rerun});
}

Subcommand stop_command() {
  return steering(
      {.usage = "NAME|RUN",
       .words = {1, 1},
       .details =
           "A name means all of the job's runs that are going or waiting. Their processes get TERM, and KILL 10 s\n"
           "later; the command returns when they are gone. The outcome is 'stopped', with no retry and no alert.\n"
           "The job stays scheduled: 'sched pause' holds it back. SIGTERM or Ctrl-C stops the scheduler itself.",
       .examples = {"sched stop backup", "sched stop backup:12"},
       .run = run_for_job});
}

const Registration remove_registration{"remove", remove_command};
const Registration pause_registration{"pause", pause_command};
const Registration resume_registration{"resume", resume_command};
const Registration trigger_registration{"trigger", trigger_command};
const Registration rerun_registration{"rerun", rerun_command};
const Registration stop_registration{"stop", stop_command};

}  // namespace
}  // namespace sched::cli
