// The calendar page: an HTTP server for a running scheduler, on threads of its own.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace sched::control {

/// The page's port or address is not to be had now, but may be later.
struct EndpointBusy : std::runtime_error {
  using runtime_error::runtime_error;
};

class Service;

/// The environment variable in which an operator gives a token that lasts from one start to the next.
inline constexpr const char* token_variable = "SCHED_WEB_TOKEN";

/// Serves the page, its JSON API and /metrics for as long as it lives. Every request needs the token,
/// and none can introduce a command.
class Page {
 public:
  /// Listens on `endpoint`, "[HOST:]PORT": on loopback unless a host is given, and on any free port for port 0.
  /// `token` is the value of `token_variable`; with none, a random one is made.
  /// Throws std::runtime_error, with the cause, if it cannot. `service` must outlive the page.
  Page(Service& service, std::string_view endpoint, const std::optional<std::string>& token = {});
  /// Returns promptly, whatever clients are doing. Destroy the page while the service can still answer.
  ~Page();
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;

  /// What to open in a browser: "http://127.0.0.1:8080/?token=…". It is fit for a log: a lasting token is named,
  /// and not shown.
  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  class Server;
  std::unique_ptr<Server> server_;
  std::string address_;
};

}  // namespace sched::control
