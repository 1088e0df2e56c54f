// What a preview is about: a phrase, lines of phrases, or plans.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/inputs.hpp"

namespace sched::cli {

/// A command's own options, then those that say how to read its subject.
[[nodiscard]] std::vector<Option> with_subject_options(std::vector<Option> own);

struct Subject {
  const Jobs& jobs;
  std::vector<std::string> paths;  ///< The files and folders, if the jobs come from any.
  /// The text, if it was given as a phrase or as lines of phrases. A schedule's spans refer to it.
  std::optional<Source> phrase;
  Reports reports;

  /// All but a single phrase.
  [[nodiscard]] bool shows_names() const { return !phrase || jobs.size() > 1; }
  /// For the member `job` of JSON.
  [[nodiscard]] std::optional<std::string> shown_name(const Job& job) const {
    return shows_names() ? std::optional{job.name} : std::nullopt;
  }
};

/// `PHRASE|PLAN`: the words as files and folders or as one phrase; with none, lines of phrases on standard input.
/// It prints nothing, so one subject can load while another does.
[[nodiscard]] Subject load_subject(const Arguments& arguments, const plan::Settings& settings);
/// The same, and then `accept` of its reports.
[[nodiscard]] Subject read_subject(const Arguments& arguments, const plan::Settings& settings);

/// One for each of the subject's jobs, in order. A job starts at `settings.now` unless its plan has a state that
/// knows it and `--now` is absent.
[[nodiscard]] std::vector<JobProgress> standings(const Subject& subject, const Arguments& arguments,
                                                 const plan::Settings& settings);

/// Says what the times of the jobs that count from a run or from the startup take for granted.
void tell_assumptions(const Subject& subject, const Arguments& arguments);

}  // namespace sched::cli
