// The values that a step is given.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sched/job/job.hpp"

namespace sched::runtime {

/// A value, with `:param` and `env NAME` looked up.
struct Argument {
  std::string text;  ///< As typed.
  bool number = false;
  std::optional<Duration> duration;
  bool secret = false;    ///< From the environment: it may not appear in a detail.
  bool passed = false;    ///< A call gave it to a function, so no result takes its place.
  bool implicit = false;  ///< A result that no `with` or function declares as a param, so it goes into no URL.
};

struct Param {
  std::string name;
  Argument value;
};
/// No name twice, whatever its letter case.
using Params = std::vector<Param>;

/// Null if there is none.
[[nodiscard]] const Argument* find_param(const Params& params, std::string_view name);
/// The plan's variable, else the scheduler's own if the job inherits those.
[[nodiscard]] std::optional<std::string> find_variable(const Variables& variables, const std::string& name);

}  // namespace sched::runtime
