// The thread on which libcurl is loaded and works, so that neither that nor a TLS handshake delays a tick.
// It starts with the first request, and sleeps while it has none.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "http/message.hpp"
#include "sched/os/event_fd.hpp"
#include "services.hpp"

namespace sched::functions {

/// Lives on the reactor. Only values cross to the thread and back; every libcurl handle is the thread's alone.
class Transfers {
 public:
  enum class Id : std::uint64_t {};
  using Done = std::function<void(runtime::StepResult)>;

  /// Throws std::system_error if there is no descriptor to be had.
  explicit Transfers(const Services& services);
  /// Drops the requests that are left.
  ~Transfers();

  /// `done` is called on the reactor, never from inside `start`, and possibly even after `cancel`.
  /// Throws std::system_error if there is no thread to be had.
  [[nodiscard]] Id start(Message message, Done done);
  void cancel(Id id);

 private:
  struct Instruction {
    Id id{};
    std::optional<Message> message;  ///< None to cancel.
    Done done;
  };
  class Worker;

  void instruct(Instruction instruction);

  // On the thread.
  [[nodiscard]] std::vector<Instruction> take_instructions();
  void serve();
  /// Fails the requests that there are, and waits for more.
  void refuse_requests(const std::string& cause);

  const Services& services_;
  std::uint64_t started_ = 0;
  EventFd bell_;  ///< Wakes the thread.
  std::mutex mutex_;
  std::vector<Instruction> instructions_;
  std::atomic<bool> closed_ = false;
  std::jthread thread_;  ///< Last, so that it ends first.
};

}  // namespace sched::functions
