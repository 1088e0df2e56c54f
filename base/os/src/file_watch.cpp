#include "sched/os/file_watch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <optional>
#include <system_error>
#include <utility>

#include "sched/os/file_system.hpp"
#include "sched/os/signals.hpp"

namespace sched {
namespace {

namespace fs = std::filesystem;

/// An editor's save is several events. Waiting for the rest also keeps a job that writes a log beside its plan from
/// waking the thread for every line.
constexpr int settling_ms = 50;
constexpr int polling_ms = 500;
/// How long a file that may or may not be open must go unchanged to count as saved.
constexpr std::chrono::seconds quiet_time{10};

constexpr std::uint32_t moved_or_deleted = IN_MOVE_SELF | IN_DELETE_SELF;
constexpr std::uint32_t entry_events = IN_CREATE | IN_DELETE | IN_MOVE | moved_or_deleted;
constexpr std::uint32_t all_events = IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_EXCL_UNLINK | entry_events;

/// The kernel refuses a read lease on a file that is open for writing. Only its owner or root may ask.
std::optional<bool> has_writer(const fs::path& file) {
  const Descriptor opened{open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  // A file server that holds a lease for a client makes this fail too, and that client may be writing.
  if (!opened) return errno == ENOENT || errno == ENOTDIR ? std::optional{false} : std::nullopt;
  // A writer that comes before the close causes a signal, and this one is ignored by default.
  if (fcntl(opened.get(), F_SETSIG, SIGWINCH) != 0) return std::nullopt;
  if (fcntl(opened.get(), F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN ? std::optional{true} : std::nullopt;
  fcntl(opened.get(), F_SETLEASE, F_UNLCK);
  return false;
}

}  // namespace

FileMarks marks_of(const FileWatch::Paths& files) {
  FileMarks marks;
  for (const auto& file : files) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) status = {};
    marks[file] = {status.st_ino, status.st_size, status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
  }
  return marks;
}

FileWatch::FileWatch(Subject subject) : subject_(std::move(subject)) {
  set_watches();
  poke();
  thread_ = start_thread_without_signals([this] { run(); });
}

FileWatch::~FileWatch() {
  stopping_ = true;
  poke();
}

void FileWatch::poke() const { wake_.ring(); }

bool FileWatch::try_watch(const fs::path& path, std::uint32_t events) {
  const int id = inotify_add_watch(inotify_.get(), path.c_str(), events | IN_DONT_FOLLOW | IN_MASK_ADD);
  if (id < 0) return errno == ENOENT || errno == ENOTDIR;  // The folder above reports its return.
  watches_[id].paths.insert(path);
  watches_[id].events |= events;
  return true;
}

void FileWatch::watch(const fs::path& path, std::uint32_t events) {
  if (try_watch(path, events) || !failure_.empty()) return;
  failure_ =
      fmt::format("cannot watch {}: {}", path.string(),
                  errno == ENOSPC ? "fs.inotify.max_user_watches is used up" : std::generic_category().message(errno));
}

fs::path FileWatch::watch_way(const fs::path& path) {
  return follow_path(path, [this](const fs::path& entry) {
    // A folder that may be entered but not read can be watched only from above.
    if (!try_watch(entry, moved_or_deleted)) watch(entry.parent_path(), entry_events);
    std::error_code unknown;
    const fs::file_status status = fs::symlink_status(entry, unknown);
    if (fs::is_symlink(status)) watch(entry, IN_ATTRIB);  // A link that is replaced loses a name.
    if (fs::exists(status)) return true;
    watch(entry.parent_path(), entry_events | IN_ATTRIB);
    if (fs::exists(fs::symlink_status(entry, unknown))) poke();
    return false;
  });
}

void FileWatch::set_watches() {
  const bool was_polling = !std::exchange(failure_, {}).empty();
  if (!inotify_) inotify_ = Descriptor{inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
  if (!inotify_) failure_ = "cannot use inotify: " + std::generic_category().message(errno);
  const auto old = std::exchange(watches_, {});
  files_.clear();
  for (const fs::path& folder : subject_.folders) watch(watch_way(folder), all_events);
  for (const fs::path& file : subject_.files()) {
    const fs::path& real = *files_.insert(watch_way(file)).first;
    if (subject_.interest == Interest::removals) {
      watch(real, IN_ATTRIB);  // A file that is still open is not deleted: only its count of links changes.
      continue;
    }
    // The folder is not told of a write through another name of the file, nor the file of its own replacement.
    const bool from_above = try_watch(real.parent_path(), all_events);
    if (!try_watch(real, all_events) && !(from_above && errno == EACCES)) watch(real, all_events);
  }
  std::erase_if(closed_, [this](const fs::path& file) { return !files_.contains(file); });
  for (const auto& [id, before] : old) {
    const auto now = watches_.find(id);
    if (now == watches_.end()) {
      inotify_rm_watch(inotify_.get(), id);
    } else if ((before.events & ~now->second.events) != 0) {
      inotify_add_watch(inotify_.get(), now->second.paths.begin()->c_str(), now->second.events | IN_DONT_FOLLOW);
    }
  }
  if (!failure_.empty() && !was_polling) subject_.warn(failure_);
}

/// A change with no close after it may also be `touch -m` or truncate(2), which open nothing.
bool FileWatch::any_being_written() {
  awaits_quiet_ = false;
  for (const fs::path& file : files_) {
    const auto changed = unclosed_.find(file);
    if (changed == unclosed_.end()) continue;
    const std::optional<bool> open = has_writer(file);
    awaits_quiet_ = !open && Clock::now() < changed->second + quiet_time;
    if (open.value_or(awaits_quiet_)) return true;
    unclosed_.erase(changed);
  }
  return false;
}

bool FileWatch::caught_a_write() {
  if (read_events()) poke();
  return any_being_written();
}

bool FileWatch::is_complete(const fs::path& file) {
  // What another machine does to a shared folder causes no event here.
  awaits_quiet_ = awaits_quiet_ || is_on_network(file.parent_path());
  std::error_code missing;
  const fs::path real = fs::canonical(file, missing);
  struct stat status{};
  if (missing || stat(real.c_str(), &status) != 0) return false;
  if (!S_ISREG(status.st_mode)) return true;
  if (const std::optional<bool> open = is_on_network(real) ? std::nullopt : has_writer(real)) return !*open;
  const auto age = std::chrono::system_clock::now() - std::chrono::system_clock::from_time_t(status.st_ctim.tv_sec);
  if (closed_.contains(real) || std::chrono::abs(age) > quiet_time) return true;
  awaits_quiet_ = true;
  return false;
}

/// For polling, which sees no writes: whether the files are as they were the last time, and have no writer.
bool FileWatch::stood_still() {
  const FileMarks before = std::exchange(polled_, marks_of(subject_.files()));
  for (const auto& [file, mark] : polled_) {
    const auto known = before.find(file);
    if (known != before.end() && known->second == mark) continue;
    // No quiet time is waited for, unless an event has said that there was a write.
    std::error_code gone;
    unclosed_.try_emplace(fs::weakly_canonical(file, gone), Clock::now() - quiet_time);
  }
  return polled_ == before;
}

/// Whether any was more than a write to a file of no interest.
bool FileWatch::read_events() {
  bool relevant = false;
  std::array<char, 16384> buffer;
  for (ssize_t size = 0; (size = read(inotify_.get(), buffer.data(), buffer.size())) > 0;) {
    for (std::size_t offset = 0; offset < static_cast<std::size_t>(size);) {
      inotify_event event;
      std::memcpy(&event, &buffer[offset], sizeof event);
      const char* name = event.len > 0 ? &buffer[offset + sizeof event] : nullptr;
      offset += sizeof event + event.len;
      if ((event.mask & IN_Q_OVERFLOW) != 0) unclosed_.clear();
      const auto watched = watches_.find(event.wd);
      // The end of a watch that was given up is no change.
      relevant = relevant || (event.mask != IN_MODIFY && (watched != watches_.end() || event.mask != IN_IGNORED));
      if (watched == watches_.end()) continue;
      for (const fs::path& path : watched->second.paths) {
        const fs::path file = name != nullptr ? path / name : path;
        if ((event.mask & IN_MODIFY) != 0) unclosed_[file] = Clock::now();
        if ((event.mask & (IN_CLOSE_WRITE | IN_DELETE | IN_MOVE)) != 0) unclosed_.erase(file);
        if (!files_.contains(file)) continue;
        relevant = true;
        if ((event.mask & (IN_MODIFY | IN_CREATE | IN_DELETE | IN_MOVED_FROM)) != 0) closed_.erase(file);
        if ((event.mask & (IN_CLOSE_WRITE | IN_MOVED_TO)) != 0) closed_.insert(file);
      }
    }
  }
  return relevant;
}

void FileWatch::run() {
  for (bool unsettled = false; !stopping_;) {
    std::array<pollfd, 2> sources{{{wake_.descriptor(), POLLIN, 0}, {inotify_.get(), POLLIN, 0}}};
    poll(sources.data(), 2, failure_.empty() && !awaits_quiet_ ? -1 : polling_ms);
    unsettled = wake_.take() || unsettled;
    if (!stopping_) poll(sources.data(), 1, settling_ms);
    unsettled = wake_.take() || unsettled || !failure_.empty();
    if (stopping_ || !(read_events() || unsettled)) continue;
    set_watches();
    if (subject_.interest == Interest::saves) {
      unsettled = (!failure_.empty() && !stood_still()) || any_being_written();
      if (!unsettled) subject_.settled(*this);
    } else {
      unclosed_.clear();
      awaits_quiet_ = false;
      subject_.settled(*this);
      unsettled = awaits_quiet_;
    }
  }
}

}  // namespace sched
