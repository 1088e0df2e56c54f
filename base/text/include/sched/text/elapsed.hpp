// Measured times, for people.
#pragma once

#include <chrono>
#include <string>

namespace sched {

/// `12.3 ms`, `4.56 s`, `7 mn 31 s` or `2 h 5 mn`
[[nodiscard]] std::string elapsed_text(std::chrono::microseconds time);

}  // namespace sched
