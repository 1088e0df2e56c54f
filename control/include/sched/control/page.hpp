// The calendar page: an HTTP server for a running scheduler, on threads of its own.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace sched::control {

class Service;

/// Serves the page, its JSON API and /metrics for as long as it lives. Every request needs the token in `address()`,
/// and none can introduce a command.
class Page {
 public:
  /// Listens on `endpoint`, "[HOST:]PORT": on loopback unless a host is given, and on any free port for port 0.
  /// Throws std::runtime_error, with the cause, if it cannot. `service` must outlive the page.
  Page(Service& service, std::string_view endpoint);
  /// Returns promptly, whatever clients are doing. Destroy the page while the service can still answer.
  ~Page();
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;

  /// What to open in a browser: "http://127.0.0.1:8080/?token=…".
  [[nodiscard]] const std::string& address() const;

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

}  // namespace sched::control
