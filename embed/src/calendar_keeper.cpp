#include "calendar_keeper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "sched/os/signals.hpp"

namespace sched::embed {

bool is_stale(const plan::CalendarFiles& calendars) {
  return std::ranges::any_of(calendars, [](const auto& calendar) {
    std::error_code missing;
    return last_write_time(calendar.first, missing) != calendar.second.written;
  });
}

CalendarKeeper::CalendarKeeper(std::function<void()> recompile, Say say)
    : recompile_(std::move(recompile)), say_(std::move(say)) {}

void CalendarKeeper::note_plan(const plan::Plan& plan, bool replaces) {
  const std::scoped_lock lock(mutex_);
  if (replaces) std::erase_if(warnings_, [](const Warning& warning) { return !warning.of_added_job; });
  add_warnings(plan, false);
}

void CalendarKeeper::add_warnings(const plan::Plan& plan, bool of_added_job) {
  for (const plan::Expiry& expiry : plan.expiries) warnings_.insert({expiry.warn_at, expiry.message, of_added_job});
  if (!warnings_.empty() && !warner_.joinable() && !stopped_)
    warner_ = start_thread_without_signals([this] { warn_when_due(); });
  changed_.notify_all();
}

void CalendarKeeper::note_added(const plan::Plan& plan) {
  if (plan.calendars.empty()) return;
  {
    const std::scoped_lock lock(mutex_);
    if (plan.jobs.empty() && !recompiling_) return;
    add_warnings(plan, true);
    for (const auto& [path, calendar] : plan.calendars) {
      calendars_.insert_or_assign(path, calendar);
      seen_.merge(marks_of({path}));
    }
    forced_ = forced_ || is_stale(plan.calendars);
  }
  const std::scoped_lock lock(watch_mutex_);
  if (watch_) return watch_->poke();
  if (!std::exchange(may_watch_, false)) return;
  const auto warn = [this](const std::string& cause) { say_(runtime::Event::Kind::warning, cause); };
  try {
    watch_ = std::make_unique<FileWatch>(
        FileWatch::Subject{[this] { return files(); }, {}, [this](FileWatch&) { reload_if_due(); }, warn});
  } catch (const std::system_error& error) {
    warn(fmt::format("the calendars of added jobs cannot be watched: {}", error.what()));
  }
}

void CalendarKeeper::retry() {
  const std::scoped_lock lock(watch_mutex_, mutex_);
  forced_ = forced_ || refusal_.has_value();
  if (watch_ && forced_) watch_->poke();
}

std::optional<Report> CalendarKeeper::refusal() const {
  const std::scoped_lock lock(mutex_);
  return refusal_;
}

void CalendarKeeper::stop() {
  std::unique_ptr<FileWatch> watch;
  {
    const std::scoped_lock lock(watch_mutex_, mutex_);
    may_watch_ = false;
    stopped_ = true;
    watch = std::move(watch_);
  }
  changed_.notify_all();
  if (warner_.joinable()) warner_.join();
}

FileWatch::Paths CalendarKeeper::files() const {
  const std::scoped_lock lock(mutex_);
  FileWatch::Paths paths;
  for (const auto& [path, calendar] : calendars_) paths.push_back(path);
  return paths;
}

void CalendarKeeper::reload_if_due() {
  const FileMarks marks = marks_of(files());
  std::unique_lock lock(mutex_);
  if (!std::exchange(forced_, false) && marks == seen_) return;
  calendars_.clear();
  seen_.clear();
  std::erase_if(warnings_, [](const Warning& warning) { return warning.of_added_job; });
  recompiling_ = true;
  lock.unlock();
  recompile_();
  lock.lock();
  recompiling_ = false;
  refusal_.reset();
  for (const auto& [path, calendar] : calendars_) {
    if (!calendar.fault.empty()) refusal_ = {.file = path.string(), .message = calendar.fault};
  }
  const std::optional<Report> cause = refusal_;
  lock.unlock();
  if (cause) return say_(runtime::Event::Kind::error, cause->message + ", so the old dates stay");
  say_(runtime::Event::Kind::notice, "reloaded the calendars of added jobs");
}

void CalendarKeeper::warn_when_due() {
  // A wait on the system clock follows it when it is set, and through a suspension.
  constexpr std::chrono::years longest_wait{100};
  for (std::unique_lock lock(mutex_); !stopped_;) {
    const Instant now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
    if (warnings_.empty()) {
      changed_.wait(lock);
    } else if (const Instant due = warnings_.begin()->at; due > now) {
      changed_.wait_until(lock, std::min<Instant>(due, now + longest_wait));
    } else {
      const auto warning = warnings_.extract(warnings_.begin());
      lock.unlock();
      say_(runtime::Event::Kind::warning, warning.value().message);
      lock.lock();
    }
  }
}

}  // namespace sched::embed
