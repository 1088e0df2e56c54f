// The state file as its scheduler holds it: locked, migrated, and put back if it is deleted or replaced.
#pragma once

#include <map>
#include <optional>

#include "sched/os/file_system.hpp"
#include "sched/store/open.hpp"
#include "sqlite/database.hpp"

namespace sched::store::sqlite {

/// For one thread at a time. Throws StoreError.
class StateFile {
 public:
  StateFile(const std::filesystem::path& path, const OpenOptions& options);

  [[nodiscard]] Database& database() { return *database_; }
  [[nodiscard]] const StatePaths& paths() const { return paths_; }

  /// Once it returns, all that has been committed is at the path, and locked.
  void keep_in_place();
  /// Throws, from then on, if another program has damaged the file since `note_own_writes`.
  void check_foreign_writes();
  void note_own_writes();
  /// Gives the system back some of the file's free pages, if it has many: with `all`, every one, however long it takes.
  void shrink(bool all);

 private:
  void configure();
  void restore();

  const OpenOptions& options_;
  StatePaths paths_;
  PathClaim claim_;
  std::optional<SchedulerLock> lock_;
  std::unique_ptr<Database> database_;           ///< Closed before the lock is let go.
  std::map<std::filesystem::path, FileId> ids_;  ///< The files that it has open.
  std::filesystem::file_time_type written_;
  bool overwritten_ = false;
};

/// Writes all that `database` holds to a new file at `path`, for its owner alone.
void copy_database(Database& database, const std::filesystem::path& path);

}  // namespace sched::store::sqlite
