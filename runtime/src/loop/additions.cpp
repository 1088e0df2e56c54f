#include "loop/additions.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "sched/ast/limits.hpp"
#include "sched/job/admission.hpp"

namespace sched::runtime {
namespace {

CommandResult refusal_at(std::size_t position, std::string message, Reports reports = {}) {
  return {.status = CommandResult::Status::refused,
          .message = std::move(message),
          .reports = std::move(reports),
          .fault = position};
}

/// Once a batch has this many, its other jobs are not looked at.
constexpr std::size_t most_warnings = 100;

/// Gives each addition its name and text, and `specs` what it compiles to.
CommandResult compile_additions(Submission& submission, const Loop::Settings& settings, Instant now,
                                std::vector<JobSpec>& specs) {
  CommandResult result;
  Reports warnings;
  const bool alone = submission.command.additions.size() == 1;
  std::unordered_set<std::string> keys;
  for (NamedJob& given : submission.command.additions) {
    const std::size_t position = specs.size();
    const AddedJob added = given.job.unpack();
    if (auto why = added.too_large()) return refusal_at(position, *std::move(why));
    if (auto why = given.name.empty() ? std::nullopt : unfit_name(given.name))
      return refusal_at(position, *std::move(why));
    Reports reports;
    std::optional<Job> job = settings.compile(added, reports);
    if (!job) return refusal_at(position, "the job has errors", std::move(reports));
    if (result.reports.empty()) result.reports = std::move(reports);
    if (job->spec->schedule->size() > limits::added_job_rules) {
      return refusal_at(
          position, fmt::format("this job is over the limit of {} rules for an added job", limits::added_job_rules));
    }
    if (settings.lint && warnings.size() < most_warnings) {
      for (Report& warning : settings.lint(added, *job->spec, now, alone)) {
        if (!alone) warning.file = fmt::format("<jobs[{}]>", position);
        warnings.push_back(std::move(warning));
      }
    }
    std::string name = std::move(added.schedule ? given.name : job->name);
    if (!name.empty() && !keys.insert(lower_case(name)).second) {
      return refusal_at(position, fmt::format("two of the jobs are named '{}'", name));
    }
    submission.additions.push_back({std::move(name), std::move(given.job), added.schedule.has_value(), added.one_off});
    specs.push_back(*job->spec);
  }
  result.reports.insert(result.reports.end(), warnings.begin(), warnings.end());
  return result;
}

/// A rule that never fires takes long to search, and its schedule remembers the search.
std::optional<CommandResult> bind_additions(Submission& submission, const std::vector<JobSpec>& specs, Instant start) {
  Binder binder;
  std::unordered_set<const Schedule*> rare_enough;
  const Duration shortest = submission.command.shortest;
  for (std::size_t position = 0; position < specs.size(); ++position) {
    const auto& schedule = specs[position].schedule;
    if (shortest > Duration{} && rare_enough.insert(schedule.get()).second) {
      if (auto why = too_frequent(schedule, start, shortest)) return refusal_at(position, *std::move(why));
    }
    Addition& addition = submission.additions[position];
    addition.binding = binder.bind(specs[position], start, true);
    addition.timing = binder.timing(addition.binding);
    addition.find_first_run();
  }
  return std::nullopt;
}

std::vector<std::string> names_to_look_up(const Submission& submission, bool shared) {
  std::vector<std::string> names = shared ? submission.command.removals : std::vector<std::string>{};
  for (const Addition& addition : submission.additions) {
    if (!submission.command.replace && !addition.name.empty() && (shared || addition.in_parts))
      names.push_back(addition.name);
  }
  return names;
}

}  // namespace

JobReceipt receipt_of(std::string_view name, const Timeline& timeline, Instant after, const Usage& used) {
  const auto next = timeline.next_after(after, used);
  return {.job = std::string{name},
          .next = next ? std::optional{next->at} : std::nullopt,
          .zone = timeline.schedule()->zone(next ? next->rule : 0).name()};
}

void Addition::find_first_run() {
  const Instant start = binding->start;
  receipt = receipt_of(name, binding->timeline(name, {.run_start = start, .run_end = start}), start, {});
}

CommandResult prepare(Submission& submission, const Loop::Settings& settings, const Clock& clock, Store& store) {
  Command& command = submission.command;
  if (command.kind == Command::Kind::add && command.additions.empty())
    command.additions.push_back({"", PackedJob{command.added}});
  if (command.additions.size() + command.removals.size() > limits::jobs_at_once) {
    return CommandResult::refusal(fmt::format("that is over the limit of {} jobs at once", limits::jobs_at_once));
  }
  std::vector<JobSpec> specs;
  submission.additions.reserve(command.additions.size());
  CommandResult result = compile_additions(submission, settings, std::chrono::floor<Duration>(clock.now()), specs);
  command.additions = {};
  if (result.status != CommandResult::Status::done) return result;

  try {
    const std::vector<std::string> names = names_to_look_up(submission, store.lease().has_value());
    for (JobRow& row : names.empty() ? std::vector<JobRow>{} : store.reader().jobs_named(names)) {
      std::string name = row.definition.name;
      submission.stored.emplace(std::move(name), std::move(row));
    }
  } catch (const StoreError& error) {
    return CommandResult::failure(fmt::format("the store is failing: {}", error.what()));
  }
  return bind_additions(submission, specs, std::chrono::floor<Duration>(clock.now())).value_or(std::move(result));
}

}  // namespace sched::runtime
