#include "sched/evaluator/calendar.hpp"

#include <algorithm>

#include "rules/days.hpp"
#include "timeline_rules.hpp"

namespace sched {

MonthGrid::MonthGrid(std::chrono::year_month month, const Zone& zone) {
  const std::chrono::local_days end{(month + std::chrono::months{1}) / 1};
  for (std::chrono::local_days day{month / 1}; day <= end; ++day) edges_.push_back(zone.resolve(day).first);
}

std::vector<std::uint64_t> MonthGrid::count(const Timeline& timeline, Instant after, const Usage& used) const {
  std::vector<Instant> eves = edges_;
  for (Instant& eve : eves) eve = std::max(after, eve - Duration{1});
  return Timeline::Rules{timeline}.count(eves, usage_at(timeline, after, eves.front(), used), true);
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
  const auto days_of = [&](const Month& month) { return active_days(bound, month) & month.on(weekdays); };
  const std::optional<Day> found = find_day(first_day, last_day, days_of, [&](Day day) {
    const Instant run = cursor.next_after(std::max(first, zone.resolve(midnight_of(day)).first) - Duration{1});
    return run != never && day_of(zone.wall_time(run)) == day;
  });
  return found ? std::optional{std::chrono::local_days{std::chrono::days{*found}}} : std::nullopt;
}

Usage usage_at(const Timeline& timeline, Instant after, Instant until, const Usage& used) {
  const Timeline::Rules rules{timeline};
  after = rules.threshold(after);
  until = rules.threshold(until);
  Usage later = used;
  for (const BoundRule& bound : rules) {
    if (bound.slot == BoundRule::unlimited) continue;
    later.resize(std::max<std::size_t>(later.size(), bound.slot + std::size_t{1}));
    const std::uint64_t left = Timeline::Rules::runs_left(bound, used);
    const std::uint64_t made = std::min(left, Cursor{bound, until}.count(after, left));
    later[bound.slot] += static_cast<std::uint32_t>(made);
  }
  return later;
}

std::uint64_t count_runs(const Timeline& timeline, Instant after, Instant until, const Usage& used) {
  return Timeline::Rules{timeline}.count({after, until}, used, true).front();
}

}  // namespace sched
