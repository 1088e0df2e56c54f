// File descriptors: owning one, and waiting for one on the reactor.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "sched/runtime/reactor.hpp"

namespace sched::runtime {

/// Closes it when destroyed.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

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
