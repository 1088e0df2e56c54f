// Tells when any of a growing set of files has changed.
#pragma once

#include <memory>
#include <mutex>

#include "reporting.hpp"
#include "sched/os/file_watch.hpp"

namespace sched::embed {

/// It has no thread until it has a file. Its members may be called from any thread.
class FileFollower {
 public:
  /// `what` names the files in the log. `changed` is called on the follower's thread.
  FileFollower(std::string_view what, EventLog& log, std::function<void()> changed)
      : what_(what), log_(log), changed_(std::move(changed)) {}

  /// Those that are new to it count as changed once they are no longer as they are now.
  void follow(FileWatch::Paths files);
  void forget_all();
  /// Acts as if a file had changed.
  void force();
  /// No call of `changed` is going or will come once this returns.
  void stop();

 private:
  [[nodiscard]] FileWatch::Paths followed();
  void check();

  std::string_view what_;
  EventLog& log_;
  std::function<void()> changed_;
  std::mutex marks_mutex_;
  FileMarks marks_;
  std::atomic<bool> forced_ = false;
  std::mutex watch_mutex_;  ///< Taken before `marks_mutex_`.
  bool may_watch_ = true;
  std::unique_ptr<FileWatch> watch_;
};

}  // namespace sched::embed
