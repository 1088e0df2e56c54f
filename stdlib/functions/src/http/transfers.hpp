// The thread on which libcurl works, so that a TLS handshake delays no tick. It sleeps while it has no request.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "http/message.hpp"
#include "sched/resource/descriptor.hpp"
#include "services.hpp"

namespace sched::functions {

/// Lives on the reactor. Only values cross to the thread and back; every libcurl handle is the thread's alone.
class Transfers {
 public:
  enum class Id : std::uint64_t {};
  using Done = std::function<void(runtime::StepResult)>;

  /// Throws std::system_error if there is no thread or descriptor to be had.
  explicit Transfers(const Services& services);
  /// Drops the requests that are left.
  ~Transfers();

  /// `done` is called on the reactor, never from inside `start`, and possibly even after `cancel`.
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
  void serve();

  const Services& services_;
  std::uint64_t started_ = 0;
  Descriptor bell_;  ///< Wakes the thread.
  std::mutex mutex_;
  std::vector<Instruction> instructions_;
  bool closed_ = false;
  std::thread thread_;
};

}  // namespace sched::functions
