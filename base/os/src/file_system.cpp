#include "sched/os/file_system.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <deque>
#include <string>
#include <system_error>

namespace sched {

bool is_on_network(const std::filesystem::path& path) {
  // The last five are CIFS, SMB2, GFS2, Lustre and VirtualBox's shared folders. FUSE includes sshfs and virtiofs.
  constexpr auto types = std::to_array<std::uint32_t>(
      {NFS_SUPER_MAGIC, SMB_SUPER_MAGIC, CEPH_SUPER_MAGIC, AFS_SUPER_MAGIC, AFS_FS_MAGIC, V9FS_MAGIC, OCFS2_SUPER_MAGIC,
       FUSE_SUPER_MAGIC, 0xFF534D42, 0xFE534D42, 0x01161970, 0x0BD00BD0, 0x786F4256});
  struct statfs facts{};
  return ::statfs(path.c_str(), &facts) == 0 && std::ranges::count(types, static_cast<std::uint32_t>(facts.f_type)) > 0;
}

std::filesystem::path follow_path(const std::filesystem::path& path,
                                  const std::function<bool(const std::filesystem::path&)>& visit) {
  constexpr int most_links = 40;
  std::filesystem::path here;
  std::deque<std::filesystem::path> ahead(path.begin(), path.end());
  for (int links = 0; !ahead.empty();) {
    const std::filesystem::path step = std::move(ahead.front());
    ahead.pop_front();
    if (step == "..") here = here.parent_path();
    if (step.empty() || step == "." || step == "..") continue;
    here /= step;
    if (!visit(here)) break;
    std::error_code no_link;
    if (const auto target = read_symlink(here, no_link); !no_link && ++links <= most_links) {
      here = here.parent_path();
      ahead.insert(ahead.begin(), target.begin(), target.end());
    }
  }
  return here;
}

bool others_can_read(int descriptor) {
  using std::filesystem::perms;
  std::error_code unknown;
  std::filesystem::path path = std::filesystem::canonical("/proc/self/fd/" + std::to_string(descriptor), unknown);
  const auto allows = [&](perms right) { return (status(path, unknown).permissions() & right) != perms::none; };
  if (!is_regular_file(path, unknown) || !allows(perms::others_read)) return false;
  while (path.has_relative_path()) {
    path = path.parent_path();
    if (!allows(perms::others_exec)) return false;
  }
  return true;
}

void flush_to_disk(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || ::fsync(file.get()) != 0) throw_errno("cannot write " + path.string());
}

/// It is a socket in the abstract namespace, which no file stands for.
PathClaim::PathClaim(const std::filesystem::path& path) : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  // Containers may share that namespace, and mean different files by one path.
  struct stat root{};
  ::stat("/", &root);
  const std::string name = "sched-" + std::to_string(root.st_dev) + '-' + std::to_string(root.st_ino) + '-' +
                           std::to_string(std::hash<std::string>{}(path.string()));
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  const auto* const generic = reinterpret_cast<const sockaddr*>(&address);
  if (::bind(socket_.get(), generic, sizeof address) == 0 && ::listen(socket_.get(), SOMAXCONN) == 0) return;

  // Anyone can bind any name, so another user's does not count. Nor does what a dead holder left to a child.
  const Descriptor probe(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::connect(probe.get(), generic, sizeof address) == 0 &&
      ::getsockopt(probe.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
      (peer.uid == 0 || peer.uid == ::geteuid()) && (peer.pid == 0 || ::kill(peer.pid, 0) == 0 || errno == EPERM)) {
    rival_ = peer.pid;
  }
}

/// A child that has not yet called exec still has the socket.
PathClaim::~PathClaim() { ::shutdown(socket_.get(), SHUT_RDWR); }

}  // namespace sched
