// A clock that moves only when told to, so that a year of schedule runs in milliseconds.
#pragma once

#include <memory>

#include "sched/runtime/clock.hpp"

namespace sched::runtime {

/// The members below run the context's handlers themselves: call them from outside any handler, while no other thread
/// runs the context. Each returns once all is quiet.
class ManualClock final : public Clock {
 public:
  ManualClock(asio::io_context& context, Instant start);
  ~ManualClock() override;

  /// Time passes on both clocks, stopping at the alarm and at each timer in order.
  void advance(Duration by);
  /// The wall clock alone is set, forward or back, and the alarm rings. To a program, a suspend looks the same.
  void step(Duration by);
  /// The alarm rings before its time, and is spent.
  void ring_early();
  /// Runs all that is ready, with no time passing.
  void settle();

  /// The time that the alarm is set to.
  [[nodiscard]] std::optional<Instant> alarm() const;

  [[nodiscard]] Timestamp now() const override;
  [[nodiscard]] SteadyTime steady() const override;
  void on_alarm(std::function<void()> ring) override;
  void set_alarm(std::optional<Instant> at) override;
  [[nodiscard]] std::unique_ptr<Timer> after(Duration wait, std::function<void()> handler) override;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace sched::runtime
