#include "sched/os/wall_alarm.hpp"

#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>

namespace sched {

WallAlarm::WallAlarm() : descriptor_(timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK | TFD_CLOEXEC)) {
  if (!descriptor_) throw_errno("cannot create a timer");
  set(std::nullopt);
}

bool WallAlarm::set(std::optional<std::chrono::sys_time<std::chrono::milliseconds>> at) const {
  itimerspec setting{};
  if (at) {
    const auto milliseconds = std::max<std::int64_t>(at->time_since_epoch().count(), 1);  // Zero would disarm it.
    setting.it_value = {.tv_sec = milliseconds / 1000, .tv_nsec = milliseconds % 1000 * 1'000'000};
  }
  return timerfd_settime(descriptor(), TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &setting, nullptr) == 0;
}

bool WallAlarm::take() const {
  std::uint64_t expiries = 0;
  return read(descriptor(), &expiries, sizeof expiries) >= 0 || errno != EAGAIN;
}

}  // namespace sched
