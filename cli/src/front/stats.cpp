#include <algorithm>
#include <array>

#include "remote.hpp"

namespace sched::cli {
namespace {

/// A bar for each point, as high as its median is of the highest; `x` where most runs failed.
std::string trend_bars(const JsonValue& trend) {
  constexpr std::array<std::string_view, 8> bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  double highest = 0;
  for (const JsonValue& point : trend.items) highest = std::max(highest, point["median"].fraction);
  std::string text;
  for (const JsonValue& point : trend.items) {
    const double share = highest > 0 ? point["median"].fraction / highest : 0;
    const std::size_t height = std::min(static_cast<std::size_t>(share * bars.size()), bars.size() - 1);
    text += 2 * point["failures"].number > point["runs"].number ? "x" : bars.at(height);
  }
  return text;
}

void add_stats(Table& table, const JsonValue& job) {
  table.add({job["job"].text, std::to_string(job["runs"].number), std::to_string(job["failures"].number),
             readable_duration(job["median"]), readable_duration(job["worst"]), job["worst_run"].text,
             trend_bars(job["trend"])});
}

Exit run_stats(const Arguments& arguments) {
  JsonLine request = job_request("stats", arguments, {since_option});
  if (arguments.has(since_option) && arguments.words.empty()) request.text("zone", own_zone(arguments));
  return tabulate(arguments, request, {"JOB", "RUNS", "FAILURES", "MEDIAN", "WORST", "WORST RUN", "TREND"}, add_stats,
                  "no jobs");
}

const Registration stats_command{
    {.name = "stats",
     .usage = "[NAME]",
     .words = {0, 1},
     .details = "Of the runs that have ended among each job's last 1,000 records. The trend shows their durations,\n"
                "oldest first, with x where most failed. It also works while the scheduler is down.",
     .options = with_remote_options({since_option}),
     .examples = {"sched stats", "sched stats backup --since 7d --json"},
     .run = run_stats}};

}  // namespace
}  // namespace sched::cli
