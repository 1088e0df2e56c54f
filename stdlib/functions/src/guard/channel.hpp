// What a scheduler and its guard say to each other.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sched/os/process.hpp"

namespace sched::functions {

/// A tree is the processes that descend from one step. Its first process is given the tree's mark.
struct GuardMessage {
  enum class Kind : std::uint32_t {
    track,      ///< The tree is about to start.
    session,    ///< The session `id` belonged to the tree at the Uptime `time`.
    disown,     ///< The tree may outlive the scheduler.
    abandon,    ///< Its run has ended, but it must not outlive the scheduler or the lease.
    terminate,  ///< Send it TERM, once.
    kill,       ///< Send it KILL until it is empty.
    kill_once,  ///< Send KILL to what it has now, and go on tracking it.
    lease,      ///< The scheduler holds the lease `id` until the steady `time`, in milliseconds; or none, for 0.
    ready,      ///< From the guard: the processes of an earlier scheduler on this state are gone.
    empty,      ///< From the guard: a tree that was abandoned or signalled has no process left.
  };

  Kind kind = Kind::track;
  std::uint32_t padding = 0;
  ProcessMark mark = ProcessMark::none;
  std::int64_t id = 0;
  std::int64_t time = 0;
};

/// One end of the socket between them. Nothing blocks.
class GuardChannel {
 public:
  explicit GuardChannel(Descriptor socket) : socket_(std::move(socket)) {}

  [[nodiscard]] int descriptor() const { return socket_.get(); }
  /// The other end has been closed, and all that it sent has been received.
  [[nodiscard]] bool closed() const { return closed_; }
  [[nodiscard]] bool has_unsent() const { return !unsent_.empty(); }

  void queue(const GuardMessage& message);
  /// Sends as much as the socket takes.
  void flush();
  [[nodiscard]] std::vector<GuardMessage> receive();

 private:
  Descriptor socket_;
  std::string unsent_;
  std::string received_;
  bool closed_ = false;
};

}  // namespace sched::functions
