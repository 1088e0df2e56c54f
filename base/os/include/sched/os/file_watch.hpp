// Tells when files have been saved, however that was done: in place, by rename, through another name, or by moving a
// link or a folder on the way to them.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "sched/os/event_fd.hpp"

namespace sched {

/// What `stat` says of a file: equal marks mean that it has not been touched. All 0 if it is not there.
struct FileMark {
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t changed_ns = 0;
  bool operator==(const FileMark&) const = default;
};
using FileMarks = std::map<std::filesystem::path, FileMark>;

[[nodiscard]] FileMarks marks_of(const std::vector<std::filesystem::path>& files);

/// Has a thread of its own, which sleeps until the kernel reports a change. While the kernel cannot give a watch that
/// it needs, it polls.
class FileWatch {
 public:
  using Paths = std::vector<std::filesystem::path>;

  enum class Interest : std::uint8_t {
    saves,     ///< `settled` waits while any of the files is being written.
    arrivals,  ///< It does not wait, and asks `is_complete` of each.
    removals,  ///< Writes are not watched, and no file is ever opened, which would drop this process's locks on it.
  };

  /// All paths are absolute. Calls come from the constructor, and then on the watch's thread.
  struct Subject {
    /// Asked again after every event.
    std::function<Paths()> files;
    /// Those in which more files may appear.
    Paths folders;
    /// Called once the watch is set, and whenever the files may have changed, if none is open with writes made.
    std::function<void(FileWatch&)> settled;
    /// Told why it begins to poll.
    std::function<void(const std::string&)> warn;
    Interest interest = Interest::saves;
  };

  /// Throws std::system_error if there is no descriptor or thread to be had.
  explicit FileWatch(Subject subject);
  ~FileWatch();

  /// Acts as if a file had changed. From any thread.
  void poke() const;
  /// For `settled`, once it has read the files: whether a write has begun meanwhile and not ended. If so, `settled`
  /// is called again after it.
  [[nodiscard]] bool caught_a_write();
  /// For `settled`: whether the file is there and nobody is writing it. If not, `settled` is called again when that may
  /// have changed.
  [[nodiscard]] bool is_complete(const std::filesystem::path& file);

 private:
  using Clock = std::chrono::steady_clock;
  struct Watched {
    std::set<std::filesystem::path> paths;  ///< Several, for hard links and bind mounts.
    std::uint32_t events = 0;
  };

  void run();
  void set_watches();
  /// Watches each step on the way to `path`. Returns where it leads, with no link in it.
  std::filesystem::path watch_way(const std::filesystem::path& path);
  /// False, with `errno` set, if it cannot.
  bool try_watch(const std::filesystem::path& path, std::uint32_t events);
  void watch(const std::filesystem::path& path, std::uint32_t events);
  [[nodiscard]] bool read_events();
  [[nodiscard]] bool any_being_written();
  [[nodiscard]] bool stood_still();

  Subject subject_;
  EventFd wake_;
  Descriptor inotify_;
  std::map<int, Watched> watches_;
  std::set<std::filesystem::path> files_;  ///< With all links followed.
  /// Changed and not closed since, with the time of the last change.
  std::map<std::filesystem::path, Clock::time_point> unclosed_;
  std::set<std::filesystem::path> closed_;  ///< Those of `files_` that were last seen to be closed or moved in.
  std::string failure_;                     ///< Why a watch is missing; empty if none is.
  bool awaits_quiet_ = false;               ///< An unclosed file may have no writer, so its close may never come.
  FileMarks polled_;
  std::atomic<bool> stopping_ = false;
  std::jthread thread_;
};

}  // namespace sched
