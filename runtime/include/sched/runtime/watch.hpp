// Waiting for a file descriptor on the reactor.
#pragma once

#include <functional>
#include <memory>

#include "sched/os/descriptor.hpp"
#include "sched/runtime/reactor.hpp"

namespace sched::runtime {

/// Waits for a descriptor that it does not own, and that must stay open while it lives. It makes it non-blocking.
/// Destroying it cancels its waits, also from inside a handler.
class Watch {
 public:
  enum class For { reading, writing };

  /// Throws std::system_error if the kernel cannot watch one more.
  Watch(Reactor& reactor, int descriptor);
  ~Watch();

  /// Calls `handler` once, when the descriptor is ready or has an error.
  void wait(For what, std::function<void()> handler);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace sched::runtime
