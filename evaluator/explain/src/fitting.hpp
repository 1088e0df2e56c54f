// What the searches for a schedule's cron and OnCalendar forms share. Both watch its runs, guess fields from them, and
// have the evaluator confirm the guess.
#pragma once

#include <chrono>
#include <cstddef>
#include <vector>

#include "probe.hpp"
#include "sched/explain/words.hpp"

namespace sched::explaining {

/// Any forty years hold every kind of year, so what is true of them is true of all.
inline constexpr std::size_t watched_days = std::size_t{40} * 366;

/// Whether the rule's wall times come back each time the calendar does, as cron's must.
bool recurs_with_calendar(const Timeline& timeline, std::size_t index);

/// The same wall times from fewer rules.
std::vector<ResolvedRule> merged(std::vector<ResolvedRule> rules);

/// Calls `visit` with the first run of each day, or other `Unit`, of UTC from `begin` to just before `end`, while it
/// returns true.
template <class Unit = std::chrono::days>
bool visit_firsts(const Timeline& timeline, Instant begin, Instant end, const auto& visit) {
  for (auto run = timeline.next_after(just_before(begin)); run && run->at < end;) {
    if (!visit(run->at)) return false;
    run = timeline.next_after(just_before(std::chrono::floor<Unit>(run->at) + Unit{1}));
  }
  return true;
}

/// Two sets are equal if each is as large as their union.
inline bool are_equal(const Timeline& one, const Timeline& other, const Timeline& both, Instant after, Instant until) {
  const std::uint64_t runs = one.count(after, until);
  return other.count(after, until) == runs && both.count(after, until) == runs;
}

}  // namespace sched::explaining
