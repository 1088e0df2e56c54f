#include "subject.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/output.hpp"
#include "sched/grammar/parse.hpp"

namespace sched::cli {
namespace {

bool is_phrase(const Arguments& arguments, const plan::Settings& settings) {
  return !plan::load_phrases({"", arguments.phrase()}, settings).jobs.empty();
}

/// Unquoted, `0 9 * * *` arrives with the folder's files in place of each `*`.
void refuse_expanded_stars(const Arguments& arguments, const plan::Settings& settings) {
  std::vector<std::string> words = arguments.words;
  std::ranges::sort(words);
  const auto repeated_path = [](const std::string& word, const std::string& next) {
    return word == next && path_exists(word);
  };
  const auto repeated = std::ranges::adjacent_find(words, repeated_path);
  if (repeated == words.end() || is_phrase(arguments, settings)) return;
  refuse(fmt::format("the file '{}' is named more than once", *repeated),
         "the shell turns each * into file names: put a cron expression in quotes");
}

bool names_plans(const Arguments& arguments, const plan::Settings& settings, Reports& warnings) {
  const std::string& first = arguments.words.front();
  const bool exists = path_exists(first);
  if (first != "-" && !exists && !looks_like_path(first)) return false;
  if (!is_phrase(arguments, settings)) {
    return looks_like_path(first) || first == "-" || std::ranges::all_of(arguments.words, path_exists);
  }
  if (exists && arguments.words.size() == 1) {
    warnings.push_back(remark(Severity::warning, fmt::format("'{}' is read as a phrase, not as a path", first),
                              fmt::format("for the plan, write './{}'", first)));
  }
  return false;
}

/// A name alone is more often a job's than a set's.
void hint_at_job(const std::string& name, Reports& reports) {
  if (reports.empty() || !reports.front().message.starts_with("unknown set")) return;
  std::string& hint = reports.front().hint;
  hint = fmt::format("{}for a job of that name, ask its scheduler with 'sched list {}', or give its plan's path here",
                     hint.starts_with("did you mean") ? hint + " Or, " : "", name);
}

}  // namespace

std::vector<Option> with_subject_options(std::vector<Option> own) {
  own.insert(own.end(),
             {inline_option, zone_option, now_option, crontab_option, system_option, user_option, json_option});
  return own;
}

Subject load_subject(const Arguments& arguments, const plan::Settings& settings) {
  refuse_expanded_stars(arguments, settings);
  const bool dash = arguments.words == std::vector<std::string>{"-"};
  const bool from_stdin = dash || arguments.words.empty();
  Reports warnings;
  if (settings.crontab || arguments.has(inline_option) || (!from_stdin && names_plans(arguments, settings, warnings))) {
    std::vector<std::string> paths = arguments.words;
    std::erase(paths, "-");
    plan::Plan plan = plan::load(plan_inputs(arguments), settings);
    return {keep_until_exit(std::move(plan.jobs)), std::move(paths), std::nullopt, std::move(plan.reports)};
  }
  if (arguments.words.empty()) refuse_waiting_on_terminal(arguments, "a phrase or a plan");
  std::optional phrase = from_stdin ? Source{"<stdin>", input_named("-").text} : Source{"<phrase>", arguments.phrase()};
  plan::Plan plan = plan::load_phrases(*phrase, settings);
  if (grammar::is_name(phrase->text)) hint_at_job(phrase->text, plan.reports);
  plan.reports.insert(plan.reports.begin(), warnings.begin(), warnings.end());
  // `-` names a plan, as it does for `run`, unless what comes is phrases with no action.
  if (dash && std::ranges::all_of(plan.jobs, [](const Job& job) { return job.spec->task != nullptr; })) phrase.reset();
  return {keep_until_exit(std::move(plan.jobs)), {}, std::move(phrase), std::move(plan.reports)};
}

Subject read_subject(const Arguments& arguments, const plan::Settings& settings) {
  Subject subject = load_subject(arguments, settings);
  accept(subject.reports, arguments);
  return subject;
}

}  // namespace sched::cli
