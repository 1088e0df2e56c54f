#include <fmt/format.h>

#include <stdexcept>

#include "remote.hpp"
#include "sched/text/plural.hpp"

namespace sched::cli {
namespace {

constexpr Option status_jobs_option{"--jobs", "", "Also fail if a job's last run failed, or a run is overdue"};

void show_fact(std::string_view label, const std::string& text) { print_line(fmt::format("{:<11}{}", label, text)); }

void show_status(const JsonValue& status) {
  const auto& nodes = status["nodes"].items;
  std::string scheduler = status["up"].number != 0 ? "up" : "down";
  if (!nodes.empty()) {
    scheduler += " on " + counted(nodes.size(), "node");
  } else if (!status["pid"].null()) {
    scheduler += fmt::format(" since {}, as process {}", readable_time(status["since"].text), status["pid"].number);
  }
  show_fact("scheduler", scheduler);
  for (const auto& node : nodes) {
    show_fact("node", fmt::format("{}, since {}, jobs: {}", node["node"].text, readable_time(node["since"].text),
                                  node["jobs"].number));
  }
  for (const auto& plan : status["plans"].items) show_fact("plan", plan.text);
  if (const JsonValue& refusal = status["refused_reload"]; !refusal.null()) {
    const std::string line = refusal["line"].null() ? "" : fmt::format(":{}", refusal["line"].number);
    show_fact("reload", fmt::format("refused, so the old plan runs: {}{}: {}", refusal["file"].text, line,
                                    refusal["message"].text));
  }
  if (status["state"].null()) return;
  show_fact("state", status["state"].text);
  show_fact("store", status["store_failure"].null() ? "ok" : "failing: " + status["store_failure"].text);
  show_fact("jobs", fmt::format("{} planned, {} running", status["jobs"].number, status["running"].number));
  for (const auto& run : status["held"].items) {
    show_fact("waiting", fmt::format("{}: its run due at {} waits for {}", run["job"].text,
                                     readable_time(run["due"].text), joined(run["awaited"])));
  }
  for (const auto& pool : status["pools"].items) {
    show_fact("pool", fmt::format("{}: {} of {} taken, {} waiting", pool["pool"].text, pool["taken"].number,
                                  counted(pool["size"].number, "place"), pool["waiting"].number));
  }
  for (const auto& job : status["stranded"].items) show_fact("stranded", job.text + ": no node that is up can run it");
  for (const auto& alert : status["alerts"].items) {
    show_fact("alert", fmt::format("{}: on-failure failed: {}", alert["job"].text, alert["failure"].text));
  }
  for (const auto& run : status["overdue"].items) show_fact("overdue", run["run"].text + ": it is still running");
  for (const auto& job : status["failed"].items) {
    show_fact("failed", fmt::format("{}: its last run ended as {}", job["job"].text, job["outcome"].text));
  }
}

Exit run_status(const Arguments& arguments) {
  // A health check must end, also if the scheduler is stopped or stuck.
  constexpr Duration timeout = std::chrono::seconds{10};
  bool answered = false;
  const TakeLine show = [&](std::string_view line) {
    answered = true;
    shown(arguments, show_status)(line);
  };
  control::Closing closing;
  try {
    closing = Remote::chosen(arguments).ask(request_named("status", arguments, {status_jobs_option}), show, timeout);
  } catch (const std::runtime_error& error) {
    closing = {1, error.what()};
  }
  if (!answered) show(JsonLine{}.boolean("up", false).object());
  return conclude(closing, arguments) == Exit::fine ? Exit::fine : Exit::failed;
}

const Registration status_command{
    {.name = "status",
     .details =
         "A health check: the exit status is 1 if the scheduler is down or stuck, if its store or an alert fails,\n"
         "if its last reload was refused, or if no node can run a job.",
     .options = with_remote_options({status_jobs_option}),
     .examples = {"sched status", "sched status --jobs --plan jobs.sched"},
     .run = run_status}};

}  // namespace
}  // namespace sched::cli
