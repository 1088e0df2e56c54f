// Starting one process, which inherits nothing but its environment. It blocks, so it is done off the reactor.
#pragma once

#include <sys/types.h>

#include "process/launch.hpp"
#include "sched/os/descriptor.hpp"

namespace sched::functions {

/// Destroying one whose `pid` is still set kills and reaps the process.
struct Spawned {
  Spawned() = default;
  Spawned(const Spawned&) = delete;
  ~Spawned();

  pid_t pid = 0;      ///< Also its group's. 0 if it did not start.
  Descriptor handle;  ///< A pidfd, unless there was none to be had.
  Descriptor out;
  Descriptor err;
  bool shortage = false;  ///< It did not start for want of descriptors, processes or memory: try later.
  std::string failure;
};

void spawn(const Launch& launch, Spawned& spawned);

}  // namespace sched::functions
