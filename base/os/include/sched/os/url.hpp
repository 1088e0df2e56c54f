// A database's URL, taken apart as far as sched needs. The rest is for libpq to read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sched {

/// The location of state that ends with its process.
inline constexpr std::string_view memory_state = ":memory:";

/// Whether the location of some state is a URL, and so names no file.
[[nodiscard]] bool is_url(std::string_view location);

/// The location as it may be shown: a URL loses its password, and any parameter that may be one.
[[nodiscard]] std::string without_password(std::string_view location);

/// Views into the text, still percent-encoded.
struct DatabaseUrl {
  explicit DatabaseUrl(std::string_view text);

  /// Whether a password might be taken for some other part, so that none is safe to show.
  [[nodiscard]] bool muddled() const;
  [[nodiscard]] std::string text() const;
  /// Removes a parameter and returns its last value, or nothing.
  std::string_view take(std::string_view name);

  std::string_view scheme;  ///< With `://`.
  std::string_view user;
  std::string_view password;  ///< With its colon.
  std::string_view place;     ///< Hosts, ports and the database, after the `@` if there is one.
  std::vector<std::string_view> parameters;
};

}  // namespace sched
