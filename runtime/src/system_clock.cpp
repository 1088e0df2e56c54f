// The machine's clocks: timers, and the wall-clock alarm.
#include <algorithm>
#include <asio/steady_timer.hpp>

#include "sched/os/wall_alarm.hpp"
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

class SystemClock final : public Clock {
 public:
  explicit SystemClock(Reactor& reactor) : reactor_(reactor) {}

  [[nodiscard]] Timestamp now() const override {
    return std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now());
  }
  [[nodiscard]] SteadyTime steady() const override { return std::chrono::steady_clock::now(); }

  void on_alarm(std::function<void()> ring) override {
    ring_ = std::move(ring);
    watch_.reset();
    if (!ring_) return;
    watch_.emplace(reactor_, alarm_.descriptor());
    listen();
  }

  void set_alarm(std::optional<Instant> at) override {
    if (!alarm_.set(at)) clock_was_set_ = after({}, [this] { ring(); });
  }

  [[nodiscard]] std::unique_ptr<Timer> after(Duration wait, std::function<void()> handler) override {
    return std::make_unique<SteadyWait>(reactor_.strand(), wait, std::move(handler));
  }

 private:
  void listen() {
    watch_->wait(Watch::For::reading, [this] {
      const bool rang = alarm_.take();
      listen();
      if (rang) ring();
    });
  }

  void ring() const {
    if (const auto handler = ring_) handler();
  }

  Reactor& reactor_;
  WallAlarm alarm_;
  std::optional<Watch> watch_;
  std::function<void()> ring_;
  std::unique_ptr<Timer> clock_was_set_;
};

}  // namespace

std::unique_ptr<Clock> make_system_clock(Reactor& reactor) { return std::make_unique<SystemClock>(reactor); }

}  // namespace sched::runtime
