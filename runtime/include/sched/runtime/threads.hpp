// Work that may block, taken off the reactor, and the way back.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <mutex>

#include "sched/runtime/reactor.hpp"

namespace sched::runtime {

/// Lets a thread that may outlive the reactor post to it. Once it is closed, no handler runs.
class Mailbox : public std::enable_shared_from_this<Mailbox> {
 public:
  explicit Mailbox(Reactor& reactor) : reactor_(&reactor) {}

  void post(std::function<void()> handler);
  /// On the reactor.
  void close();

 private:
  std::mutex mutex_;
  Reactor* reactor_;
};

/// Threads made as they are needed. Two stay when idle.
class ThreadPool {
 public:
  /// While `width` tasks are going, another begins only when none has for 10 ms. So one that is stuck holds up no
  /// other.
  explicit ThreadPool(std::size_t width = std::numeric_limits<std::size_t>::max());
  /// Drops the tasks that have not begun, waits a second for the others, and then abandons them.
  ~ThreadPool();

  /// Throws std::system_error if there is no thread and none can be made.
  void submit(std::function<void()> task);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace sched::runtime
