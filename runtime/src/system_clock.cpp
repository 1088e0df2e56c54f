// The machine's clocks: timers, and the wall-clock alarm.
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <asio/steady_timer.hpp>
#include <cerrno>
#include <system_error>

#include "sched/runtime/clock.hpp"
#include "sched/runtime/watch.hpp"
#include "while_alive.hpp"

namespace sched::runtime {
namespace {

class SteadyWait final : public Timer {
 public:
  SteadyWait(const Reactor::Strand& strand, Duration wait, std::function<void()> handler)
      : timer_(std::make_shared<AsioTimer>(strand.executor.get_inner_executor())) {
    constexpr Duration longest = std::chrono::years{200};  // Nanoseconds overflow at 292.
    timer_->expires_after(std::clamp(wait, Duration{}, longest));
    timer_->async_wait(while_alive(strand, timer_, std::move(handler)));
  }

 private:
  using AsioTimer = asio::basic_waitable_timer<std::chrono::steady_clock, asio::wait_traits<std::chrono::steady_clock>,
                                               ContextExecutor>;
  std::shared_ptr<AsioTimer> timer_;
};

Descriptor open_alarm() {
  Descriptor alarm{timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK | TFD_CLOEXEC)};
  if (!alarm) throw std::system_error(errno, std::generic_category(), "cannot create a timer");
  return alarm;
}

/// The kernel adds no slack to a timerfd, so the thread's own slack, which children would inherit, is left alone.
class SystemClock final : public Clock {
 public:
  explicit SystemClock(Reactor& reactor) : reactor_(reactor), alarm_(open_alarm()) { arm(std::nullopt); }

  [[nodiscard]] Timestamp now() const override {
    return std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now());
  }
  [[nodiscard]] SteadyTime steady() const override { return std::chrono::steady_clock::now(); }

  void on_alarm(std::function<void()> ring) override {
    ring_ = std::move(ring);
    watch_.reset();
    if (!ring_) return;
    watch_.emplace(reactor_, alarm_.get());
    listen();
  }

  void set_alarm(std::optional<Instant> at) override {
    // Arming takes the news that the clock was set, which a read would have brought.
    if (!arm(at)) clock_was_set_ = after({}, [this] { ring(); });
  }

  [[nodiscard]] std::unique_ptr<Timer> after(Duration wait, std::function<void()> handler) override {
    return std::make_unique<SteadyWait>(reactor_.strand(), wait, std::move(handler));
  }

 private:
  /// False if the clock has been set since the last ring; the alarm is armed all the same.
  bool arm(std::optional<Instant> at) {
    itimerspec setting{};
    if (at) {
      const auto milliseconds = std::max<std::int64_t>(at->time_since_epoch().count(), 1);  // Zero would disarm it.
      setting.it_value = {.tv_sec = milliseconds / 1000, .tv_nsec = milliseconds % 1000 * 1'000'000};
    }
    return timerfd_settime(alarm_.get(), TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &setting, nullptr) == 0;
  }

  void listen() {
    watch_->wait(Watch::For::reading, [this] {
      std::uint64_t expiries = 0;
      const bool rang = read(alarm_.get(), &expiries, sizeof expiries) >= 0 || errno != EAGAIN;
      listen();
      if (rang) ring();
    });
  }

  void ring() const {
    if (const auto handler = ring_) handler();
  }

  Reactor& reactor_;
  Descriptor alarm_;
  std::optional<Watch> watch_;
  std::function<void()> ring_;
  std::unique_ptr<Timer> clock_was_set_;
};

}  // namespace

std::unique_ptr<Clock> make_system_clock(Reactor& reactor) { return std::make_unique<SystemClock>(reactor); }

}  // namespace sched::runtime
