#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <cerrno>
#include <system_error>

#include "sched/os/account.hpp"
#include "sched/os/file_system.hpp"

namespace sched {
namespace {

/// Kubernetes mounts a ConfigMap read-only, as a folder of mode 777.
bool is_read_only_mount(const std::filesystem::path& path) {
  struct statvfs mount{};
  return statvfs(path.c_str(), &mount) == 0 && (mount.f_flag & ST_RDONLY) != 0;
}

/// A sticky folder on the way is safe, since only root can replace an entry of root's in it.
std::optional<std::string> how_entry_is_open(const std::filesystem::path& path, bool on_the_way) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return path.string() + ": " + std::generic_category().message(errno);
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
  std::optional<std::string> how;
  const auto end = follow_path(absolute(path, error), [&how](const std::filesystem::path& entry) {
    how = how_entry_is_open(entry, true);
    return !how;
  });
  if (how) return how;
  if (error || is_symlink(end, error)) return fmt::format("the way to {} cannot be followed", path.string());
  return how_entry_is_open(end, false);
}

}  // namespace sched
