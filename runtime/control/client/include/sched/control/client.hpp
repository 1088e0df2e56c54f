// One request and its reply, over a socket. docs/api.md gives the format.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "sched/ast/source.hpp"
#include "sched/ast/time.hpp"
#include "sched/json/json.hpp"
#include "sched/os/descriptor.hpp"

namespace sched::control {

inline constexpr std::size_t most_request_bytes = std::size_t{4} << 20;

/// `error` or `warning`.
[[nodiscard]] std::string_view severity_word(Severity severity);

/// The last line of a reply.
struct Closing {
  int status = 0;  ///< The command's exit status.
  std::string error;
  std::string hint;
  Reports reports;
  std::optional<std::size_t> index;  ///< Of the job, among the request's `jobs`, that `error` is about.
  std::string after;                 ///< What to ask with for the next page. Empty on the last.

  [[nodiscard]] std::string line() const;
  /// Nothing for an item's line.
  [[nodiscard]] static std::optional<Closing> from(std::string_view line);
};

// The sockets are close-on-exec and never block. Their paths may be of any length. A failure is a std::system_error.

[[nodiscard]] Descriptor listen_at(const std::filesystem::path& path);
/// Nothing if no process listens there. Refuses a process of a user who is not `is_owner`.
[[nodiscard]] Descriptor connect_to(const std::filesystem::path& path);
/// Whether the process at the other end is this user's. Root counts, as it can open the state anyway.
[[nodiscard]] bool is_owner(const Descriptor& socket);

/// Sends `request`, hands each item's line to `take` without its line break, and returns the closing line.
/// Throws std::runtime_error if the other end goes away first, or says nothing for as long as `timeout`.
[[nodiscard]] Closing exchange(const Descriptor& socket, std::string_view request, std::optional<Duration> timeout,
                               const std::function<void(std::string_view)>& take);

}  // namespace sched::control
