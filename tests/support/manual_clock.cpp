#include "support/manual_clock.hpp"

#include <algorithm>
#include <asio/io_context.hpp>
#include <atomic>
#include <map>
#include <utility>

namespace sched::runtime {

struct ManualClock::State {
  /// When it ends, then the order in which it was made.
  using Key = std::pair<Duration, std::uint64_t>;

  class Wait final : public Timer {
   public:
    Wait(std::shared_ptr<State> state, Key key) : state_(std::move(state)), key_(std::move(key)) {}
    ~Wait() override { const auto cancelled = state_->timers.extract(key_); }

   private:
    std::shared_ptr<State> state_;
    Key key_;
  };

  State(asio::io_context& polled, Instant start) : context(polled), wall(start) {}

  void poll() {
    context.restart();
    context.poll();
    context.restart();
  }

  void ring() {
    if (alarm && *alarm <= wall.load()) alarm.reset();
    if (const auto handler = on_ring) handler();
  }

  /// False if nothing is due.
  bool fire_one() {
    if (!timers.empty() && timers.begin()->first.first <= elapsed.load()) {
      timers.extract(timers.begin()).mapped()();
      return true;
    }
    if (!alarm || *alarm > wall.load()) return false;
    ring();
    return true;
  }

  asio::io_context& context;
  std::atomic<Instant> wall;
  std::atomic<Duration> elapsed{Duration{}};
  std::optional<Instant> alarm;
  std::function<void()> on_ring;
  std::map<Key, std::function<void()>> timers;
  std::uint64_t timers_made = 0;
};

ManualClock::ManualClock(asio::io_context& context, Instant start) : state_(std::make_shared<State>(context, start)) {}

ManualClock::~ManualClock() = default;

void ManualClock::advance(Duration by) {
  State& state = *state_;
  settle();
  while (by > Duration{}) {
    Duration leg = by;
    if (state.alarm) leg = std::min(leg, *state.alarm - state.wall.load());
    if (!state.timers.empty()) leg = std::min(leg, state.timers.begin()->first.first - state.elapsed.load());
    state.wall = state.wall.load() + leg;
    state.elapsed = state.elapsed.load() + leg;
    by -= leg;
    settle();
  }
}

void ManualClock::step(Duration by) {
  settle();
  state_->wall = state_->wall.load() + by;
  state_->ring();
  settle();
}

void ManualClock::ring_early() {
  settle();
  state_->alarm.reset();
  state_->ring();
  settle();
}

void ManualClock::settle() {
  do state_->poll();
  while (state_->fire_one());
}

std::optional<Instant> ManualClock::alarm() const { return state_->alarm; }
Timestamp ManualClock::now() const { return state_->wall.load(); }
SteadyTime ManualClock::steady() const { return SteadyTime{state_->elapsed.load()}; }
void ManualClock::on_alarm(std::function<void()> ring) { state_->on_ring = std::move(ring); }
void ManualClock::set_alarm(std::optional<Instant> at) { state_->alarm = at; }

std::unique_ptr<Timer> ManualClock::after(Duration wait, std::function<void()> handler) {
  const Duration elapsed = state_->elapsed;
  const State::Key key{elapsed + std::clamp(wait, Duration{}, Duration::max() - elapsed), ++state_->timers_made};
  state_->timers.emplace(key, std::move(handler));
  return std::make_unique<State::Wait>(state_, key);
}

}  // namespace sched::runtime
