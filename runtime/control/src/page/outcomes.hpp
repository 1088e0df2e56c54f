// Past occurrences, counted by outcome.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "sched/runtime/loop.hpp"

namespace sched::control::page {

class Outcomes {
 public:
  void add(runtime::Outcome outcome, std::uint64_t count);
  [[nodiscard]] std::uint64_t total() const;
  /// An object with a member for each outcome that occurred.
  [[nodiscard]] std::string json() const;

 private:
  std::array<std::uint64_t, std::tuple_size_v<decltype(runtime::Health::outcomes)>> counts_{};
};

/// How many of a record's occurrences are in [begin, end).
[[nodiscard]] std::uint64_t count_within(const runtime::RunRecord& record, Instant begin, Instant end);

}  // namespace sched::control::page
