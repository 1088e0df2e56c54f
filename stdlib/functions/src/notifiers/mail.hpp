// `mail`: a message for the system's sendmail.
#pragma once

#include <string>

#include "process/launch.hpp"

namespace sched::functions {

/// Throws std::runtime_error for a bad address, or if there is no sendmail.
[[nodiscard]] Launch mail_launch(const runtime::Step& step, const std::string& state);

}  // namespace sched::functions
