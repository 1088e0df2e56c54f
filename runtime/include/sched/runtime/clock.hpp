// Time as the runtime sees it. Due times follow the wall clock; timeouts and waits follow the steady one.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "sched/ast/time.hpp"
#include "sched/runtime/reactor.hpp"

namespace sched::runtime {

using SteadyTime = std::chrono::steady_clock::time_point;

/// `now` and `steady` may be called from any thread, the rest on the reactor, where the handlers run too.
class Clock {
 public:
  virtual ~Clock() = default;

  [[nodiscard]] virtual Timestamp now() const = 0;
  [[nodiscard]] virtual SteadyTime steady() const = 0;

  /// What the one wall-clock alarm calls: when its time comes, and whenever the clock is set. It may ring early.
  virtual void on_alarm(std::function<void()> ring) = 0;
  /// Replaces the alarm's time. With none, it still rings when the clock is set.
  virtual void set_alarm(std::optional<Instant> at) = 0;

  [[nodiscard]] virtual std::unique_ptr<Timer> after(Duration wait, std::function<void()> handler) = 0;
};

/// The machine's clocks.
[[nodiscard]] std::unique_ptr<Clock> make_system_clock(Reactor& reactor);

}  // namespace sched::runtime
