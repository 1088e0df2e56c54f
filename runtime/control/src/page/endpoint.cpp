#include "endpoint.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <cerrno>
#include <stdexcept>
#include <system_error>

#include "request.hpp"
#include "sched/control/page.hpp"
#include "sched/os/account.hpp"
#include "sched/os/socket.hpp"
#include "sched/text/lines.hpp"
#include "sched/text/names.hpp"

namespace sched::control::page {
namespace {

using Tcp = asio::ip::tcp;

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

bool is_port(std::string_view text) { return number_up_to(text, 65535).has_value(); }

/// The socket is not Asio's, which would not be close-on-exec.
Descriptor listen_at(const HostAndPort& place, std::string_view as_typed) {
  const auto failure = [as_typed](std::string_view cause) {
    return fmt::format("cannot serve the page on '{}': {}", excerpt(as_typed), cause);
  };
  if (!is_port(place.port))
    throw std::runtime_error{failure("expected PORT or HOST:PORT, with a port from 0 to 65535")};

  asio::io_context context;
  std::error_code unknown;
  const auto found = Tcp::resolver{context}.resolve(place.host, place.port, Tcp::resolver::numeric_service, unknown);
  if (unknown == asio::error::host_not_found_try_again) throw EndpointBusy{failure("the host cannot be looked up now")};
  if (unknown) throw std::runtime_error{failure("the host is not known")};
  int error = 0;
  for (const Tcp::endpoint address : found) {
    Descriptor socket = open_socket(address.protocol().family());
    // SO_REUSEADDR lets a restart have its port back. SO_REUSEPORT would let two schedulers share it unawares.
    const int on = 1;
    if (socket && setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(socket.get(), address.data(), static_cast<socklen_t>(address.size())) == 0 &&
        listen(socket.get(), SOMAXCONN) == 0) {
      return socket;
    }
    error = errno;
    if (error == EADDRINUSE) throw EndpointBusy{failure("the port is in use; choose another, or 0 for any free one")};
  }
  // At a boot, the address may be about to come up.
  if (error == EADDRNOTAVAIL) throw EndpointBusy{failure("that is not an address of this machine")};
  throw std::runtime_error{failure(std::generic_category().message(error))};
}

}  // namespace

Endpoint::Endpoint(std::string_view text) {
  HostAndPort place =
      text.find(':') == std::string_view::npos ? HostAndPort{"", std::string{text}} : split_authority(text);
  if (place.host.empty()) place.host = "127.0.0.1";
  socket_ = listen_at(place, text);
  host_ = place.host;

  Tcp::endpoint bound;
  auto size = static_cast<socklen_t>(bound.capacity());
  getsockname(socket_.get(), bound.data(), &size);
  loopback_ = bound.address().is_loopback();
  const std::string shown = bound.address().is_unspecified() ? host_name() : host_;
  authority_ = fmt::format("{}:{}", shown.find(':') == std::string::npos ? shown : '[' + shown + ']', bound.port());
}

bool Endpoint::answers_to(std::string_view host_header) const {
  const auto [host, port] = split_authority(host_header);
  if (host_header.find('\0') != std::string_view::npos || !(port.empty() || is_port(port))) return false;
  if (same_name(host, "localhost") || same_name(host, host_)) return true;
  std::error_code no_address;
  const asio::ip::address address = asio::ip::make_address(host, no_address);
  if (no_address) return !loopback_ && same_name(host, host_name());
  return !loopback_ || address.is_loopback();
}

}  // namespace sched::control::page
