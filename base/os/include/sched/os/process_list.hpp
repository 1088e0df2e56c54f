// The machine's processes, as far as this one may see them.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "sched/os/process.hpp"

namespace sched {

/// Since the machine started.
using Uptime = std::chrono::milliseconds;
[[nodiscard]] Uptime uptime();

struct ProcessInfo {
  pid_t pid = 0;
  pid_t parent = 0;
  pid_t group = 0;
  pid_t session = 0;
  Uptime started{};  ///< Rounded down.
  ProcessMark mark = ProcessMark::none;
  bool exited = false;  ///< It only waits to be reaped.
};

/// Nothing if /proc is missing, or is that of another PID namespace.
[[nodiscard]] std::optional<std::vector<ProcessInfo>> list_processes();

}  // namespace sched
