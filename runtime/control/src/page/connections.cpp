#include "connections.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "sched/os/signals.hpp"

namespace sched::control::page {
namespace {

constexpr std::size_t most_clients = 32;
constexpr std::ptrdiff_t spared_strangers = 8;
constexpr std::size_t most_received_bytes = std::size_t{128} << 10;
constexpr std::chrono::seconds time_to_ask{10};
constexpr std::chrono::seconds time_to_read_answer{60};
constexpr std::chrono::seconds time_to_hang_up{1};

}  // namespace

Connection::Connection(Descriptor socket)
    : socket_{std::move(socket)}, request_deadline_{std::chrono::steady_clock::now() + time_to_ask} {}

bool Connection::await(short events, Deadline deadline) const {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  pollfd watched{socket_.get(), events, 0};
  return left.count() > 0 && poll(&watched, 1, static_cast<int>(left.count())) > 0 && !stop_.stop_requested();
}

bool Connection::refill(Deadline deadline) {
  if (!await(POLLIN, deadline)) return false;
  const ssize_t size = recv(socket_.get(), buffer_.data(), buffer_.size(), 0);
  if (size <= 0) return false;
  unread_ = {buffer_.data(), static_cast<std::size_t>(size)};
  received_ += unread_.size();
  return true;
}

ssize_t Connection::read(char* into, std::size_t most) {
  if (unread_.empty() && (received_ > most_received_bytes || !refill(request_deadline_))) return -1;
  const std::size_t size = unread_.copy(into, most);
  unread_.remove_prefix(size);
  return static_cast<ssize_t>(size);
}

bool Connection::write(std::string_view bytes) {
  const Deadline deadline = std::chrono::steady_clock::now() + time_to_read_answer;
  while (!bytes.empty() && await(POLLOUT, deadline)) {
    const ssize_t size = send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (size < 0 && errno != EAGAIN) return false;
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  }
  return bytes.empty();
}

void Connection::finish() {
  // Closing a socket with unread bytes resets it, and the client may lose the response.
  shutdown(socket_.get(), SHUT_WR);
  const Deadline deadline = std::chrono::steady_clock::now() + time_to_hang_up;
  while (refill(deadline)) unread_ = {};
}

void Connection::cut() {
  stop_.request_stop();
  shutdown(socket_.get(), SHUT_RDWR);
}

struct Acceptor::Client {
  Client(Descriptor socket, const std::function<void(Connection&)>& serve)
      : connection{std::move(socket)}, thread{[this, &serve] {
          serve(connection);
          connection.finish();
          connection.cut();
        }} {}
  ~Client() { connection.cut(); }

  Connection connection;
  std::jthread thread;
};

Acceptor::Acceptor(int listening_socket, std::function<void(Connection&)> serve)
    : listening_socket_{listening_socket},
      serve_{std::move(serve)},
      thread_{start_thread_without_signals([this](const std::stop_token& stop) { accept_all(stop); })} {}

Acceptor::~Acceptor() {
  thread_.request_stop();
  shutdown(listening_socket_, SHUT_RDWR);  // Wakes accept4.
  thread_.join();
  for (Client& client : clients_) client.connection.cut();
}

void Acceptor::accept_all(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    Descriptor socket{accept4(listening_socket_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
    clients_.remove_if([](const Client& client) { return client.connection.stop().stop_requested(); });
    if (socket) {
      admit(std::move(socket));
    } else if (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds{50});  // Out of descriptors or memory, for now.
    }
  }
}

void Acceptor::admit(Descriptor socket) {
  if (clients_.size() >= most_clients) {
    // A few strangers are spared: everyone is one until the request's head has been read.
    const auto is_stranger = [](const Client& client) { return !client.connection.trusted(); };
    const auto stranger = std::ranges::find_if(clients_, is_stranger);
    const bool crowd = std::count_if(stranger, clients_.end(), is_stranger) > spared_strangers;
    clients_.erase(crowd ? stranger : clients_.begin());
  }
  try {
    clients_.emplace_back(std::move(socket), serve_);
  } catch (const std::system_error&) {
    return;  // No thread is to be had: the client sees its connection close.
  }
}

}  // namespace sched::control::page
