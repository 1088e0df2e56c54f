// A step's params, as a request's body or a process's variable.
#pragma once

#include <string>

#include "sched/runtime/params.hpp"

namespace sched::functions {

/// A number is one if JSON can spell it as it was typed; `0755` is a string.
[[nodiscard]] std::string json_object(const runtime::Params& params);

}  // namespace sched::functions
