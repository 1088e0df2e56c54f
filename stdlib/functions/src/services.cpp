#include "services.hpp"

#include <sys/resource.h>

#include <algorithm>

namespace sched::functions {

DescriptorBudget DescriptorBudget::of_this_process() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const std::size_t open_files = std::clamp<rlim_t>(limit.rlim_cur, 24, 65'536);
  const std::size_t usable = open_files - std::clamp<std::size_t>(open_files / 4, 16, 256);
  return {.runs = usable / 4, .processes = usable / 3, .leftovers = usable / 8};
}

void Services::warn(const std::string& message) const {
  if (log) log({.kind = runtime::Event::Kind::warning, .at = clock.now(), .message = message});
}

void Services::report_shortage(const std::string& cause) const {
  if (clock.steady() < next_shortage_report) return;
  next_shortage_report = clock.steady() + std::chrono::minutes{1};
  warn("steps are waiting for room to start: " + cause + " (see ulimit)");
}

}  // namespace sched::functions
