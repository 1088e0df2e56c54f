#include "file_follower.hpp"

#include <fmt/format.h>

#include <system_error>
#include <utility>

namespace sched::embed {

void FileFollower::follow(FileWatch::Paths files) {
  {
    const std::scoped_lock lock(marks_mutex_);
    std::erase_if(files, [this](const auto& file) { return marks_.contains(file); });
    if (files.empty()) return;
    marks_.merge(marks_of(files));
  }
  const std::scoped_lock lock(watch_mutex_);
  if (watch_) return watch_->poke();
  if (!std::exchange(may_watch_, false)) return;
  try {
    watch_ = std::make_unique<FileWatch>(FileWatch::Subject{
        .files = [this] { return followed(); },
        .settled = [this](FileWatch&) { check(); },
        .warn =
            [this](const std::string& cause) { log_.warn(fmt::format("{}, so the {} are polled", cause, what_)); }});
  } catch (const std::system_error& error) {
    log_.warn(fmt::format("new {} will need a restart, since they cannot be watched: {}", what_, error.what()));
  }
}

void FileFollower::forget_all() {
  const std::scoped_lock lock(marks_mutex_);
  marks_.clear();
}

void FileFollower::force() {
  forced_ = true;
  const std::scoped_lock lock(watch_mutex_);
  if (watch_) watch_->poke();
}

void FileFollower::stop() {
  std::unique_ptr<FileWatch> watch;
  const std::scoped_lock lock(watch_mutex_);  // Let go of before the watch's thread is joined.
  may_watch_ = false;
  watch = std::move(watch_);
}

FileWatch::Paths FileFollower::followed() {
  const std::scoped_lock lock(marks_mutex_);
  FileWatch::Paths paths;
  for (const auto& [file, mark] : marks_) paths.push_back(file);
  return paths;
}

void FileFollower::check() {
  bool changed = forced_.exchange(false);
  const FileMarks current = marks_of(followed());
  {
    const std::scoped_lock lock(marks_mutex_);
    for (const auto& [file, mark] : current) changed = std::exchange(marks_[file], mark) != mark || changed;
  }
  if (changed) changed_();
}

}  // namespace sched::embed
