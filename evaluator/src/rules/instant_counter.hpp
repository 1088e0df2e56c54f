// Counts the instants at which any of several rules fires, without visiting each.
#pragma once

#include <cstdint>
#include <vector>

#include "rules/cursor.hpp"

namespace sched::evaluation {

class InstantCounter {
 public:
  /// It counts within (after, until].
  InstantCounter(Instant after, Instant until) : after_(after), until_(until) {}

  /// The rule's occurrences up to `last`, which is no later than `until`. Add every rule before the first count.
  void add(const BoundRule& bound, Instant last);

  /// How many instants lie after those already counted, up to `limit`.
  [[nodiscard]] std::uint64_t count_to(Instant limit);

 private:
  struct CountedRule {
    Cursor cursor;
    Instant next;
  };

  Instant after_;
  Instant until_;
  std::vector<CountedRule> streams_;
  std::vector<TickRun> runs_;
};

/// The instant of the rule's `nth` occurrence after `after`, counted from 1, or `until` if that is sooner.
[[nodiscard]] Instant nth_or(const BoundRule& bound, Instant after, std::uint64_t nth, Instant until);

}  // namespace sched::evaluation
