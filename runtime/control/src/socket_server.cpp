#include "socket_server.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>
#include <cerrno>
#include <future>
#include <list>
#include <utility>
#include <vector>

#include "sched/os/signals.hpp"
#include "sched/os/socket.hpp"

namespace sched::control {
namespace {

using namespace std::chrono_literals;
using Deadline = std::chrono::steady_clock::time_point;
using Socket = asio::posix::stream_descriptor;

Deadline after(std::chrono::seconds wait) { return std::chrono::steady_clock::now() + wait; }

}  // namespace

/// Lives for as long as one of its handlers is pending or its request is being answered.
class ClientSocket final : public Client, public std::enable_shared_from_this<ClientSocket> {
 public:
  ClientSocket(asio::io_context& context, const Protocol& protocol, Descriptor socket)
      : context_{context}, protocol_{protocol}, stream_{context, socket.get()}, timer_{context} {
    socket.release();
  }

  void start() {
    stream_.async_wait(Socket::wait_error, [self = shared_from_this()](auto) { self->close(); });
    read_request(0);
  }

  /// An answer that is being made may still send what fits at once.
  void drop() {
    stop.request_stop();
    if (timer_.cancel() > 0) close();
  }

  bool receive() override {
    const std::size_t most = protocol_.most_bytes + (trusted ? protocol_.more_if_trusted : 0);
    return received_ <= most && await([this](Done done) { read(std::move(done)); });
  }

  /// It is between two requests.
  [[nodiscard]] bool idle() const { return idle_; }

  bool send(std::string_view bytes) override {
    return await([this, bytes](Done done) {
      asio::async_write(stream_, asio::buffer(bytes), timed(after(protocol_.send_timeout), std::move(done)));
    });
  }

 private:
  using Done = std::function<void(bool)>;

  /// From the answering thread: starts an operation on the server's, and waits for it.
  bool await(const std::function<void(Done)>& operation) {
    const auto result = std::make_shared<std::promise<bool>>();
    auto succeeded = result->get_future();
    asio::post(context_, [operation, result] { operation([result](bool ok) { result->set_value(ok); }); });
    return succeeded.get();
  }

  /// The handler of an operation that closes the socket if it has not ended by the deadline.
  std::function<void(std::error_code, std::size_t)> timed(Deadline deadline, Done done) {
    timer_.expires_at(stop.stop_requested() ? Deadline{} : deadline);
    timer_.async_wait([self = shared_from_this()](std::error_code cancelled) {
      if (!cancelled) self->close();
    });
    return [self = shared_from_this(), done = std::move(done)](std::error_code error, std::size_t size) {
      self->timer_.cancel();
      self->transferred_ = size;
      done(!error);
    };
  }

  void read(Done done) {
    if (after(0s) > read_deadline_) close();
    stream_.async_read_some(asio::buffer(buffer_), timed(read_deadline_, [this, done = std::move(done)](bool ok) {
                              input.append(buffer_.data(), transferred_);
                              received_ += transferred_;
                              done(ok);
                            }));
  }

  void read_request(std::size_t searched) {
    if (protocol_.input_extends_timeout && !idle_) read_deadline_ = after(request_timeout);
    read([this, searched](bool more) {
      if (input.empty() || stop.stop_requested()) return close();
      if (std::exchange(idle_, false)) read_deadline_ = after(request_timeout);
      const bool whole = input.find(protocol_.delimiter, searched) != std::string::npos;
      if (whole || !more || received_ > protocol_.most_bytes) return answer();
      read_request(input.size() - std::min(input.size(), protocol_.delimiter.size()));
    });
  }

  void answer() try {
    answerer_ = std::jthread{[this, self = shared_from_this(), work = asio::make_work_guard(context_)]() mutable {
      bool kept = false;
      try {
        kept = protocol_.answer(*this);
      } catch (const std::exception&) {
        stop.request_stop();
      }
      asio::post(context_, [self = std::move(self), kept] {
        self->answerer_.join();
        kept && !self->stop.stop_requested() ? self->await_next() : self->finish();
      });
    }};
  } catch (const std::system_error&) {
    close();
  }

  void await_next() {
    input.shrink_to_fit();
    received_ = input.size();
    idle_ = input.empty();
    read_deadline_ = after(idle_ ? idle_timeout : request_timeout);
    input.find(protocol_.delimiter) == std::string::npos ? read_request(0) : answer();
  }

  /// Closing a socket with unread input resets it, and the client may lose the reply.
  void finish() {
    shutdown(stream_.native_handle(), SHUT_WR);
    read_deadline_ = after(1s);
    discard_input();
  }

  void discard_input() {
    input.clear();
    read([this](bool more) { more ? discard_input() : close(); });
  }

  void close() {
    stop.request_stop();
    std::error_code ignored;
    stream_.close(ignored);  // NOLINT(bugprone-unused-return-value)
  }

  static constexpr auto request_timeout = 10s;
  static constexpr auto idle_timeout = 300s;

  asio::io_context& context_;
  const Protocol& protocol_;
  Socket stream_;
  asio::steady_timer timer_;  ///< Pending only during a read or a write.
  Deadline read_deadline_ = after(request_timeout);
  std::array<char, 16384> buffer_{};
  std::size_t transferred_ = 0;  ///< By the latest operation.
  std::size_t received_ = 0;     ///< Since the last reply.
  bool idle_ = false;
  std::jthread answerer_;
};

class SocketServer::Acceptor {
 public:
  Acceptor(std::span<const Descriptor> sockets, Protocol protocol) : protocol_{std::move(protocol)} {
    for (const Descriptor& socket : sockets) accept_on(listening_.emplace_back(context_, socket.get()));
    thread_ = start_thread_without_signals([this] { context_.run(); });
  }

  ~Acceptor() {
    asio::post(context_, [this] {
      listening_.clear();
      for (const auto& client : clients()) client->drop();
    });
  }

 private:
  struct Listening {
    Listening(asio::io_context& context, int socket) : stream{context, socket}, pause{context} {}
    ~Listening() { stream.release(); }
    Socket stream;
    asio::steady_timer pause;
  };

  void accept_on(Listening& socket) {
    socket.stream.async_wait(Socket::wait_read, [this, &socket](auto) {
      if (listening_.empty()) return;
      if (admit(accept_socket(socket.stream.native_handle()))) return accept_on(socket);
      socket.pause.expires_after(50ms);
      socket.pause.async_wait([this, &socket](auto) {
        if (!listening_.empty()) accept_on(socket);
      });
    });
  }

  /// False if descriptors or memory are short.
  bool admit(Descriptor socket) try {
    if (!socket) return errno == EAGAIN || errno == ECONNABORTED;
    if (!protocol_.admits(socket)) return true;
    if (!make_room()) return write(socket.get(), protocol_.refusal.data(), protocol_.refusal.size()) >= 0;
    const auto client = std::make_shared<ClientSocket>(context_, protocol_, std::move(socket));
    clients_.push_back(client);
    client->start();
    return true;
  } catch (const std::exception&) {
    return false;
  }

  bool make_room() {
    const auto served = clients();
    if (served.size() < protocol_.most_clients) return clients_.size() < 4 * protocol_.most_clients;
    // A few are spared, since no client is trusted until its request has been read.
    const auto untrusted = [](const auto& client) { return !client->trusted; };
    const bool crowd = protocol_.refusal.empty() && std::ranges::count_if(served, untrusted) > 8;
    auto leaving = crowd ? std::ranges::find_if(served, untrusted) : std::ranges::find_if(served, &ClientSocket::idle);
    if (leaving == served.end()) {
      if (!protocol_.refusal.empty()) return false;
      leaving = served.begin();
    }
    (*leaving)->drop();
    return true;
  }

  /// Oldest first, less those that were dropped.
  std::vector<std::shared_ptr<ClientSocket>> clients() {
    std::erase_if(clients_, [](const auto& client) { return client.expired(); });
    std::vector<std::shared_ptr<ClientSocket>> served;
    for (const auto& held : clients_) {
      if (auto client = held.lock(); !client->stop.stop_requested()) served.push_back(std::move(client));
    }
    return served;
  }

  const Protocol protocol_;
  asio::io_context context_{1};
  std::list<Listening> listening_;  ///< Empty once the server is ending.
  std::vector<std::weak_ptr<ClientSocket>> clients_;
  std::jthread thread_;
};

SocketServer::SocketServer(std::span<const Descriptor> sockets, Protocol protocol)
    : acceptor_{std::make_unique<Acceptor>(sockets, std::move(protocol))} {}

SocketServer::~SocketServer() = default;

}  // namespace sched::control
