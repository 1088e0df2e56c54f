// The one search for a rule's occurrences. Streams, counts and verdicts are all made of it.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <span>

#include "rules/bound_rule.hpp"
#include "rules/day_planner.hpp"

namespace sched::evaluation {

/// Evenly spaced occurrences: one at `first`, and `more` after it.
struct Stride {
  Instant first;
  Duration step{};
  std::int64_t more = 0;

  [[nodiscard]] Instant last() const { return first + more * step; }
};

/// Takes questions in any order, but keeps the zone's era, the month and the day of its last answer, so a question
/// near that one is cheapest.
class Cursor {
 public:
  /// It looks no further than `until`.
  explicit Cursor(const BoundRule& bound, Instant until = max_instant)
      : bound_(&bound),
        last_(std::min(bound.last, bound.known_end.get())),
        sees_all_(until >= last_),
        ticks_(bound.ticks),
        spans_(bound.spans.data(), bound.spans.size()) {
    last_ = std::min(last_, until);
  }

  /// The first occurrence later than `after`, which lies between `min_instant` and `max_instant`; else `never`.
  [[nodiscard]] Instant next_after(Instant after);

  /// The occurrences that follow evenly, up to `until`, on `at`, which `next_after` has just returned. It may stop
  /// short of the last of them.
  [[nodiscard]] Stride stride_from(Instant at, Instant until) const;

  /// Whether the rule's wall times, before daylight saving has its effect, include that of `at`.
  [[nodiscard]] bool is_nominal(Instant at);

  /// Appends the occurrences from `at`, which `next_after` has just returned, to the end of its day or era or to
  /// `until`, and returns that end.
  Instant add_runs(Instant at, Instant until, TickRuns& runs) const;

  /// How many occurrences are later than `after`. It may stop once it has `enough`.
  [[nodiscard]] std::uint64_t count(Instant after, std::uint64_t enough = std::numeric_limits<std::uint64_t>::max());

 private:
  static constexpr WallTime nowhere = WallTime::max();

  void enter_era(Instant at);
  void enter_month(const Month& month);
  Instant next_on_wall(Instant from);
  Instant next_elapsed(Instant from);
  Instant next_in_series(Instant from);
  Instant next_of_rrule(Instant from);
  Instant next_after_gap(Instant from);
  WallTime search(WallTime from, Day last_day);
  WallTime search_far(Day first_day, Day last_day);
  WallTime search_by_year(Day first_day, Day last_day);
  bool scan(Day& day, TimeOfDay& time, Day last_day, int steps);
  DayMask active_from(Day day);
  bool find_time(Day day, TimeOfDay& time);
  [[nodiscard]] std::int64_t origin_of(const TickSpan& span, Day day) const;
  [[nodiscard]] EvenTicks even_lone_ticks(const TickSpan& span) const;
  [[nodiscard]] bool is_on_tick(Instant at) const;
  [[nodiscard]] const TickSpan* first_to_reach(TimeOfDay time) const;
  std::uint64_t count_whole_days(Instant& after) const;

  const BoundRule* bound_;
  Instant last_;
  Instant regular_to_ = max_instant;  ///< No RDATE, EXDATE or end of an RRULE lies from the last answer up to here.
  bool sees_all_;                     ///< `until` hides no occurrence.
  Ticks ticks_;
  Era era_;
  Month month_;
  DayMask active_ = 0;  ///< Of `month_`.
  WallTime found_;      ///< The nominal time of the last answer.
  std::span<const TickSpan> spans_;
  Day planned_day_ = -1;
  std::unique_ptr<DayPlanner> planner_;  ///< Only where times vary.
};

/// `Cursor::next_after`, for a single question.
[[nodiscard]] inline Instant first_between(const BoundRule& bound, Instant after, Instant until) {
  return Cursor{bound, until}.next_after(after);
}

/// The last occurrence in (after, until], or `never`.
[[nodiscard]] Instant last_between(const BoundRule& bound, Instant after, Instant until);
/// The last occurrence up to `until`, or `never`. A rule that has no beginning of its own reaches back before `start`.
/// `N times` ends it as if every occurrence since `start` had run.
[[nodiscard]] Instant last_occurrence(const BoundRule& bound, Instant start, Instant until);

inline bool fires_at(const BoundRule& bound, Instant at) { return first_between(bound, at - Duration{1}, at) == at; }

}  // namespace sched::evaluation
