// Work that may block, taken off the reactor, and the way back.
#pragma once

#include <functional>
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

/// Threads made as they are needed: a task waits for another only when `most` are busy. Two stay when idle.
class ThreadPool {
 public:
  explicit ThreadPool(std::size_t most);
  /// Drops the tasks that have not begun, waits a second for the others, and then abandons them.
  ~ThreadPool();

  /// Throws std::system_error if there is no thread and none can be made.
  void submit(std::function<void()> task);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace sched::runtime
