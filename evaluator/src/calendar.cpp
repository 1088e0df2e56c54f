#include "sched/evaluator/calendar.hpp"

#include <algorithm>
#include <bit>

#include "rules/days.hpp"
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

std::optional<std::chrono::local_days> first_run_on(const Timeline& timeline, std::size_t rule, unsigned weekdays,
                                                    std::chrono::years horizon) {
  using namespace evaluation;
  const BoundRule& bound = Timeline::Rules{timeline}.begin()[rule];
  const Zone& zone = bound.resolved.zone;
  Cursor cursor{bound};
  const Instant first = cursor.next_after(in_range(timeline.start()));
  if (first == never) return std::nullopt;
  const Day first_day = day_of(zone.wall_time(first));
  const Day last_day = std::min(first_day + static_cast<Day>(horizon / std::chrono::days{1}), final_day);
  for (Month month = Month::of(first_day); month.first <= last_day; month = month.next()) {
    DayMask days = active_days(bound, month) & month.on(weekdays) & month.between(first_day, last_day);
    for (; days != 0; days &= days - 1) {
      const Day day = month.first + std::countr_zero(days);
      const Instant run = cursor.next_after(std::max(first, zone.resolve(midnight_of(day)).first) - Duration{1});
      if (run != never && day_of(zone.wall_time(run)) == day) return std::chrono::local_days{std::chrono::days{day}};
    }
  }
  return std::nullopt;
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
