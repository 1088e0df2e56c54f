#include "rules/instant_counter.hpp"

#include <algorithm>
#include <boost/integer/extended_euclidean.hpp>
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

std::optional<Progression> common_part(const Progression& a, const Progression& b) {
  const auto [divisor, inverse, unused] = boost::integer::extended_euclidean(a.step, b.step);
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
std::uint64_t count_distinct(const TickRuns& runs) {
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

std::vector<std::uint64_t> count_instants(std::vector<Cursor> cursors, std::span<const Instant> edges) {
  struct Stream {
    Cursor* cursor;
    Instant next;
  };
  std::vector<Stream> streams;
  streams.reserve(cursors.size());
  for (Cursor& cursor : cursors) streams.push_back({&cursor, cursor.next_after(edges.front())});
  TickRuns runs;
  const auto count_to = [&](Instant limit) {
    for (std::uint64_t total = 0;; runs.clear()) {
      std::erase_if(streams, [](const Stream& stream) { return stream.next == never; });
      const auto first = std::ranges::min_element(streams, {}, &Stream::next);
      if (first == streams.end() || first->next > limit) return total;
      if (streams.size() == 1 && limit == edges.back())
        return total + first->cursor->count(std::exchange(first->next, never) - Duration{1});
      const Instant end = std::min(limit, first->next + Duration{day_length - 1});
      for (auto& [cursor, next] : streams) {
        while (next <= end) next = cursor->next_after(cursor->add_runs(next, end, runs));
      }
      if (streams.size() > 1) {
        total += count_distinct(runs);
      } else {
        for (const TickRun& run : runs) total += run.count();
      }
    }
  };
  std::vector<std::uint64_t> counts(edges.size() - 1);
  for (std::size_t index = 0; index < counts.size(); ++index) counts[index] = count_to(edges[index + 1]);
  return counts;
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
