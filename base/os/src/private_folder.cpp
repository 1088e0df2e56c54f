#include "sched/os/private_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "sched/os/descriptor.hpp"

namespace sched {

void make_private_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (std::filesystem::is_directory(folder, ignored)) return;
  if (folder.has_relative_path() && folder.has_parent_path()) make_private_folder(folder.parent_path());
  if (mkdir(folder.c_str(), S_IRWXU) == 0) return;
  const int cause = errno == EEXIST ? ENOTDIR : errno;
  if (std::filesystem::is_directory(folder, ignored)) return;
  throw_errno("cannot create the folder " + folder.string(), cause);
}

void write_private_file(const std::filesystem::path& path, std::string_view text) {
  std::string draft = path.string() + ".XXXXXX";
  const Descriptor file{mkostemp(draft.data(), O_CLOEXEC)};
  if (file) errno = ENOSPC;  // What a short write means.
  if (file && write(file.get(), text.data(), text.size()) == std::ssize(text) &&
      rename(draft.c_str(), path.c_str()) == 0)
    return;
  const int cause = errno;
  if (file) unlink(draft.c_str());
  throw_errno("cannot write " + path.string(), cause);
}

bool is_private_file(const std::filesystem::path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

}  // namespace sched
