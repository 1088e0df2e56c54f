#include "sched/text/elapsed.hpp"

#include <fmt/format.h>

#include <cstdint>

namespace sched {

std::string elapsed_text(std::chrono::microseconds time) {
  const std::int64_t milliseconds = time.count() / 1000;
  const std::int64_t seconds = milliseconds / 1000;
  if (seconds == 0) return fmt::format("{}.{} ms", milliseconds, time.count() % 1000 / 100);
  if (seconds < 60) return fmt::format("{}.{:02} s", seconds, milliseconds % 1000 / 10);
  if (seconds < 3600) return fmt::format("{} mn {} s", seconds / 60, seconds % 60);
  return fmt::format("{} h {} mn", seconds / 3600, seconds / 60 % 60);
}

}  // namespace sched
