// Serves the clients of the control socket or the page. One thread waits for all of them with Asio. A request may block
// on the loop or the store, so it has a thread of its own while it is answered. No thread takes a signal.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "sched/os/descriptor.hpp"

namespace sched::control {

/// As the thread that answers it sees it.
class Client {
 public:
  /// Adds to `input`. False at the end of input, and once the request has taken too long or grown too large.
  [[nodiscard]] virtual bool receive() = 0;
  /// Waits until the client has room for all of it, so a reply may be sent in any number of pieces.
  [[nodiscard]] virtual bool send(std::string_view bytes) = 0;

  std::string input;
  std::stop_source stop;              ///< Requested when the client has gone or the server drops it.
  std::atomic<bool> trusted = false;  ///< Those that are not are dropped first.

 protected:
  ~Client() = default;
};

struct Protocol {
  /// `answer` is called once this has arrived, or the input has ended or is over `most_bytes`.
  std::string_view delimiter;
  std::size_t most_bytes = 0;
  /// How much more `receive` takes of a trusted client's request.
  std::size_t more_if_trusted = 0;
  /// Whether the 10 s that a client has for its request start again whenever some of it arrives.
  bool input_extends_timeout = false;
  std::chrono::seconds send_timeout{};
  std::size_t most_clients = 0;
  /// What a newcomer is told at that limit. With none, it takes the place of the oldest client.
  /// Either way, a connection that is only being kept alive gives way to it first.
  std::string refusal;
  std::function<bool(const Descriptor&)> admits;
  /// Takes one request off `input`, and returns whether the connection is kept for another. If it throws, the client
  /// sees its connection close.
  std::function<bool(Client&)> answer;
};

class SocketServer {
 public:
  /// The sockets are listening, and outlive it. Throws std::system_error.
  SocketServer(std::span<const Descriptor> sockets, Protocol protocol);
  /// Drops every client, and waits for the answers that are being made to notice.
  ~SocketServer();

 private:
  class Acceptor;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace sched::control
