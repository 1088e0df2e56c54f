#include "sched/control/listener.hpp"

#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <list>
#include <system_error>
#include <thread>
#include <vector>

#include "sched/control/discovery.hpp"
#include "sched/os/event_fd.hpp"
#include "sched/os/signals.hpp"

namespace sched::control {
namespace {

/// Each holds a thread and a descriptor.
constexpr std::size_t most_clients = 512;
/// How long a client may be silent before its request is whole.
constexpr int request_patience_ms = 10'000;
/// How long to leave new clients queued when the process is out of descriptors.
constexpr int accept_pause_ms = 100;

/// One client's socket. Every wait on it ends once `ending` is readable.
class Conversation {
 public:
  Conversation(Descriptor socket, const EventFd& ending) : socket_{std::move(socket)}, ending_{ending} {}

  [[nodiscard]] const Descriptor& socket() const { return socket_; }

  /// Up to a line break or the end of input. Of one that is too long, enough for the service to refuse it.
  [[nodiscard]] std::optional<std::string> read_request() const {
    std::string request;
    std::array<char, 16384> piece{};
    while (request.size() <= most_request_bytes) {
      const ssize_t got = recv(socket_.get(), piece.data(), piece.size(), 0);
      if (got == 0 && !request.empty()) break;
      if (got < 0 && errno == EAGAIN && await(POLLIN, request_patience_ms)) continue;
      if (got <= 0) return std::nullopt;
      const std::string_view text{piece.data(), static_cast<std::size_t>(got)};
      const std::size_t end = text.find('\n');
      request += text.substr(0, end);
      if (end != std::string_view::npos) break;
    }
    return request;
  }

  /// Waits for as long as the client likes: it may be a pager.
  bool write(std::string_view text) const {
    while (!text.empty()) {
      const ssize_t sent = send(socket_.get(), text.data(), text.size(), MSG_NOSIGNAL);
      if (sent < 0 && (errno != EAGAIN || !await(POLLOUT, -1))) return false;
      if (sent > 0) text.remove_prefix(static_cast<std::size_t>(sent));
    }
    return true;
  }

 private:
  [[nodiscard]] bool await(short events, int patience_ms) const {
    std::array<pollfd, 2> watched{{{socket_.get(), events, 0}, {ending_.descriptor(), POLLIN, 0}}};
    return poll(watched.data(), watched.size(), patience_ms) > 0 && watched[1].revents == 0;
  }

  Descriptor socket_;
  const EventFd& ending_;
};

}  // namespace

/// One thread accepts clients and notices those that leave; each client is served by a thread of its own.
class Listener::Server {
 public:
  explicit Server(Service& service) : service_{service}, announcement_{service.identity()} {
    acceptor_ = start_thread_without_signals([this] { run(); });
  }

  ~Server() { ending_.ring(); }

 private:
  struct Client {
    Client(Descriptor socket, const EventFd& ending) : conversation{std::move(socket), ending} {}
    Conversation conversation;
    std::atomic<bool> served = false;
    std::jthread thread;
  };

  void run() {
    const std::vector<Descriptor>& sockets = announcement_.sockets();
    for (bool accepting = true;;) {
      std::vector<pollfd> watched{{ending_.descriptor(), POLLIN, 0}, {served_.descriptor(), POLLIN, 0}};
      for (const Descriptor& socket : sockets) watched.push_back({accepting ? socket.get() : -1, POLLIN, 0});
      for (const Client& client : clients_) {
        const bool gone = client.thread.get_stop_token().stop_requested();
        watched.push_back({gone ? -1 : client.conversation.socket().get(), 0, 0});
      }
      poll(watched.data(), watched.size(), accepting ? -1 : accept_pause_ms);
      if (watched[0].revents != 0) break;

      auto hang_up = watched.end() - std::ssize(clients_);
      for (Client& client : clients_) {
        if (hang_up++->revents != 0) client.thread.request_stop();
      }
      served_.take();
      clients_.remove_if([](const Client& client) { return client.served.load(); });
      accepting = true;
      for (const Descriptor& socket : sockets) accepting = admit(socket) && accepting;
    }
    for (Client& client : clients_) client.thread.request_stop();
    clients_.clear();
  }

  /// False if the process lacks the means to take a client.
  bool admit(const Descriptor& listening) {
    Descriptor socket{accept4(listening.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
    if (!socket) return errno == EAGAIN || errno == ECONNABORTED;
    if (!is_owner(socket)) return true;
    Client& client = clients_.emplace_back(std::move(socket), ending_);
    if (clients_.size() > most_clients || !start_serving(client)) {
      client.conversation.write(Closing{1, "the scheduler has too many clients; try again"}.line());
      clients_.pop_back();
    }
    return true;
  }

  bool start_serving(Client& client) {
    try {
      client.thread = std::jthread{[this, &client](const std::stop_token& stop) {
        serve(client.conversation, stop);
        client.served = true;
        served_.ring();
      }};
      return true;
    } catch (const std::system_error&) {
      return false;
    }
  }

  void serve(const Conversation& conversation, const std::stop_token& stop) noexcept {
    try {
      const auto request = conversation.read_request();
      if (request) service_.answer(*request, [&](std::string_view text) { return conversation.write(text); }, stop);
    } catch (const std::bad_alloc&) {
      return;  // The client sees the connection close.
    }
  }

  Service& service_;
  EventFd ending_;
  EventFd served_;
  Announcement announcement_;
  std::list<Client> clients_;  ///< The acceptor's alone.
  std::jthread acceptor_;
};

Listener::Listener(Service& service) : server_{std::make_unique<Server>(service)} {}

Listener::~Listener() = default;

}  // namespace sched::control
