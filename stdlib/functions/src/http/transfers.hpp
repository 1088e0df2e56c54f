// HTTP requests as steps. libcurl is loaded and works on a thread of its own, so that neither that nor a TLS handshake
// delays a tick. The thread starts with the first request, and sleeps while it has none.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "sched/os/event_fd.hpp"
#include "services.hpp"

namespace sched::functions {

/// Lives on the reactor. Every libcurl handle is the thread's alone. Destroying it drops the requests that are left.
class Transfers {
 public:
  explicit Transfers(const Services& services) : services_(services) {}
  ~Transfers();

  /// Throws std::system_error if there is no thread to be had.
  [[nodiscard]] std::unique_ptr<runtime::Work> start(runtime::Step& step, const ast::HttpRequest& request);

 private:
  struct Transfer;
  using TransferList = std::vector<std::shared_ptr<Transfer>>;
  class Worker;

  /// Hands the thread a transfer that is new, or has been stopped.
  void enqueue(std::shared_ptr<Transfer> transfer);

  // On the thread.
  [[nodiscard]] TransferList take_queue();
  void serve();

  const Services& services_;
  EventFd wake_;
  std::mutex mutex_;
  TransferList queue_;
  std::atomic<bool> closed_ = false;
  std::jthread thread_;  ///< Last, so that it ends first.
};

}  // namespace sched::functions
