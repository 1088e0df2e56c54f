#include "sqlite/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <set>

#include "sched/os/private_folder.hpp"

namespace sched::store::sqlite {
namespace {

namespace fs = std::filesystem;

/// A record lock does not keep out its own process, and is lost when that closes any descriptor of the file.
struct HeldLocks {
  std::mutex mutex;
  std::set<fs::path> paths;
};

HeldLocks& held_locks() {
  // Never destroyed: a host's own statics may hold a store.
  static auto* const locks = new HeldLocks;
  return *locks;
}

}  // namespace

StoreError::Kind kind_of(int error) {
  const bool passes = error == ENOSPC || error == EDQUOT || error == EMFILE || error == ENFILE || error == ENOMEM ||
                      error == EIO || error == ENOLCK || error == ESTALE;
  return passes ? StoreError::Kind::passing : StoreError::Kind::lasting;
}

void fail_on_file(std::string_view verb, const fs::path& path, int error) {
  throw StoreError(kind_of(error),
                   fmt::format("cannot {} {}: {}", verb, path.string(), std::generic_category().message(error)));
}

void fail_in_use(const fs::path& database, pid_t holder) {
  // The system gives no id for a process in another container.
  refuse(fmt::format("{} is in use by another scheduler ({})", database.string(),
                     holder > 0 ? fmt::format("process {}", holder) : "in another process namespace"));
}

StatePaths paths_of(const fs::path& database) {
  std::error_code error;
  const std::string real = fs::weakly_canonical(fs::absolute(database, error), error);
  if (error) fail_on_file("open", database, error.value());
  return {real, real + "-lock", real + "-wal", real + "-shm"};
}

FileId file_id(const fs::path& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? FileId{status.st_dev, status.st_ino} : FileId{};
}

bool file_exists(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    if (errno == ENOENT) return false;
    fail_on_file("open", path, errno);
  }
  if (S_ISREG(status.st_mode)) return true;
  refuse(fmt::format("{} is not sched's state: it is {}", path.string(),
                     S_ISDIR(status.st_mode) ? "a folder" : "not a regular file"));
}

void create_private(const fs::path& path) {
  try {
    if (path.has_parent_path()) make_private_folder(path.parent_path());
  } catch (const std::system_error& error) {
    fail_on_file("create", path.parent_path(), error.code().value());
  }
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) fail_on_file("create", path, errno);
}

SchedulerLock::SchedulerLock(const fs::path& database, fs::path lock_path) : path_(std::move(lock_path)) {
  HeldLocks& held = held_locks();
  const std::scoped_lock guard(held.mutex);
  if (held.paths.contains(path_)) fail_in_use(database, ::getpid());
  Descriptor file(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR));
  if (!file) fail_on_file("create", path_, errno);
  for (;;) {
    struct flock lock{};
    lock.l_type = F_WRLCK;
    if (::fcntl(file.get(), F_SETLK, &lock) == 0) break;
    const int error = errno;
    const bool taken = (error == EACCES || error == EAGAIN) && ::fcntl(file.get(), F_GETLK, &lock) == 0;
    if (taken && lock.l_type == F_UNLCK) continue;
    if (taken) fail_in_use(database, lock.l_pid);
    fail_on_file("lock", path_, error);
  }
  held.paths.insert(path_);
  descriptor_ = std::move(file);
}

SchedulerLock::~SchedulerLock() {
  HeldLocks& held = held_locks();
  const std::scoped_lock guard(held.mutex);
  descriptor_ = {};
  held.paths.erase(path_);
}

bool SchedulerLock::is_free(const fs::path& path) {
  HeldLocks& held = held_locks();
  const std::scoped_lock guard(held.mutex);
  if (held.paths.contains(path)) return false;
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  if (!file) return errno == ENOENT;
  struct flock lock{};
  lock.l_type = F_WRLCK;
  return ::fcntl(file.get(), F_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
}

}  // namespace sched::store::sqlite
