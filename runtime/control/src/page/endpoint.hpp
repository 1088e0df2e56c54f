// Where the page listens, and the names by which a browser may call that place.
#pragma once

#include <string>
#include <string_view>

#include "sched/os/descriptor.hpp"

namespace sched::control::page {

/// A listening TCP socket, close-on-exec.
class Endpoint {
 public:
  /// From "[HOST:]PORT". Throws std::runtime_error, with the cause, if it cannot listen there.
  explicit Endpoint(std::string_view text);

  [[nodiscard]] const Descriptor& socket() const { return socket_; }
  /// `127.0.0.1:8080`, for a URL.
  [[nodiscard]] const std::string& authority() const { return authority_; }
  /// Whether a `Host` header names this machine. A stranger's domain does not, wherever it resolves to.
  /// The port does not count, since a tunnel changes it.
  [[nodiscard]] bool answers_to(std::string_view host_header) const;

 private:
  Descriptor socket_;
  std::string host_;  ///< As it was given, less an IPv6 address's brackets.
  std::string authority_;
  bool loopback_ = true;
};

}  // namespace sched::control::page
