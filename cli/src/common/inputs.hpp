// From arguments to checked jobs. Each function here throws a CommandError for bad input.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/command.hpp"
#include "sched/plan/plan.hpp"

namespace sched::cli {

inline constexpr Option zone_option{"--zone", "ZONE", "The zone of rules that name none (default: TZ or the system's)"};
inline constexpr Option now_option{"--now", "MOMENT", "Look ahead from this moment, and ignore any state"};
inline constexpr Option inline_option{"-e", "TEXT", "Jobs given inline; may be repeated", true};
inline constexpr Option with_option{"--with", "NAME=VALUE", "A param, as text that is never parsed; may be repeated",
                                    true};
inline constexpr Option due_option{"--due", "MOMENT", "The run's due time, in the job's zone (default: now)"};
inline constexpr Option crontab_option{"--crontab", "", "Read crontabs in place of plans"};
inline constexpr Option system_option{"--system", "", "The crontab has a user column, as /etc/crontab has"};
inline constexpr Option user_option{"--user", "NAME", "Take only this user's jobs from a system crontab"};

/// From `--zone`, `--now`, `--crontab`, `--system` and `--user`, the clock and the working folder.
[[nodiscard]] plan::Settings settings_from(const Arguments& arguments, plan::Settings::Purpose purpose);

/// The instant that the option names, if it is given, seen from `settings.now`.
[[nodiscard]] std::optional<Instant> moment_given(const Arguments& arguments, const Option& option,
                                                  const plan::Settings& settings, plan::Side side = plan::Side::ahead,
                                                  bool end_of_day = false);
/// Elapsed time, as `timeout` takes it.
[[nodiscard]] Duration read_duration(std::string_view label, const std::string& text);
/// `500000`, `64k`, `500M` or `2 GiB`, in powers of 1024.
[[nodiscard]] std::uint64_t read_size(std::string_view label, const std::string& text);

/// Those of `--with`.
[[nodiscard]] ast::Params params_given(const Arguments& arguments);

[[nodiscard]] bool path_exists(const std::string& word);
/// So that a mistyped path is reported as a missing file, not as a bad phrase.
[[nodiscard]] bool looks_like_path(std::string_view word);
/// For a command that is about to read `wanted` from standard input.
void refuse_waiting_on_terminal(const Arguments& arguments, std::string_view wanted);

/// A path; for `-`, all of standard input, as the text `<stdin>`.
[[nodiscard]] plan::Input input_named(const std::string& word);
/// Each word as `input_named` takes it, then each `-e` as the text `<-e>`. With neither, standard input, unless
/// that is a terminal.
[[nodiscard]] std::vector<plan::Input> plan_inputs(const Arguments& arguments);

/// Refuses if there is an error among them. Otherwise prints the warnings to standard error.
void accept(const Reports& reports, const Arguments& arguments);

/// Never frees the jobs: at exit the system does that at once, where taking a large plan apart costs a third as much
/// as loading it.
const Jobs& keep_until_exit(Jobs jobs);

}  // namespace sched::cli
