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

/// The environment variables in which an operator gives tokens that last from one start to the next.
inline constexpr const char* token_variable = "SCHED_WEB_TOKEN";
inline constexpr const char* read_token_variable = "SCHED_WEB_READ_TOKEN";

/// The values of those. For one that is absent a random token is made, but no second one beside a lasting `steer`.
struct PageTokens {
  std::optional<std::string> steer;
  std::optional<std::string> read;
};

/// What to open in a browser: "http://127.0.0.1:8080/?token=…". A lasting token is named, and not shown.
struct PageAddresses {
  std::string steer;
  std::string read;  ///< Empty if there is no token that only reads.
};

/// Serves the page, its JSON API and /metrics for as long as it lives. All but its own files needs a token,
/// and no request can introduce a command.
class Page {
 public:
  /// Listens on `endpoint`, "[HOST:]PORT": on loopback unless a host is given, and on any free port for port 0.
  /// Throws std::runtime_error, with the cause, if it cannot. `service` must outlive the page.
  Page(Service& service, std::string_view endpoint, const PageTokens& tokens = {});
  /// Returns promptly, whatever clients are doing. Destroy the page while the service can still answer.
  ~Page();

  [[nodiscard]] const PageAddresses& addresses() const { return addresses_; }

 private:
  class Server;
  std::unique_ptr<Server> server_;
  PageAddresses addresses_;
};

}  // namespace sched::control
