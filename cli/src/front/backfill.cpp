#include <fmt/format.h>

#include <set>

#include "remote.hpp"
#include "sched/text/plural.hpp"

namespace sched::cli {
namespace {

constexpr Option backfill_from_option{"--from", "MOMENT", "The start of the span"};
constexpr Option backfill_until_option{"--until", "MOMENT", "Its end, which counts too; a date alone is all that day"};
constexpr Option backfill_zone_option{"--zone", "ZONE", "The zone of those moments (default: the job's)"};
constexpr Option backfill_all_option{"--all", "", "Also the occurrences that are ok already"};
constexpr Option backfill_parallel_option{"--parallel", "N", "How many runs of a job go at once (default: 1)"};
constexpr Option backfill_dry_run_option{"--dry-run", "", "List what would run, and run nothing"};
constexpr Option backfill_wait_option{"--wait", "", "Show progress to the end; the exit status is 1 unless all is ok"};
constexpr Option backfill_alone_option{"--alone", "", "Leave the jobs that are after it as they are"};
constexpr Option backfill_status_option{"--status", "", "Show how far the backfills have come, of one job or of all"};
constexpr Option backfill_stop_option{"--stop", "", "Stop the job's backfill and its runs; regular runs go on"};
constexpr std::uint64_t most_parallel_runs = 1000;

/// `3 of 7 ok, 1 failed, 1 running`
std::string progress_in_words(const JsonValue& backfill) {
  std::string text = fmt::format("{} of {} ok", grouped(backfill["ok"].number), grouped(backfill["total"].number));
  for (const char* count : {"failed", "skipped", "running"}) {
    if (backfill[count].number > 0) text += fmt::format(", {} {}", grouped(backfill[count].number), count);
  }
  return text;
}

std::string plan_in_words(const JsonValue& backfill) {
  const std::int64_t total = backfill["total"].number;
  const std::int64_t left_out = backfill["left_out"].number;
  if (total + left_out == 0) return "no occurrence in that span";
  const std::string rest = left_out == 0 ? "" : fmt::format("; {} left out, as ok or going", grouped(left_out));
  if (total == 0) return "nothing to run" + rest;
  const bool dry_run = backfill["state"].text == "planned";
  return fmt::format("{} {}{}", dry_run ? "would backfill" : "backfilling", counted(total, "run"), rest);
}

void show_state(const JsonValue& backfill) {
  const std::string& state = backfill["state"].text;
  print_line(fmt::format("{}: {}{}", backfill["job"].text, state == "running" ? "" : state + ", ",
                         progress_in_words(backfill)));
}

Exit run_backfill(const Arguments& arguments) {
  const bool stops = arguments.has(backfill_stop_option);
  const bool has_span = arguments.has(backfill_from_option) || arguments.has(backfill_until_option);
  if (arguments.has(backfill_status_option)) {
    if (stops || has_span) refuse("--status takes no span and no --stop");
    return relay(arguments, job_request("backfills", arguments), show_state, "no backfills");
  }
  if (arguments.words.empty()) refuse_lack("backfill", "NAME");
  if (stops && (has_span || arguments.has(backfill_dry_run_option))) refuse("--stop takes no span and no --dry-run");
  if (!stops && !arguments.has(backfill_from_option)) refuse_lack("backfill", "--from MOMENT");
  if (!stops && !arguments.has(backfill_until_option)) refuse_lack("backfill", "--until MOMENT");

  JsonLine request =
      job_request("backfill", arguments,
                  {backfill_from_option, backfill_until_option, backfill_zone_option, backfill_all_option,
                   backfill_alone_option, backfill_dry_run_option, backfill_stop_option, backfill_wait_option});
  request.number("parallel", arguments.number(backfill_parallel_option, 1, most_parallel_runs).value_or(1));

  std::set<std::string> announced;
  const auto show = [&](const JsonValue& item) {
    const std::string& job = item["job"].text;
    if (!item["due"].null()) return print(readable_time(item["due"].text) + '\n');
    if (stops || !announced.insert(job).second) return show_state(item);
    const std::string line = printable(fmt::format("{}: {}", job, plan_in_words(item))) + '\n';
    arguments.has(backfill_dry_run_option) ? print_error(line) : print(line);
  };
  return relay(arguments, request, show, {}, arguments.has(backfill_wait_option));
}

const Registration backfill_command{
    {.name = "backfill",
     .usage = "NAME --from MOMENT --until MOMENT",
     .words = {0, 1},
     .details = "Each occurrence in the span runs, oldest first, also from before the job's start, unless it is ok\n"
                "already. The jobs that are after it follow. It outlasts a restart, and regular runs come first.\n"
                "Interrupting --wait does not stop it: --stop does, and so does 'sched stop NAME'.",
     .options =
         with_remote_options({backfill_from_option, backfill_until_option, backfill_zone_option, backfill_all_option,
                              backfill_parallel_option, backfill_dry_run_option, backfill_wait_option,
                              backfill_alone_option, backfill_status_option, backfill_stop_option}),
     .examples = {"sched backfill report --from 2027-03-01 --until 2027-03-07 --dry-run",
                  "sched backfill extract --from 2027-03-01 --until today --parallel 4 --wait",
                  "sched backfill --status", "sched backfill extract --stop"},
     .run = run_backfill}};

}  // namespace
}  // namespace sched::cli
