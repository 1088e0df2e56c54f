// Tells when files have been saved, however that was done: in place, by rename, or by moving a link.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <thread>
#include <vector>

#include "sched/os/event_fd.hpp"

namespace sched::embed {

/// Has a thread of its own, which sleeps until the kernel has news.
class FileWatch {
 public:
  using Paths = std::vector<std::filesystem::path>;

  struct Subject {
    /// Asked again after every event.
    std::function<Paths()> files;
    /// Watched besides the folders of `files`.
    Paths folders;
    /// Called on the watch's thread when the files may have changed, and none is open with writes made.
    std::function<void(FileWatch&)> settled;
  };

  /// Throws std::system_error if the kernel has no watch to give.
  explicit FileWatch(Subject subject);
  ~FileWatch();

  /// Acts as if a file had changed. From any thread.
  void poke() const;
  /// For `settled`, once it has read the files: whether a write has begun meanwhile and not ended. If so, `settled`
  /// is called again after it.
  [[nodiscard]] bool caught_a_write();

 private:
  void run();
  void watch_folders();
  [[nodiscard]] bool wait(int milliseconds);
  [[nodiscard]] bool read_events();
  [[nodiscard]] bool any_being_written() const;

  Subject subject_;
  EventFd wake_;
  Descriptor inotify_;
  std::map<int, std::filesystem::path> folders_;
  std::set<std::filesystem::path> files_;  ///< With the links in their folders, and then in their names, followed.
  std::set<std::filesystem::path> being_written_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

/// What `stat` says of a file: equal marks mean that it has not been touched. All 0 if it is not there.
struct Mark {
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t changed_ns = 0;
  bool operator==(const Mark&) const = default;
};
using Marks = std::map<std::filesystem::path, Mark>;

[[nodiscard]] Marks marks_of(const FileWatch::Paths& files);

}  // namespace sched::embed
