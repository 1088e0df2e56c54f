// Starting one process, which inherits nothing but its environment. It blocks, so it is done off the reactor.
#pragma once

#include <sys/types.h>

#include "process/launch.hpp"
#include "sched/os/process.hpp"

namespace sched::functions {

/// Destroying one whose `pid` is still set kills and reaps the process.
struct Spawned {
  Spawned() = default;
  Spawned(const Spawned&) = delete;
  ~Spawned();

  pid_t pid = 0;  ///< Also its session's and its group's. 0 if it did not start.
  Descriptor out;
  Descriptor err;
  bool shortage = false;  ///< It did not start for want of descriptors, processes or memory: try later.
  std::string failure;
};

/// `state` is the location of the scheduler's.
void spawn(const Launch& launch, std::string_view state, ProcessMark mark, Spawned& spawned);

}  // namespace sched::functions
