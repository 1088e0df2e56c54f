// What holds of a path apart from its file's contents.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "sched/os/descriptor.hpp"

namespace sched {

/// Whether other machines may share the file system, so that memory mapped from it need not be coherent.
[[nodiscard]] bool is_on_network(const std::filesystem::path& path);

/// Whether the calling thread may work in the folder. If not, `errno` says why.
[[nodiscard]] bool can_enter(const std::filesystem::path& folder);

/// Walks an absolute path as the kernel does, and returns where it leads. `visit` is given each entry on the way, with
/// no link before its last part, and ends the walk there by returning false.
std::filesystem::path follow_path(const std::filesystem::path& path,
                                  const std::function<bool(const std::filesystem::path&)>& visit);

/// How a user other than root could change what is at `path`, if one could: through the file or folder itself, or
/// through any folder or link on the way to it.
[[nodiscard]] std::optional<std::string> how_others_can_write(const std::filesystem::path& path);

/// Whether the descriptor is of a file that any user could open for reading.
[[nodiscard]] bool others_can_read(int descriptor);

/// Waits until a file or a folder's list is on disk. Throws std::system_error.
void flush_to_disk(const std::filesystem::path& path);

/// Holds a path against the user's and root's other processes on this machine. Deleting files does not undo it.
class PathClaim {
 public:
  explicit PathClaim(const std::filesystem::path& path);
  ~PathClaim();

  /// The process that had the claim already, if one did. 0 for one in another process namespace.
  [[nodiscard]] std::optional<pid_t> rival() const { return rival_; }

 private:
  Descriptor socket_;
  std::optional<pid_t> rival_;
};

}  // namespace sched
