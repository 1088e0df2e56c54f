// The state file as the system sees it: private to its owner, and held by one scheduler.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "sched/os/descriptor.hpp"
#include "sql/query.hpp"

namespace sched::store::sqlite {

/// Whether an `errno` may mend by itself.
[[nodiscard]] StoreError::Kind kind_of(int error);
[[noreturn]] void fail_on_file(std::string_view verb, const std::filesystem::path& path, int error);
[[noreturn]] void fail_in_use(const std::filesystem::path& database, pid_t holder);

/// Absolute, and with no link in them.
struct StatePaths {
  std::filesystem::path database, lock, log, log_index;
  [[nodiscard]] std::vector<std::filesystem::path> all() const { return {database, lock, log, log_index}; }
};
[[nodiscard]] StatePaths paths_of(const std::filesystem::path& database);

/// Tells a file from one that took its place. Zeros if there is none.
using FileId = std::pair<dev_t, ino_t>;
[[nodiscard]] FileId file_id(const std::filesystem::path& path);

/// False if there is nothing at the path. Throws StoreError for anything but a file.
[[nodiscard]] bool file_exists(const std::filesystem::path& path);

/// Creates an empty file, and the folders above it, for their owner alone.
void create_private(const std::filesystem::path& path);

/// Holds FILE-lock. The system lets go of it when the process ends, and no child has it.
class SchedulerLock {
 public:
  /// Throws StoreError, with the holder's process id, if it is held.
  SchedulerLock(const std::filesystem::path& database, std::filesystem::path lock_path);
  ~SchedulerLock();
  SchedulerLock(const SchedulerLock&) = delete;
  SchedulerLock& operator=(const SchedulerLock&) = delete;

  /// Whether it is sure that no process holds the lock at `path`.
  [[nodiscard]] static bool is_free(const std::filesystem::path& path);

 private:
  std::filesystem::path path_;
  Descriptor descriptor_;
};

}  // namespace sched::store::sqlite
