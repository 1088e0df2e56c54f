// The scheduler that a command is about: asked through its socket if it has one, else through its state.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "common/command.hpp"
#include "common/output.hpp"
#include "sched/control/discovery.hpp"

namespace sched::cli {

inline constexpr Option pick_plan_option{"--plan", "PLAN", "The scheduler of this plan (default: the only one)", true};
inline constexpr Option pick_state_option{"--state", "FILE|URL", "The scheduler that keeps this state"};
inline constexpr Option runs_option{"-n", "N", "How many of the latest runs (default: 20)"};
inline constexpr Option since_option{"--since", "WHEN", "Only what fell due in the last DURATION, or since a MOMENT"};

/// Takes one item of a reply, as a line of JSON with no line break.
using TakeLine = std::function<void(std::string_view)>;
using TakeItem = std::function<void(const JsonValue&)>;

[[nodiscard]] TakeLine parsed(TakeItem take);
/// With `--json` the items are printed as they are; else `show` gets each.
[[nodiscard]] TakeLine shown(const Arguments& arguments, TakeItem show);
[[nodiscard]] JsonLine request_named(std::string_view name);
/// `2027-03-14 03:00:00-04:00` from its ISO form.
[[nodiscard]] std::string readable_time(std::string iso);
/// `extract, prices` from an item's `awaited`.
[[nodiscard]] std::string awaited_in_words(const JsonValue& item);
/// `7 mn 31 s` from a number of seconds; empty for a null.
[[nodiscard]] std::string readable_duration(const JsonValue& seconds);
/// The name of `--zone`, else of the command's own.
[[nodiscard]] std::string own_zone(const Arguments& arguments);
/// Those of `--with`, as a JSON object.
[[nodiscard]] std::string params_json(const Arguments& arguments);
/// Gives the request the option's value, if it has one, under the option's name.
void pass_on(const Arguments& arguments, const Option& option, JsonLine& request);

class Remote {
 public:
  static constexpr Duration default_timeout = std::chrono::minutes{1};

  /// `location` is the state as it was typed, with any password; empty for the sighting's own.
  explicit Remote(control::Sighting sighting, std::string location = {});

  /// By `--plan` and `--state`. Refuses if several would do, and throws std::runtime_error if none is known.
  [[nodiscard]] static Remote chosen(const Arguments& arguments);

  /// Whether there is a scheduler or a state to ask.
  [[nodiscard]] bool exists() const;

  /// Throws std::runtime_error if there is nothing to ask, or if it is silent for as long as `timeout`.
  [[nodiscard]] control::Closing ask(const JsonLine& request, const TakeLine& take,
                                     std::optional<Duration> timeout = default_timeout) const;

 private:
  [[nodiscard]] bool has_state() const;

  control::Sighting sighting_;
  std::string location_;
};

/// Prints a reply's errors and warnings, and gives its exit status.
Exit conclude(const control::Closing& closing, const Arguments& arguments);

/// Asks the chosen scheduler and concludes. The items are `shown`.
Exit relay(const Arguments& arguments, const JsonLine& request, TakeItem show,
           std::optional<Duration> timeout = Remote::default_timeout);

}  // namespace sched::cli
