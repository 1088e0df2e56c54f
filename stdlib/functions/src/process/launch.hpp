// Starting one process. It blocks, so it is done off the reactor.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "sched/resource/descriptor.hpp"
#include "sched/runtime/registry.hpp"

namespace sched::functions {

struct Launch {
  std::vector<std::string> command;    ///< The file's absolute path, then its arguments.
  std::vector<std::string> variables;  ///< `NAME=value`, laid over the scheduler's own.
  std::string folder;
  std::optional<std::string> input;
};

/// For a file or a shell command. Throws std::runtime_error if a value is missing or cannot be passed.
[[nodiscard]] Launch prepare_launch(const runtime::Step& step);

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
