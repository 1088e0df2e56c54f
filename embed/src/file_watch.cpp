#include "file_watch.hpp"

#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

namespace sched::embed {
namespace {

/// An editor's save is several events. Waiting for the rest also keeps a job that writes a log beside its plan from
/// waking the thread for every line.
constexpr std::chrono::milliseconds settling_time{50};
constexpr std::uint32_t watched_events =
    IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF | IN_EXCL_UNLINK;

}  // namespace

FileWatch::FileWatch(Subject subject)
    : subject_(std::move(subject)), inotify_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  if (!inotify_) throw std::system_error(errno, std::generic_category(), "inotify");
  watch_folders();
  thread_ = std::thread([this] { run(); });
}

FileWatch::~FileWatch() {
  stopping_ = true;
  poke();
  thread_.join();
}

void FileWatch::poke() const { wake_.ring(); }

void FileWatch::watch_folders() {
  std::error_code gone;
  std::set<std::filesystem::path> named(subject_.folders.begin(), subject_.folders.end());
  files_.clear();
  for (const auto& file : subject_.files()) {
    named.insert(file.parent_path());
    files_.insert(std::filesystem::weakly_canonical(file.parent_path(), gone) / file.filename());
    files_.insert(std::filesystem::weakly_canonical(file, gone));
  }
  std::set<std::filesystem::path> folders;
  for (const auto& file : files_) folders.insert(file.parent_path());
  for (const auto& folder : named) {
    folders.insert(std::filesystem::weakly_canonical(folder, gone));
    // A link on the way may be moved, and a folder that is gone may come back: the folder above hears of it.
    for (auto step = folder; step.has_relative_path(); step = step.parent_path()) {
      if (std::filesystem::is_directory(std::filesystem::symlink_status(step, gone))) continue;
      folders.insert(std::filesystem::weakly_canonical(step.parent_path(), gone));
    }
  }
  const auto old = std::exchange(folders_, {});
  for (const auto& folder : folders) {
    const int watch = inotify_add_watch(inotify_.get(), folder.c_str(), watched_events);
    if (watch >= 0) folders_[watch] = folder;
  }
  for (const auto& [watch, folder] : old) {
    if (!folders_.contains(watch)) inotify_rm_watch(inotify_.get(), watch);
  }
}

bool FileWatch::any_being_written() const {
  return std::ranges::any_of(being_written_, [this](const auto& file) { return files_.contains(file); });
}

bool FileWatch::caught_a_write() {
  if (read_events()) poke();
  return any_being_written();
}

/// Whether there was a poke.
bool FileWatch::wait(int milliseconds) {
  std::array<pollfd, 2> sources{{{wake_.descriptor(), POLLIN, 0}, {inotify_.get(), POLLIN, 0}}};
  poll(sources.data(), milliseconds < 0 ? 2 : 1, milliseconds);
  return wake_.take();
}

/// Whether any was more than a write to a file of no interest.
bool FileWatch::read_events() {
  bool news = false;
  std::array<char, 16384> buffer;
  for (ssize_t size = 0; (size = read(inotify_.get(), buffer.data(), buffer.size())) > 0;) {
    for (std::size_t offset = 0; offset < static_cast<std::size_t>(size);) {
      inotify_event event;
      std::memcpy(&event, &buffer[offset], sizeof event);
      const auto file = folders_[event.wd] / (event.len > 0 ? &buffer[offset + sizeof event] : "");
      offset += sizeof event + event.len;
      if ((event.mask & IN_MODIFY) != 0) being_written_.insert(file);
      if ((event.mask & (IN_CLOSE_WRITE | IN_DELETE | IN_MOVE)) != 0) being_written_.erase(file);
      if ((event.mask & IN_Q_OVERFLOW) != 0) being_written_.clear();
      if ((event.mask & IN_IGNORED) != 0) folders_.erase(event.wd);
      news = news || event.mask != IN_MODIFY || files_.contains(file);
    }
  }
  return news;
}

void FileWatch::run() {
  bool unsettled = false;
  while (true) {
    unsettled = wait(-1) || unsettled;
    if (!stopping_) unsettled = wait(static_cast<int>(settling_time.count())) || unsettled;
    if (stopping_) return;
    if (!read_events() && !unsettled) continue;
    watch_folders();
    unsettled = any_being_written();
    if (!unsettled) subject_.settled(*this);
  }
}

Marks marks_of(const FileWatch::Paths& files) {
  Marks marks;
  for (const auto& file : files) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) status = {};
    marks[file] = {status.st_ino, status.st_size, status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
  }
  return marks;
}

}  // namespace sched::embed
