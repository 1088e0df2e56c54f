// This node's view of its lease in a shared store.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "sched/runtime/clock.hpp"

namespace sched::runtime {

/// Lives on the reactor.
class Lease {
 public:
  Lease(Clock& clock, Duration length, std::function<void()> renew, std::function<void()> on_loss)
      : clock_(clock), length_(length), renew_(std::move(renew)), on_loss_(std::move(on_loss)) {
    keep_renewing();
  }

  /// A renewal that was sent at this time has been committed. Returns the time by which this node's runs must be dead:
  /// well short of the database's own deadline, so that no other node has their jobs by then.
  SteadyTime renewed(SteadyTime sent) {
    const SteadyTime until = sent + (length_ * 9 / 10);
    until_ = until;
    deadline_ = clock_.after(std::chrono::ceil<Duration>(until - clock_.steady()), [this] { check(); });
    return until;
  }

  /// Call it before each use of the lease, since a frozen process hears its timers late.
  void check() {
    if (until_ && clock_.steady() >= *until_) lose();
  }

  void lose() {
    until_.reset();
    on_loss_();
  }

 private:
  void keep_renewing() {
    renewal_ = clock_.after(length_ / 4, [this] {
      renew_();
      keep_renewing();
    });
  }

  Clock& clock_;
  const Duration length_;
  const std::function<void()> renew_;
  const std::function<void()> on_loss_;
  std::optional<SteadyTime> until_;
  std::unique_ptr<Timer> renewal_;
  std::unique_ptr<Timer> deadline_;
};

}  // namespace sched::runtime
