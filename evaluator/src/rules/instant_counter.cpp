#include "rules/instant_counter.hpp"

#include <algorithm>
#include <utility>

#include "rules/distinct_ticks.hpp"

namespace sched::evaluation {

void InstantCounter::add(const BoundRule& bound, Instant last) {
  CountedRule& stream = streams_.emplace_back(CountedRule{Cursor{bound, last}, never});
  stream.next = stream.cursor.next_after(after_);
}

std::uint64_t InstantCounter::count_to(Instant limit) {
  for (std::uint64_t total = 0;; runs_.clear()) {
    std::erase_if(streams_, [](const CountedRule& stream) { return stream.next == never; });
    const auto first = std::ranges::min_element(streams_, {}, &CountedRule::next);
    if (first == streams_.end() || first->next > limit) return total;
    if (streams_.size() == 1 && limit >= until_) {
      return total + first->cursor.count(std::exchange(first->next, never) - Duration{1});
    }
    const Instant end = std::min(limit, first->next + Duration{day_length - 1});
    for (auto& [cursor, next] : streams_) {
      while (next <= end) next = cursor.next_after(cursor.add_runs(next, end, runs_));
    }
    if (streams_.size() > 1) {
      total += count_distinct(runs_);
    } else {
      for (const TickRun& run : runs_) total += run.count();
    }
  }
}

Instant nth_or(const BoundRule& bound, Instant after, std::uint64_t nth, Instant until) {
  if (Cursor{bound, until}.count(after, nth) < nth) return until;
  while (until - after > Duration{1}) {
    const Instant middle = after + (until - after) / 2;
    const std::uint64_t passed = Cursor{bound, middle}.count(after, nth);
    if (passed >= nth) {
      until = middle;
    } else {
      after = middle;
      nth -= passed;
    }
  }
  return until;
}

}  // namespace sched::evaluation
