#include "subject.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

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

bool names_plans(const Arguments& arguments, const plan::Settings& settings) {
  const std::string& first = arguments.words.front();
  const bool exists = path_exists(first);
  if (first != "-" && !exists && !looks_like_path(first)) return false;
  if (!is_phrase(arguments, settings)) {
    return looks_like_path(first) || first == "-" || std::ranges::all_of(arguments.words, path_exists);
  }
  if (exists && arguments.words.size() == 1) {
    warn(fmt::format("'{}' is read as a phrase, not as a path", first),
         fmt::format("for the plan, write './{}'", first), arguments.json());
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

PendingSubject::PendingSubject(const Arguments& arguments, const plan::Settings& settings, std::launch policy) {
  refuse_expanded_stars(arguments, settings);
  const bool from_stdin = arguments.words.empty() || arguments.words == std::vector<std::string>{"-"};
  if (settings.crontab || arguments.has(inline_option) || (!from_stdin && names_plans(arguments, settings))) {
    auto inputs = std::make_shared<std::vector<plan::Input>>(plan_inputs(arguments));
    for (const plan::Input& input : *inputs) {
      if (input.kind == plan::Input::Kind::path) paths_.push_back(input.name);
    }
    plan_ = std::async(policy, [inputs, &settings] { return plan::load(std::move(*inputs), settings); });
    return;
  }
  phrase_ = {"<phrase>", arguments.phrase()};
  if (from_stdin) {
    if (arguments.words.empty()) refuse_waiting_on_terminal(arguments, "a phrase or a plan");
    plan::Input input = input_named("-");
    phrase_ = {std::move(input.name), std::move(input.text)};
    named_by_dash_ = !arguments.words.empty();
  }
  plan_ = std::async(policy, [this, &settings] { return plan::load_phrases(*phrase_, settings); });
}

Subject PendingSubject::finish(const Arguments& arguments) && {
  plan::Plan plan = plan_.get();
  if (phrase_ && grammar::is_name(phrase_->text)) hint_at_job(phrase_->text, plan.reports);
  const Jobs& jobs = keep_until_exit(accept(std::move(plan), arguments).jobs);
  // `-` names a plan, as it does for `run`, unless what comes is phrases with no action.
  const auto has_action = [](const Job& job) { return job.spec->task != nullptr; };
  if (named_by_dash_ && std::ranges::all_of(jobs, has_action)) phrase_.reset();
  return {jobs, std::move(paths_), std::move(phrase_)};
}

Subject read_subject(const Arguments& arguments, const plan::Settings& settings) {
  return PendingSubject{arguments, settings, std::launch::deferred}.finish(arguments);
}

}  // namespace sched::cli
