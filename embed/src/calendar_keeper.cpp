#include "calendar_keeper.hpp"

#include <algorithm>
#include <system_error>

#include "sched/os/signals.hpp"

namespace sched::embed {

bool is_stale(const plan::CalendarFiles& calendars) {
  return std::ranges::any_of(calendars, [](const auto& calendar) {
    std::error_code missing;
    return last_write_time(calendar.first, missing) != calendar.second.written;
  });
}

void CalendarKeeper::note_plan(const plan::Plan& plan, bool replaces) {
  const std::scoped_lock lock(mutex_);
  if (replaces) std::erase_if(warnings_, [](const Warning& warning) { return !warning.of_added_job; });
  add_warnings(plan, false);
}

void CalendarKeeper::add_warnings(const plan::Plan& plan, bool of_added_job) {
  for (const plan::Expiry& expiry : plan.expiries) warnings_.insert({expiry.warn_at, expiry.message, of_added_job});
  if (!warnings_.empty() && !warner_.joinable()) {
    warner_ = start_thread_without_signals([this](const std::stop_token& stop) { warn_when_due(stop); });
  }
  changed_.notify_all();
}

void CalendarKeeper::note_added(const plan::Plan& plan) {
  const std::scoped_lock lock(mutex_);
  if (plan.calendars.empty() || (plan.jobs.empty() && !recompiling_)) return;
  add_warnings(plan, true);
  for (const auto& [path, calendar] : plan.calendars) {
    if (!calendar.fault.empty()) fault_ = {.file = path.string(), .message = calendar.fault};
    follower_.follow({path});
  }
  if (is_stale(plan.calendars)) follower_.force();
}

void CalendarKeeper::retry() {
  if (refusal()) follower_.force();
}

std::optional<Report> CalendarKeeper::refusal() const {
  const std::scoped_lock lock(mutex_);
  return refusal_;
}

void CalendarKeeper::reload() {
  std::unique_lock lock(mutex_);
  fault_.reset();
  follower_.forget_all();
  std::erase_if(warnings_, [](const Warning& warning) { return warning.of_added_job; });
  recompiling_ = true;
  lock.unlock();
  recompile_();
  lock.lock();
  recompiling_ = false;
  const std::optional<Report> cause = refusal_ = fault_;
  lock.unlock();
  if (cause) return log_.say(runtime::Event::Kind::error, cause->message + ", so the old dates stay");
  log_.say(runtime::Event::Kind::notice, "reloaded the calendars of added jobs");
}

void CalendarKeeper::warn_when_due(const std::stop_token& stop) {
  // A wait on the system clock follows it when it is set, and through a suspension.
  constexpr std::chrono::years longest_wait{100};
  const auto next = [this] { return warnings_.empty() ? Instant::max() : warnings_.begin()->at; };
  for (std::unique_lock lock(mutex_); !stop.stop_requested();) {
    const Instant now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
    if (const Instant due = next(); due > now) {
      changed_.wait_until(lock, stop, std::min<Instant>(due, now + longest_wait), [&] { return next() != due; });
    } else {
      const auto warning = warnings_.extract(warnings_.begin());
      lock.unlock();
      log_.warn(warning.value().message);
      lock.lock();
    }
  }
}

}  // namespace sched::embed
