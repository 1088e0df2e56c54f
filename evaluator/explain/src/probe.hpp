// Altered copies of a rule, through which the evaluator is questioned.
#pragma once

#include <vector>

#include "block.hpp"
#include "sched/evaluator/timeline.hpp"

namespace sched::explaining {

Timeline timeline_of(std::vector<ResolvedRule> rules, Instant start);
Timeline alone(const Timeline& timeline, std::size_t index);
/// The same rules in UTC, where their instants are their nominal wall times.
Timeline on_wall_clock(std::vector<ResolvedRule> rules, Instant start);

/// The day on which the job starts, in a rule's zone.
std::chrono::local_days start_day(const Timeline& timeline, std::size_t index);
/// `*`, or `*/step`, in a cron field that goes from `first` to `last`.
ast::CronField star(int first, int last, int step = 1);
/// A day as `from` takes it.
ast::Moment moment_on(std::chrono::local_days day);

inline Instant as_utc(WallTime wall) { return Instant{wall.time_since_epoch()}; }
inline WallTime as_wall(Instant utc) { return WallTime{utc.time_since_epoch()}; }

inline Instant begin_of(std::chrono::local_days day, const Zone& zone) { return zone.resolve(day).first; }
/// Ranges of occurrences leave out their lower bound and take in their upper one.
inline Instant just_before(Instant at) { return at - Duration{1}; }

}  // namespace sched::explaining
