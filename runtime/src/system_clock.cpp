// The machine's clocks: timers, and the wall-clock alarm.
#include "sched/os/wall_alarm.hpp"
#include "sched/runtime/clock.hpp"
#include "sched/runtime/watch.hpp"

namespace sched::runtime {
namespace {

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
    return reactor_.after(wait, std::move(handler));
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
