// An alarm on the wall clock.
#pragma once

#include <chrono>
#include <optional>

#include "sched/os/descriptor.hpp"

namespace sched {

/// Its descriptor is readable once the time has come or the clock has been set. The kernel adds no slack to it.
class WallAlarm {
 public:
  /// Throws std::system_error if there is no descriptor to be had.
  WallAlarm();

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }
  /// False if the clock has been set since the last `take`, which will then not say so. The alarm is set all the same.
  bool set(std::optional<std::chrono::sys_time<std::chrono::milliseconds>> at) const;
  /// Whether it has rung.
  [[nodiscard]] bool take() const;

 private:
  Descriptor descriptor_;
};

}  // namespace sched
