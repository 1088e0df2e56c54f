#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <cerrno>
#include <deque>
#include <system_error>

#include "sched/os/account.hpp"
#include "sched/os/file_system.hpp"

namespace sched {
namespace {

/// As many as the kernel follows.
constexpr int most_links_in_a_path = 40;

/// Kubernetes mounts a ConfigMap read-only, as a folder of mode 777.
bool is_read_only_mount(const std::filesystem::path& path) {
  struct statvfs mount{};
  return statvfs(path.c_str(), &mount) == 0 && (mount.f_flag & ST_RDONLY) != 0;
}

/// A sticky folder on the way is safe, since only root can replace an entry of root's in it.
std::optional<std::string> how_entry_is_open(const std::filesystem::path& path, const struct stat& status,
                                             bool on_the_way) {
  if (status.st_uid != 0) {
    const std::string number = std::to_string(status.st_uid);
    return fmt::format("{} belongs to the user {}", path.string(),
                       find_account(number).value_or(Account{.name = number}).name);
  }
  if (S_ISLNK(status.st_mode) || (status.st_mode & (S_IWGRP | S_IWOTH)) == 0) return std::nullopt;
  if (S_ISDIR(status.st_mode) && ((on_the_way && (status.st_mode & S_ISVTX) != 0) || is_read_only_mount(path))) {
    return std::nullopt;
  }
  return fmt::format("{} can be written by {}", path.string(),
                     (status.st_mode & S_IWOTH) != 0 ? "anyone" : "its group");
}

}  // namespace

bool can_enter(const std::filesystem::path& folder) {
  struct stat status{};
  return stat((folder / ".").c_str(), &status) == 0;
}

std::optional<std::string> how_others_can_write(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path whole = absolute(path, error);
  std::deque<std::filesystem::path> parts{whole.begin(), whole.end()};
  std::filesystem::path reached;  // It has no link in it.
  for (int links = 0; !error && links <= most_links_in_a_path;) {
    const bool arrived = parts.empty();
    std::filesystem::path next = reached;
    if (!arrived) {
      next = (reached / parts.front()).lexically_normal();
      if (!next.has_filename()) next = next.parent_path();
      parts.pop_front();
    }
    struct stat status{};
    if (lstat(next.c_str(), &status) != 0)
      return fmt::format("{}: {}", next.string(), std::generic_category().message(errno));
    if (auto how = how_entry_is_open(next, status, !arrived); how || arrived) return how;
    if (S_ISLNK(status.st_mode)) {
      const std::filesystem::path target = read_symlink(next, error);
      parts.insert(parts.begin(), target.begin(), target.end());
      ++links;
    } else {
      reached = std::move(next);
    }
  }
  return fmt::format("the way to {} cannot be followed", path.string());
}

}  // namespace sched
