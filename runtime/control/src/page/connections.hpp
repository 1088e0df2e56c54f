// The page's clients. cpp-httplib speaks HTTP over these connections but does not make them: its own would be
// inherited by children, would poll while idle, and would let eight slow clients shut out all others.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <list>
#include <stop_token>
#include <string_view>
#include <thread>

#include "sched/os/descriptor.hpp"

namespace sched::control::page {

/// One request and its response, each bounded in time, and the request in size too.
class Connection {
 public:
  explicit Connection(Descriptor socket);

  /// As recv(2); also -1 once the request has taken too long or grown too large.
  [[nodiscard]] ssize_t read(char* into, std::size_t most);
  /// All of it, unless the client has gone or takes too long.
  [[nodiscard]] bool write(std::string_view bytes);
  /// Ends the response so that it arrives even if the request was not read to its end.
  void finish();

  /// The client has shown the token.
  void trust() { trusted_ = true; }
  [[nodiscard]] bool trusted() const { return trusted_; }
  /// From any thread: ends every wait, and requests `stop`.
  void cut();
  [[nodiscard]] std::stop_token stop() const { return stop_.get_token(); }

 private:
  using Deadline = std::chrono::steady_clock::time_point;
  [[nodiscard]] bool await(short events, Deadline deadline) const;
  [[nodiscard]] bool refill(Deadline deadline);

  Descriptor socket_;
  Deadline request_deadline_;
  std::size_t received_ = 0;
  std::array<char, 4096> buffer_{};
  std::string_view unread_;
  std::atomic<bool> trusted_ = false;
  std::stop_source stop_;
};

/// Gives each client a thread. At the limit, a newcomer takes the place of the oldest, strangers first.
/// Its threads take no signals, and with no client it never wakes.
class Acceptor {
 public:
  /// `serve` must not throw.
  Acceptor(int listening_socket, std::function<void(Connection&)> serve);
  /// Cuts every connection and waits for its thread.
  ~Acceptor();

 private:
  struct Client;
  void accept_all(const std::stop_token& stop);
  void admit(Descriptor socket);

  int listening_socket_;
  std::function<void(Connection&)> serve_;
  std::list<Client> clients_;  ///< Oldest first.
  std::jthread thread_;
};

}  // namespace sched::control::page
