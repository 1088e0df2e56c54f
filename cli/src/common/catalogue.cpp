#include "common/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sched/text/suggestion.hpp"

namespace sched::cli {
namespace {

struct Listing {
  std::string_view group;
  std::string_view name;
  std::string_view summary;
};

constexpr std::string_view running_group = "Run";
constexpr std::string_view preview_group = "Look ahead";
constexpr std::string_view control_group = "Steer a scheduler";
constexpr std::string_view record_group = "Look back";

/// A command with no group is for the two programs' own use, and help leaves it out.
constexpr auto listings = std::to_array<Listing>({
    {running_group, "run", "Run plans until no job has an occurrence left"},
    {running_group, "check", "Report every error and warning in plans, and run nothing"},
    {running_group, "convert", "Print the plan that does the same as crontabs and systemd timers"},
    {preview_group, "explain", "Say what a phrase means, when it fires and what may surprise"},
    {preview_group, "next", "List the coming occurrences of a phrase or a plan"},
    {preview_group, "prev", "List the past occurrences of a phrase or a plan, latest first"},
    {preview_group, "calendar", "Show a month of runs as a grid, or export them as iCalendar"},
    {preview_group, "diff", "Show the coming runs that an edit adds, removes and moves"},
    {control_group, "list", "List each job: what it is doing, its next run and its last outcome"},
    {control_group, "add", "Plan one more job in the running scheduler"},
    {control_group, "remove", "Remove a job that was added"},
    {control_group, "pause", "Start no runs of some jobs, until resumed or for a while"},
    {control_group, "resume", "Start the runs of paused jobs again"},
    {control_group, "trigger", "Run a job now, leaving its schedule as it is"},
    {control_group, "rerun", "Run a past run again, with the same due time and params"},
    {control_group, "backfill", "Run the occurrences of a past span, and the jobs that are after them"},
    {control_group, "stop", "End a run and all its processes, or cancel one that waits"},
    {control_group, "page", "Print the addresses of the scheduler's page, with their tokens"},
    {record_group, "history", "List past runs with their outcomes and durations"},
    {record_group, "logs", "Print the output of a job's runs, or follow one that is going"},
    {record_group, "stats", "Sum up each job's runs, failures and durations"},
    {record_group, "why", "Say what became of one occurrence"},
    {record_group, "status", "Check that the scheduler and its store are well"},
    {"", "answer", "Answer one request from a store"},
});

std::string spelling_of(const Option& option) {
  return option.value.empty() ? std::string{option.name} : fmt::format("{} {}", option.name, option.value);
}

}  // namespace

bool is_command(std::string_view word) { return std::ranges::count(listings, word, &Listing::name) > 0; }

std::string guess_command(std::string_view word) {
  if (word == "cancel" || word == "rm" || word == "delete") return "did you mean 'remove'?";
  if (word == "kill" || word == "abort") return "did you mean 'stop'?";
  if (word == "retry") return "did you mean 'rerun'?";
  if (word == "tail") return "did you mean 'logs -f'?";
  if (word == "reload") return "a scheduler reloads its plan when it is saved, and on SIGHUP";
  std::vector<std::string_view> names;
  for (const Listing& listing : listings) {
    if (!listing.group.empty()) names.push_back(listing.name);
  }
  return did_you_mean(word, names);
}

std::string overview() {
  std::string text =
      "sched runs jobs on schedules written in plain English, in cron or in its own dialect.\n"
      "\n"
      "Usage: sched COMMAND [OPTIONS] [ARGUMENTS]\n"
      "       sched PLAN.sched      the same as 'sched run PLAN.sched'\n"
      "       ... | sched           the same as 'sched run -'\n";
  std::string_view group;
  for (const Listing& listing : listings) {
    if (listing.group.empty()) continue;
    if (listing.group != group) text += fmt::format("\n{}:\n", listing.group);
    group = listing.group;
    text += fmt::format("  {:<10}{}\n", listing.name, listing.summary);
  }
  return text +
         "\n"
         "Options:\n"
         "  --help     Show this; after a command, show its options and examples\n"
         "  --version  Show the version\n"
         "\n"
         "Examples:\n"
         "  sched explain 'every 2 days not sunday at 13:00'\n"
         "  sched next '0 9 * * 1-5 not us-holidays'\n"
         "  echo 'every 1 s 3 times do [print \"hi\"]' | sched\n"
         "  sched run jobs.sched\n"
         "\n"
         "Exit status: 0 fine; 1 a run failed, or no occurrence exists; 2 bad input or usage.\n";
}

std::string help(const Subcommand& command) {
  const Listing& listing = *std::ranges::find(listings, command.name, &Listing::name);
  std::string text = fmt::format("{}.\n\nUsage: sched {} [OPTIONS]{}{}\n", listing.summary, listing.name,
                                 command.usage.empty() ? "" : " ", command.usage);
  if (!command.details.empty()) text += fmt::format("\n{}\n", command.details);
  std::vector<Option> options = command.options;
  options.push_back(help_option);
  std::size_t width = 0;
  for (const Option& option : options) width = std::max(width, spelling_of(option).size());
  text += "\nOptions:\n";
  for (const Option& option : options) text += fmt::format("  {:<{}}  {}\n", spelling_of(option), width, option.help);
  text += "\nExamples:\n";
  for (const std::string_view example : command.examples) text += fmt::format("  {}\n", example);
  return text;
}

}  // namespace sched::cli
