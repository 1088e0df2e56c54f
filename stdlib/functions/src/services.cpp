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

}  // namespace sched::functions
