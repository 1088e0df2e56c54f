#include "sched/os/private_folder.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <system_error>

namespace sched {

void make_private_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (std::filesystem::is_directory(folder, ignored)) return;
  if (folder.has_relative_path() && folder.has_parent_path()) make_private_folder(folder.parent_path());
  if (mkdir(folder.c_str(), S_IRWXU) == 0) return;
  const int cause = errno == EEXIST ? ENOTDIR : errno;
  if (std::filesystem::is_directory(folder, ignored)) return;
  throw std::system_error{cause, std::generic_category(), "cannot create the folder " + folder.string()};
}

}  // namespace sched
