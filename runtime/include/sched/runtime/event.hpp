// What a scheduler has to say. Nothing in an event is secret.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "sched/evaluator/zone.hpp"
#include "sched/runtime/record.hpp"

namespace sched::runtime {

/// Valid only during the call that it is given to.
struct Event {
  enum class Kind : std::uint8_t {
    started,
    ended,  ///< Also skipped, missed, and interrupted by a crash.
    notice,
    warning,
    error,
  };
  Kind kind = Kind::notice;
  Timestamp at;
  const RunRecord* run = nullptr;  ///< For `started` and `ended`.
  const Zone* zone = nullptr;      ///< The run's rule's.
  std::string_view message;        ///< For the others.

  /// The failed attempt that a notice of a retry is about.
  struct Attempt {
    std::string_view job;
    std::uint64_t run = 0;
    std::uint32_t number = 0;
  };
  const Attempt* retried = nullptr;
};

/// Called from any thread, one at a time. It must not block or call the scheduler.
using Log = std::function<void(const Event&)>;

}  // namespace sched::runtime
