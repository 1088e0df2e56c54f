#include "sched/evaluator/calendar.hpp"

#include <algorithm>

#include "timeline_rules.hpp"

namespace sched {
namespace {

bool is_limited(const BoundRule& bound) { return bound.slot != BoundRule::unlimited; }

/// For the runs in (after, until], given the usage at `after`. It counts in nominal instants.
evaluation::InstantCounter counter_of(const Timeline::Rules& rules, Instant after, Instant until, const Usage& used) {
  after = rules.threshold(after);
  until = rules.threshold(until);
  evaluation::InstantCounter counter{after, until};
  for (const BoundRule& bound : rules) {
    const std::uint64_t left = Timeline::Rules::runs_left(bound, used);
    if (left != 0) counter.add(bound, is_limited(bound) ? evaluation::nth_or(bound, after, left, until) : until);
  }
  return counter;
}

}  // namespace

MonthGrid::MonthGrid(std::chrono::year_month month, const Zone& zone) {
  const std::chrono::local_days end{(month + std::chrono::months{1}) / 1};
  for (std::chrono::local_days day{month / 1}; day <= end; ++day) edges_.push_back(zone.resolve(day).first);
}

std::vector<std::uint64_t> MonthGrid::count(const Timeline& timeline, Instant after, const Usage& used) const {
  const auto eve_of = [&](std::size_t day) { return std::max(after, edges_[day] - Duration{1}); };
  const Timeline::Rules rules{timeline};
  auto counter = counter_of(rules, eve_of(0), eve_of(days()), usage_at(timeline, after, eve_of(0), used));
  std::vector<std::uint64_t> runs(days());
  for (std::size_t day = 0; day < days(); ++day) runs[day] = counter.count_to(rules.threshold(eve_of(day + 1)));
  return runs;
}

Usage usage_at(const Timeline& timeline, Instant after, Instant until, const Usage& used) {
  const Timeline::Rules rules{timeline};
  after = rules.threshold(after);
  until = rules.threshold(until);
  Usage later = used;
  for (const BoundRule& bound : rules) {
    if (!is_limited(bound)) continue;
    later.resize(std::max<std::size_t>(later.size(), bound.slot + std::size_t{1}));
    const std::uint64_t left = Timeline::Rules::runs_left(bound, used);
    const std::uint64_t made = std::min(left, Cursor{bound, until}.count(after, left));
    later[bound.slot] += static_cast<std::uint32_t>(made);
  }
  return later;
}

std::uint64_t count_runs(const Timeline& timeline, Instant after, Instant until, const Usage& used) {
  const Timeline::Rules rules{timeline};
  return counter_of(rules, after, until, used).count_to(rules.threshold(until));
}

}  // namespace sched
