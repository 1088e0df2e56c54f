// A loopback proxy to the test's server that can cut a connection just as it commits.
#pragma once

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <atomic>
#include <thread>

#include "fixtures.hpp"

namespace sched::store_tests {

/// For one connection at a time.
class CommitCutter {
 public:
  enum class Cut : std::uint8_t { never, before_the_server_hears, before_the_client_hears, unknown_to_the_server };

  explicit CommitCutter(const std::string& server) : url(server) {
    const std::size_t port = server.rfind(':') + 1;
    std::size_t digits = 0;
    server_port_ = static_cast<std::uint16_t>(std::stoi(server.substr(port), &digits));
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    REQUIRE(::bind(listener_, reinterpret_cast<sockaddr*>(&address), size) == 0);
    ::listen(listener_, 4);
    ::getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size);
    url.replace(port, digits, std::to_string(ntohs(address.sin_port)));
    thread_ = std::thread([this] {
      for (int client = 0; (client = ::accept(listener_, nullptr, nullptr)) >= 0; ::close(client)) serve(client);
    });
  }
  ~CommitCutter() {
    ::shutdown(listener_, SHUT_RDWR);
    thread_.join();
    ::close(listener_);
    if (abandoned_ >= 0) ::close(abandoned_);
  }
  CommitCutter(const CommitCutter&) = delete;
  CommitCutter& operator=(const CommitCutter&) = delete;

  std::string url;
  std::atomic<Cut> next = Cut::never;

 private:
  static sockaddr_in loopback(std::uint16_t port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}}; }

  void serve(int client) {
    const int server = ::socket(AF_INET, SOCK_STREAM, 0);
    const sockaddr_in address = loopback(server_port_);
    std::array<pollfd, 2> ends{{{client, POLLIN, 0}, {server, POLLIN, 0}}};
    std::array<char, 65536> buffer{};
    bool open = ::connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
    while (open && ::poll(ends.data(), ends.size(), -1) > 0) {
      const bool asking = ends[0].revents != 0;
      const ssize_t size = ::read(asking ? client : server, buffer.data(), buffer.size());
      if (size <= 0) break;
      const std::string_view bytes(buffer.data(), static_cast<std::size_t>(size));
      Cut cut = asking ? Cut::before_the_server_hears : Cut::before_the_client_hears;
      const bool commits = bytes.find("COMMIT") != std::string_view::npos;
      if (commits && next == Cut::unknown_to_the_server) {
        abandoned_ = server;
        return;
      }
      open = !commits || !next.compare_exchange_strong(cut, Cut::never);
      if (open) ::send(asking ? server : client, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    }
    ::close(server);
  }

  int listener_ = ::socket(AF_INET, SOCK_STREAM, 0);
  std::uint16_t server_port_ = 0;
  int abandoned_ = -1;
  std::thread thread_;
};

}  // namespace sched::store_tests
