// The scheduler that a command is about: asked through its socket if it has one, else through its state.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "common/command.hpp"
#include "common/output.hpp"
#include "sched/control/discovery.hpp"
#include "table.hpp"

namespace sched::cli {

inline constexpr Option runs_option{"-n", "N", "How many of the latest runs (default: 20)"};
inline constexpr Option since_option{"--since", "WHEN", "Only what fell due in the last DURATION, or since a MOMENT"};

/// A command's own options, then `--plan`, `--state` and `--json`.
[[nodiscard]] std::vector<Option> with_remote_options(std::vector<Option> own);

/// Takes one item of a reply, as a line of JSON with no line break.
using TakeLine = std::function<void(std::string_view)>;
using TakeItem = std::function<void(const JsonValue&)>;

[[nodiscard]] TakeLine parsed(TakeItem take);
/// With `--json` the items are printed as they are; else `show` gets each.
[[nodiscard]] TakeLine shown(const Arguments& arguments, TakeItem show);
/// It has each of the options that is given, under the option's name.
[[nodiscard]] JsonLine request_named(std::string_view name, const Arguments& arguments = {},
                                     std::initializer_list<Option> options = {});
/// The same, with the first word, if there is one, as `job`.
[[nodiscard]] JsonLine job_request(std::string_view name, const Arguments& arguments,
                                   std::initializer_list<Option> options = {});
/// `2027-03-14 03:00:00-04:00` from its ISO form.
[[nodiscard]] std::string readable_time(std::string iso);
/// `extract, prices` from a list of strings.
[[nodiscard]] std::string joined(const JsonValue& list);
/// `7 mn 31 s` from a number of seconds; empty for a null.
[[nodiscard]] std::string readable_duration(const JsonValue& seconds);
/// The name of `--zone`, else of the command's own.
[[nodiscard]] std::string own_zone(const Arguments& arguments);
/// Those of `--with`.
[[nodiscard]] JsonLine params_json(const Arguments& arguments);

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

/// Asks the chosen scheduler and concludes. The items are `shown`, each at once if the reply is `unhurried`, which may
/// take any time. If all is well and there is none, a person is told `if_none`.
Exit relay(const Arguments& arguments, const JsonLine& request, TakeItem show, std::string_view if_none = {},
           bool unhurried = false);
/// The same, with a row for each item.
Exit tabulate(const Arguments& arguments, const JsonLine& request, std::vector<std::string_view> headings,
              void (*add_row)(Table&, const JsonValue&), std::string_view if_none);

}  // namespace sched::cli
