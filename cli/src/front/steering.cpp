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

/// The request has the command's name, and those of its options that are given.
Exit steer(const Arguments& arguments) {
  const std::string& command = arguments.line.front();
  JsonLine request = request_named(command, arguments,
                                   {trigger_wait_option, alone_option, remove_prefix_option, pause_all_option,
                                    pause_for_option, pause_until_option, due_option, moment_zone_option});
  if (arguments.words.size() == 1) request.bytes(command == "rerun" ? "run" : "job", arguments.words.front());
  if (arguments.words.size() > 1) request.texts("jobs", arguments.words);
  if (arguments.has(with_option)) request.object("params", params_json(arguments));
  const auto show = [&command](const JsonValue& result) { print_line(result_in_words(command, result)); };
  return relay(arguments, request, show, "no job to " + command,
               arguments.has(trigger_wait_option) || arguments.has(pause_all_option));
}

Exit run_remove(const Arguments& arguments) {
  const bool by_prefix = arguments.has(remove_prefix_option);
  if (!by_prefix && arguments.words.empty()) refuse_lack(arguments.line.front(), "NAME");
  if (by_prefix && !arguments.words.empty()) refuse("--prefix takes no names");
  return steer(arguments);
}

Exit run_for_jobs(const Arguments& arguments) {
  const bool all = arguments.has(pause_all_option);
  if (!all && arguments.words.empty()) refuse_lack(arguments.line.front(), "NAME or --all");
  if (all && !arguments.words.empty()) refuse("--all takes no names");
  if (arguments.has(pause_for_option) && arguments.has(pause_until_option)) refuse("give --for or --until, not both");
  return steer(arguments);
}

const Registration remove_command{
    {.name = "remove",
     .usage = "[NAME...]",
     .words = {0, any_number},
     .details = "The exit status is 1 if the job is unknown or already done. A job of the plan is "
                "refused: take it out there.\nOf several names, all are removed or none.",
     .options = with_remote_options({remove_prefix_option}),
     .examples = {"sched remove tea", "sched remove --prefix ann/"},
     .run = run_remove}};

const Registration pause_command{
    {.name = "pause",
     .usage = "[NAME...]",
     .words = {0, any_number},
     .details =
         "A run that is going goes on, though with no more retries: 'sched stop' ends it. The pause, and its end,\n"
         "hold through restarts. --all cuts short no pause that a job has already.",
     .options = with_remote_options({pause_all_option, pause_for_option, pause_until_option, moment_zone_option}),
     .examples = {"sched pause backup", "sched pause --all --for 2h", "sched pause backup sync --until 06:00"},
     .run = run_for_jobs}};

const Registration resume_command{
    {.name = "resume",
     .usage = "[NAME...]",
     .words = {0, any_number},
     .details = "What fell due during the pause is recorded as skipped, and does not run.",
     .options = with_remote_options({resume_all_option}),
     .examples = {"sched resume backup", "sched resume --all"},
     .run = run_for_jobs}};

const Registration trigger_command{
    {.name = "trigger",
     .usage = "NAME",
     .words = {1, 1},
     .details = "The run uses up none of 'N times', and a paused job can be triggered too. It starts now whatever\n"
                "--due says, which is what the job reads as SCHED_DUE. If it succeeds, it carries on to the jobs\n"
                "after it that have no schedule of their own; with --due, to all that waited for that time.",
     .options = with_remote_options({trigger_wait_option, alone_option, due_option, with_option, moment_zone_option}),
     .examples = {"sched trigger backup", "sched trigger backup --wait && echo saved",
                  "sched trigger report --due '2027-03-14 03:00' --with region=eu"},
     .run = steer}};

const Registration rerun_command{
    {.name = "rerun",
     .usage = "RUN",
     .words = {1, 1},
     .details =
         "RUN is named as 'sched history' shows it. The new run is a trigger, with the action that the job has now.\n"
         "If it succeeds, it carries on to the jobs that waited for that due time.",
     .options = with_remote_options({trigger_wait_option, alone_option}),
     .examples = {"sched rerun backup:12 --wait"},
     .run = steer}};

const Registration stop_command{
    {.name = "stop",
     .usage = "NAME|RUN",
     .words = {1, 1},
     .details =
         "A name means all of the job's runs that are going or waiting. Their processes get TERM, and KILL 10 s\n"
         "later; the command returns when they are gone. The outcome is 'stopped', with no retry and no alert.\n"
         "The job stays scheduled: 'sched pause' holds it back. SIGTERM or Ctrl-C stops the scheduler itself.",
     .options = with_remote_options({}),
     .examples = {"sched stop backup", "sched stop backup:12"},
     .run = steer}};

}  // namespace
}  // namespace sched::cli
