// One of a process's two pipes, read into whole lines. Lives on the reactor.
#pragma once

#include "sched/runtime/watch.hpp"
#include "services.hpp"

namespace sched::functions {

/// While the Output asks it to hold back it reads nothing, so a process that goes on writing waits on its full pipe.
class PipeReader : public std::enable_shared_from_this<PipeReader> {
 public:
  PipeReader(const Services& services, Descriptor pipe, runtime::Stream stream, runtime::Step& step);

  /// Comes first, since it makes the pipe non-blocking.
  void listen();
  /// The process has exited: gives the step all that it wrote. What others write later goes to the Output alone.
  void leave_step();
  /// Whether anyone still holds the other end.
  [[nodiscard]] bool open() const { return static_cast<bool>(pipe_); }

 private:
  /// False if there was nothing to read.
  bool read_some();
  void show(std::string_view bytes);
  void end_line();

  const Services& services_;
  Descriptor pipe_;
  std::optional<runtime::Watch> watch_;
  runtime::Stream stream_;
  runtime::Step* step_;
  std::string job_;
  std::string open_line_;
};

}  // namespace sched::functions
