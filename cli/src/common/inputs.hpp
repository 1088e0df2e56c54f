// From arguments to checked jobs. Each function here throws a Refusal for bad input.
#pragma once

#include <future>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/command.hpp"
#include "sched/plan/plan.hpp"

namespace sched::cli {

inline constexpr Option zone_option{"--zone", "ZONE", "The zone of rules that name none (default: TZ or the system's)"};
inline constexpr Option now_option{"--now", "MOMENT", "Look ahead from this moment, and ignore any state"};
inline constexpr Option inline_option{"-e", "TEXT", "Jobs given inline; may be repeated", true};
inline constexpr Option crontab_option{"--crontab", "", "Read crontabs in place of plans"};
inline constexpr Option system_option{"--system", "", "The crontab has a user column, as /etc/crontab has"};
inline constexpr Option user_option{"--user", "NAME", "Take only this user's jobs from a system crontab"};

/// From `--zone`, `--now`, `--crontab`, `--system` and `--user`, the clock and the working folder.
[[nodiscard]] plan::Settings settings_from(const Arguments& arguments, plan::Settings::Purpose purpose);

/// The instant that `text` names, seen from `settings.now`. `label` stands for the file in errors: `--until`.
[[nodiscard]] Instant read_moment(std::string_view label, const std::string& text, const plan::Settings& settings,
                                  bool end_of_day = false);
/// Elapsed time, as `timeout` takes it.
[[nodiscard]] Duration read_duration(std::string_view label, const std::string& text);

/// A path; for `-`, all of standard input, as the text `<stdin>`.
[[nodiscard]] plan::Input input_named(const std::string& word);
/// Each word as `input_named` takes it, then each `-e` as the text `<-e>`. With neither, standard input, unless
/// that is a terminal.
[[nodiscard]] std::vector<plan::Input> plan_inputs(const Arguments& arguments);

/// Refuses a plan with an error. Otherwise prints its warnings to standard error, and returns it.
[[nodiscard]] plan::Plan accept(plan::Plan plan, const Arguments& arguments);

/// Never frees the jobs: at exit the system does that at once, where taking a large plan apart costs a third as much
/// as loading it. For the main thread.
const Jobs& keep_until_exit(Jobs jobs);

/// What a preview is about.
struct Subject {
  const Jobs& jobs;
  std::vector<std::string> paths;  ///< The files and folders, if the jobs come from any.
  /// The text, if it was given as a phrase or as lines of phrases. A schedule's spans refer to it.
  std::optional<Source> phrase;

  /// All but a single phrase.
  [[nodiscard]] bool shows_names() const { return !phrase || jobs.size() > 1; }
};

/// `PHRASE|PLAN`: the words as files and folders or as one phrase; with none, lines of phrases on standard input.
[[nodiscard]] Subject read_subject(const Arguments& arguments, const plan::Settings& settings);

/// `read_subject` in two steps, so that one subject can load while another does. `settings` must outlive it.
class PendingSubject {
 public:
  PendingSubject(const Arguments& arguments, const plan::Settings& settings, std::launch policy);
  PendingSubject(const PendingSubject&) = delete;
  PendingSubject& operator=(const PendingSubject&) = delete;

  /// Waits for it, and prints its warnings.
  [[nodiscard]] Subject finish(const Arguments& arguments) &&;

 private:
  std::vector<std::string> paths_;
  std::optional<Source> phrase_;
  bool named_by_dash_ = false;
  std::future<plan::Plan> plan_;
};

}  // namespace sched::cli
