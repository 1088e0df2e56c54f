#include "rules/instant_counter.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

namespace sched::evaluation {
namespace {

/// `first` and `last` are both members.
struct Progression {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t step = 1;

  [[nodiscard]] std::uint64_t size() const { return static_cast<std::uint64_t>((last - first) / step + 1); }

  /// The values from `low` to `high` that are a whole number of steps from `member`.
  static std::optional<Progression> between(std::int64_t low, std::int64_t high, std::int64_t member,
                                            std::int64_t step) {
    const std::int64_t first = low + modulo(member - low, step);
    if (first > high) return std::nullopt;
    const std::int64_t last = high - (high - first) % step;
    // This keeps every step under a day, and so every product of two in range.
    return Progression{first, last, first == last ? 1 : step};
  }
};

/// The greatest common divisor, and an x for which `a * x` leaves that divisor when divided by `b`.
std::pair<std::int64_t, std::int64_t> extended_gcd(std::int64_t a, std::int64_t b) {
  std::int64_t x = 1;
  for (std::int64_t next_x = 0; b != 0;) {
    x = std::exchange(next_x, x - a / b * next_x);
    a = std::exchange(b, a % b);
  }
  return {a, x};
}

std::optional<Progression> common_part(const Progression& a, const Progression& b) {
  const auto [divisor, inverse] = extended_gcd(a.step, b.step);
  const std::int64_t distance = b.first - a.first;
  if (distance % divisor != 0) return std::nullopt;
  const std::int64_t turns = b.step / divisor;
  const std::int64_t member = a.first + a.step * modulo(distance / divisor % turns * inverse, turns);
  return Progression::between(std::max(a.first, b.first), std::min(a.last, b.last), member, a.step * turns);
}

/// What two arithmetic progressions share is another, so a union is counted by inclusion and exclusion.
std::uint64_t union_size(std::vector<Progression> all) {
  // Those that are likely to hold others come first, which ends the recursion early.
  std::ranges::sort(all, {}, [](const Progression& one) { return std::tuple{one.first, -one.last, one.step}; });
  std::uint64_t total = 0;
  std::vector<Progression> open;
  for (const Progression& one : all) {
    std::erase_if(open, [&one](const Progression& earlier) { return earlier.last < one.first; });
    std::vector<Progression> counted;
    const bool held = std::ranges::any_of(open, [&](const Progression& earlier) {
      const std::optional<Progression> common = common_part(one, earlier);
      if (common) counted.push_back(*common);
      return common && common->size() == one.size();
    });
    if (held) continue;
    total += one.size() - union_size(std::move(counted));
    open.push_back(one);
  }
  return total;
}

/// How many instants lie in at least one of `runs`, each of which is at most a day long.
std::uint64_t count_distinct(std::span<const TickRun> runs) {
  std::vector<Progression> all;
  for (const auto& [first, last, origin, ticks] : runs) {
    // A progression for each tick of one period.
    for (std::int64_t tick = ticks.next(0); tick < ticks.period; tick = ticks.next(tick + 1)) {
      const auto one = Progression::between(first.time_since_epoch().count(), last.time_since_epoch().count(),
                                            origin.time_since_epoch().count() + tick, ticks.period);
      if (one) all.push_back(*one);
    }
  }
  return union_size(std::move(all));
}

}  // namespace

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
