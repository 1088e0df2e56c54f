#include "sched/os/socket.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace sched {
namespace {

/// An address holds about 100 bytes, so a longer path is reached through a descriptor of its folder.
bool call_with_path(decltype(&connect) call, const Descriptor& socket, const std::filesystem::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  Descriptor folder;
  std::string name = path;
  if (name.size() >= sizeof address.sun_path) {
    folder = Descriptor{open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)};
    name = fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().string());
  }
  name.copy(address.sun_path, sizeof address.sun_path - 1);
  return socket && call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace

Descriptor open_socket(int family) { return Descriptor{socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)}; }

Descriptor accept_socket(int listening) {
  return Descriptor{accept4(listening, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
}

bool bind_to_path(const Descriptor& socket, const std::filesystem::path& path) {
  return call_with_path(bind, socket, path);
}

bool connect_to_path(const Descriptor& socket, const std::filesystem::path& path) {
  return call_with_path(connect, socket, path);
}

std::optional<uid_t> peer_user(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return std::nullopt;
  return peer.uid;
}

}  // namespace sched
