// Waking a thread that waits for descriptors.
#pragma once

#include "sched/os/descriptor.hpp"

namespace sched {

/// An eventfd that never blocks. It is readable from a `ring` until the next `take`. Safe to use from any thread.
class EventFd {
 public:
  /// Throws std::system_error if there is no descriptor to be had.
  EventFd();

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }

  void ring() const { ring(descriptor()); }
  /// For a signal handler, which cannot know that the EventFd is still there.
  static void ring(int descriptor);
  /// Whether it has rung.
  bool take() const;

 private:
  Descriptor descriptor_;
};

}  // namespace sched
