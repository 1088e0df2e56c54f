// Default state follows a job's file. Each set of paths has a state file of its own; `files.log` in the state folder
// says which of them have run each plan file, and a job's progress is brought over from the last.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <string>
#include <vector>

#include "sched/os/descriptor.hpp"
#include "sched/plan/plan.hpp"
#include "sched/runtime/store.hpp"

namespace sched::cli {

/// Safe to use from any thread. Throws runtime::StoreError.
class DefaultState {
 public:
  /// For the plan files and folders as they were typed. Creates nothing.
  explicit DefaultState(std::vector<std::string> paths);

  [[nodiscard]] const std::filesystem::path& location() const { return location_; }

  /// Keeps other schedulers from the files of `plan`, and lets go of any others. Throws if one has a file already.
  void lock(const plan::Plan& plan);
  /// Locks the files, and gives `store`, which is at `location`, what other state files have of their jobs.
  void take_over(const plan::Plan& plan, runtime::Store& store);
  /// After the state folder has been deleted: locks and notes the files again.
  void renew();

 private:
  /// A hash of a file's path, and the byte of the log that is locked for it.
  using PathKey = std::int64_t;
  /// The names of state files, in the order in which they last ran a plan file.
  using Homes = std::vector<std::string>;
  struct LockedFile {
    std::string shown;
    std::string canonical;
    PathKey key = 0;
    PathKey typed_key = 0;  ///< Of the path with its links, which a deployment may move.
    Homes homes;
    bool noted = false;  ///< The log has this state file as the last home of both keys.
  };

  void lock_files(std::vector<LockedFile> files);
  void find_homes(std::vector<LockedFile>& files) const;
  void find_earlier_homes(std::vector<LockedFile>& files) const;
  void note_home();

  std::mutex mutex_;
  std::vector<std::string> paths_;
  std::filesystem::path location_;
  std::string name_;  ///< Of that file.
  std::filesystem::path log_path_;
  Descriptor log_;                 ///< The only one: closing any would let go of the locks.
  std::vector<LockedFile> files_;  ///< The locked ones, as in Plan::job_sources.
};

}  // namespace sched::cli
