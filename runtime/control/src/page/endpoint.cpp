#include "endpoint.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netdb.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "request.hpp"
#include "sched/control/page.hpp"
#include "sched/os/account.hpp"
#include "sched/os/socket.hpp"
#include "sched/text/names.hpp"

namespace sched::control::page {
namespace {

struct HostAndPort {
  std::string host;
  std::string port;
};

HostAndPort split_authority(std::string_view text) {
  const std::size_t colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {std::string{host}, std::string{colon == std::string_view::npos ? "" : text.substr(colon + 1)}};
}

bool is_port(std::string_view text) {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
  return error == std::errc{} && end == text.data() + text.size();
}

bool is_ip_address(const std::string& host) {
  in6_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 || inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

bool is_loopback(const std::string& host) {
  return same_name(host, "localhost") || host == "::1" || (host.starts_with("127.") && is_ip_address(host));
}

/// The address that a socket is bound to, in figures.
HostAndPort bound_address(int socket) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getsockname(socket, address, &size);
  getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(), NI_NUMERICHOST | NI_NUMERICSERV);
  return {host.data(), port.data()};
}

Descriptor listen_at(const HostAndPort& place, std::string_view as_typed) {
  const auto failure = [as_typed](std::string_view cause) {
    return std::runtime_error{fmt::format("cannot serve the page on '{}': {}", excerpt(as_typed), cause)};
  };
  if (!is_port(place.port)) throw failure("expected PORT or HOST:PORT, with a port from 0 to 65535");

  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(place.host.c_str(), place.port.c_str(), &hints, &found); error != 0) {
    const std::string cause = fmt::format("the host is not known ({})", gai_strerror(error));
    if (error == EAI_AGAIN) throw EndpointBusy{failure(cause).what()};
    throw failure(cause);
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> addresses{found, freeaddrinfo};
  int error = 0;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    Descriptor socket = open_socket(address->ai_family);
    // SO_REUSEADDR lets a restart have its port back. SO_REUSEPORT would let two schedulers share it unawares.
    const int on = 1;
    if (socket && setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(socket.get(), address->ai_addr, address->ai_addrlen) == 0 && listen(socket.get(), SOMAXCONN) == 0) {
      return socket;
    }
    error = errno;
    if (error == EADDRINUSE)
      throw EndpointBusy{failure("the port is in use; choose another, or 0 for any free one").what()};
  }
  // At a boot, the address may be about to come up.
  if (error == EADDRNOTAVAIL) throw EndpointBusy{failure("that is not an address of this machine").what()};
  throw failure(std::generic_category().message(error));
}

}  // namespace

Endpoint::Endpoint(std::string_view text) {
  HostAndPort place =
      text.find(':') == std::string_view::npos ? HostAndPort{"", std::string{text}} : split_authority(text);
  if (place.host.empty()) place.host = "127.0.0.1";
  socket_ = listen_at(place, text);
  host_ = place.host;

  const HostAndPort bound = bound_address(socket_.get());
  loopback_ = is_loopback(bound.host);
  const std::string shown = bound.host == "0.0.0.0" || bound.host == "::" ? host_name() : host_;
  authority_ = (shown.find(':') == std::string::npos ? shown : '[' + shown + ']') + ':' + bound.port;
}

bool Endpoint::answers_to(std::string_view host_header) const {
  const auto [host, port] = split_authority(host_header);
  if (host_header.find('\0') != std::string_view::npos || !(port.empty() || is_port(port))) return false;
  if (is_loopback(host) || same_name(host, host_)) return true;
  return !loopback_ && (is_ip_address(host) || same_name(host, host_name()));
}

}  // namespace sched::control::page
