#include <fmt/format.h>
#include <fmt/ranges.h>

#include "remote.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/plural.hpp"

namespace sched::cli {
namespace {

constexpr Option list_prefix_option{"--prefix", "TEXT", "Only the jobs whose names begin so"};
constexpr Option list_limit_option{"--limit", "N", "At most so many"};
constexpr Option list_after_option{"--after", "NAME", "Only those after this name: the last of the page before"};
constexpr Option list_details_option{"--details", "", "Also an added job's schedule as it was typed, and its params"};

std::string params_in_words(const JsonValue& params) {
  std::vector<std::string> pairs;
  pairs.reserve(params.items.size());
  for (const JsonValue& param : params.items)
    pairs.push_back(param.key + '=' + json_string(param.bytes().value_or("")));
  return fmt::format("{}", fmt::join(pairs, " "));
}

/// Without the fraction of a second.
std::string whole_seconds(std::string iso) {
  if (const std::size_t dot = iso.find('.'); dot != std::string::npos) {
    iso.erase(dot, iso.find_first_not_of("0123456789", dot + 1) - dot);
  }
  return readable_time(std::move(iso));
}

std::string wait_in_words(const JsonValue& job) {
  const auto& runs = job["runs"].items;
  const std::string& obstacle = job["waits_for"].text;
  std::vector<std::string> notes;
  if (!runs.empty() && !runs.front()["retry_at"].null()) {
    notes.push_back("tries again at " + whole_seconds(runs.front()["retry_at"].text));
  }
  if (runs.size() > 1) notes.push_back(fmt::format("{} more going", runs.size() - 1));
  if (obstacle == "previous-run") notes.emplace_back("a run waits for the one before it");
  if (obstacle == "place") notes.emplace_back("a run waits for a place under --max-running");
  if (obstacle == "upstream") notes.push_back("a run waits for " + joined(job["awaited"]));
  if (obstacle == "pool") {
    const JsonValue& pools = job["pools"];
    notes.push_back(
        fmt::format("a run waits for a place in the {} {}", plural(pools.items.size(), "pool"), joined(pools)));
  }
  for (const JsonValue& backfill : job["backfills"].items) {
    const std::int64_t total = backfill["total"].number;
    const std::int64_t ended = total - backfill["remaining"].number - backfill["running"].number;
    notes.push_back(fmt::format("backfill: {} of {} done", grouped(ended), grouped(total)));
  }
  if (obstacle == "store") notes.emplace_back("a run waits for the store");
  if (obstacle == "scheduler") notes.emplace_back("a run waits for a scheduler");
  if (!job["paused_until"].null()) {
    notes.push_back("paused until " + whole_seconds(job["paused_until"].text));
  } else if (job["paused"].number != 0 && job["state"].text == "running") {
    notes.emplace_back("paused");
  }
  return fmt::format("{}", fmt::join(notes, "; "));
}

void add_job(Table& table, const JsonValue& job) {
  static const JsonValue none;
  const JsonValue& run = job["runs"].items.empty() ? none : job["runs"].items.front();
  const bool waiting = job["state"].text == "scheduled" && !job["waits_for"].null();
  table.add({job["job"].text, job["user"].text, waiting ? std::string_view{"waiting"} : job["state"].text,
             run["run"].text, readable_duration(run["elapsed"]),
             run.null() ? "" : std::to_string(run["attempt"].number), clipped(run["step"].text, 48),
             job["waiting"].number == 0 ? "" : std::to_string(job["waiting"].number), readable_time(job["next"].text),
             job["last"].text, job["schedule"].text, job["typed"].text, params_in_words(job["params"]),
             wait_in_words(job)});
}

Exit run_list(const Arguments& arguments) {
  JsonLine request = job_request("list", arguments, {list_prefix_option, list_after_option, list_details_option});
  if (const auto limit = arguments.number(list_limit_option)) request.number("limit", *limit);
  return tabulate(arguments, request,
                  {"JOB", "USER", "STATE", "RUN", "ELAPSED", "ATTEMPT", "STEP", "WAITING", "NEXT", "LAST", "SCHEDULE",
                   "TYPED", "PARAMS", "NOTE"},
                  add_job, "no jobs");
}

const Registration list_command{
    {.name = "list",
     .usage = "[NAME]",
     .words = {0, 1},
     .details = "A run that is going shows with its elapsed time, attempt and step: 'sched logs -f' follows it, and\n"
                "'sched stop' ends it. Times are in each job's zone. It also works while the scheduler is down.",
     .options = with_remote_options({list_prefix_option, list_limit_option, list_after_option, list_details_option}),
     .examples = {"sched list", "sched list --plan jobs.sched --json", "sched list --prefix ann/ --details"},
     .run = run_list}};

}  // namespace
}  // namespace sched::cli
