// Stream sockets. Each is close-on-exec and never blocks; a failure gives none, with the cause in errno.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

#include "sched/os/descriptor.hpp"

namespace sched {

[[nodiscard]] Descriptor open_socket(int family);
[[nodiscard]] Descriptor accept_socket(int listening);

/// These two take a Unix socket and a path of any length.
[[nodiscard]] bool bind_to_path(const Descriptor& socket, const std::filesystem::path& path);
[[nodiscard]] bool connect_to_path(const Descriptor& socket, const std::filesystem::path& path);
/// The user of the process at the other end of a Unix socket.
[[nodiscard]] std::optional<uid_t> peer_user(const Descriptor& socket);

}  // namespace sched
