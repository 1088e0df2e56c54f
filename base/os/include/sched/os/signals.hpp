// Threads that take no signal. For them SIGPIPE and SIGXFSZ are errors of a write, and the host's handlers never run.
#pragma once

#include <csignal>
#include <thread>
#include <utility>

namespace sched {

/// Blocks every signal on this thread for as long as it lives.
class SignalsBlocked {
 public:
  SignalsBlocked();
  ~SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t before_{};
};

/// A thread inherits its maker's mask, so those that this one starts take no signal either.
template <class Body>
[[nodiscard]] std::jthread start_thread_without_signals(Body body) {
  const SignalsBlocked blocked;
  return std::jthread{std::move(body)};
}

}  // namespace sched
