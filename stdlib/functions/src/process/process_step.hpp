// Files and shell commands as steps.
#pragma once

#include "process/children.hpp"
#include "process/pipe_reader.hpp"

namespace sched::functions {

class ProcessSteps {
 public:
  ProcessSteps(const Services& services, bool reap_orphans) : services_(services), children_(services, reap_orphans) {}

  [[nodiscard]] std::unique_ptr<runtime::Work> start(runtime::Step& step, Launch launch);
  [[nodiscard]] Guard& guard() { return children_.guard(); }

 private:
  class Process;
  void keep_reading(std::shared_ptr<PipeReader> pipe);

  const Services& services_;
  Children children_;
  /// Pipes that background children still hold, oldest first. Closing one would kill its next writer with SIGPIPE.
  std::deque<std::shared_ptr<PipeReader>> late_pipes_;
};

}  // namespace sched::functions
