#include "zone_keeper.hpp"

#include <fmt/format.h>

#include <system_error>

namespace sched::embed {

ZoneKeeper::ZoneKeeper(std::function<void(const Zones&)> upgraded, std::function<void(std::string_view)> warn)
    : upgraded_(std::move(upgraded)), warn_(std::move(warn)) {}

ZoneKeeper::Zones ZoneKeeper::zones() const {
  const std::scoped_lock lock(mutex_);
  return zones_;
}

FileWatch::Paths ZoneKeeper::files() const {
  const std::scoped_lock lock(mutex_);
  FileWatch::Paths paths;
  for (const auto& [file, mark] : marks_) paths.push_back(file);
  return paths;
}

void ZoneKeeper::follow(const Zones& zones) {
  {
    const std::scoped_lock lock(mutex_);
    // It is called for each job that is added.
    const std::size_t count = zones->file_count();
    if (zones == zones_ && std::exchange(files_followed_, count) == count) return;
    FileWatch::Paths unseen;
    for (const std::string& file : zones->files()) {
      if (!marks_.contains(file)) unseen.emplace_back(file);
    }
    if (unseen.empty()) return;
    marks_.merge(marks_of(unseen));
  }
  const std::scoped_lock lock(watch_mutex_);
  if (watch_) return watch_->poke();
  if (!std::exchange(may_watch_, false)) return;
  try {
    watch_ = std::make_unique<FileWatch>(FileWatch::Subject{
        .files = [this] { return files(); },
        .settled = [this](FileWatch&) { check(); },
        .warn = [this](const std::string& cause) { warn_(cause + ", so the zone files are polled"); }});
  } catch (const std::system_error& error) {
    warn_(fmt::format("new zone files will need a restart, since they cannot be watched: {}", error.what()));
  }
}

void ZoneKeeper::check() {
  const FileMarks current = marks_of(files());
  bool changed = false;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [file, mark] : current) changed = std::exchange(marks_[file], mark) != mark || changed;
    if (!changed) return;
    zones_ = std::make_shared<const ZoneDatabase>();
    files_followed_ = 0;
  }
  upgraded_(zones());
}

void ZoneKeeper::stop() {
  std::unique_ptr<FileWatch> watch;
  const std::scoped_lock lock(watch_mutex_);  // Let go of before the watch's thread is joined.
  may_watch_ = false;
  watch = std::move(watch_);
}

}  // namespace sched::embed
