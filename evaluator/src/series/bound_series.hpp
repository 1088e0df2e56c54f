// What an iCalendar series adds to a BoundRule.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "sched/ast/series.hpp"
#include "sched/evaluator/zone.hpp"
#include "series/rrule_days.hpp"
#include "series/rrule_times.hpp"
#include "zone/zone_table.hpp"

namespace sched::evaluation {

/// A skipped time has the offset from before the gap, and a repeated one is its first pass (RFC 5545, erratum 4271).
[[nodiscard]] Instant series_instant(WallTime wall, const Zone& zone);

/// By that rule, the times that the clocks skip as `era` begins fall among its own until this instant.
inline Instant end_of_shifted_times(const Era& era) { return era.begin + (era.offset - era.previous_offset); }

/// The instants of an EXDATE, both ends included.
struct Exclusion {
  Instant first;
  Instant last;
  Span span;
};

class BoundSeries {
 public:
  /// `anchor` stands in for a missing DTSTART. COUNT counts from `counts_from`, if that is later.
  BoundSeries(const ast::Series& series, const Zone& zone, WallTime anchor, std::optional<WallTime> counts_from);

  /// Whether `narrowed_days` has a say beside the kinds and the counted units of `days`.
  [[nodiscard]] bool narrows_days() const { return narrows_days_; }
  [[nodiscard]] DayMask narrowed_days(const Month& month) const {
    return (days.has_table() ? days.listed(month) : month.all()) & (times.skips_days() ? times.days(month) : ~0U);
  }

  /// Whether its times differ from day to day.
  [[nodiscard]] bool varies() const { return times.drifts() || days.picks_times(); }
  [[nodiscard]] bool has_no_times() const { return !days.picks_times() && times.is_empty(); }
  /// As RRuleTimes::each_span, for one of its days.
  template <class Visit>
  void each_span(Day day, const Visit& visit) const {
    if (!days.picks_times()) return times.each_span(day, visit);
    for (const int place : days.picked_times(day)) {
      const TimeOfDay time = times.time_at(place);
      visit(time, time, time);
    }
  }

  /// The first at or after `at`; else `Instant::max()`.
  [[nodiscard]] Instant next_added(Instant at) const {
    return added.empty() || added.back() < at ? Instant::max() : *std::ranges::lower_bound(added, at);
  }
  /// The first that ends at or after `at`; else null.
  [[nodiscard]] const Exclusion* next_exclusion(Instant at) const {
    if (excluded_.empty() || excluded_.back().last < at) return nullptr;
    return &*std::ranges::lower_bound(excluded_, at, {}, &Exclusion::last);
  }
  /// Null if `at` is not excluded.
  [[nodiscard]] const Exclusion* exclusion_of(Instant at) const {
    const Exclusion* next = next_exclusion(at);
    return next != nullptr && next->first <= at ? next : nullptr;
  }

  RRuleTimes times;
  RRuleDays days;
  // The RRULE gives nothing outside these. Skipped times come out of order, so it takes both pairs to say so.
  Instant first = min_instant;
  Instant last = max_instant;
  WallTime first_wall = WallTime::min();
  WallTime last_wall = WallTime::max();
  std::vector<Instant> added;  ///< In order, and none of them excluded.

 private:
  BoundSeries(const ast::RRule& rule, WallTime start);

  void add_dates(const ast::Series& series, const Zone& zone, const ast::SeriesTime& start);
  void end_after(std::int64_t count, WallTime from, const Zone& zone);
  [[nodiscard]] std::int64_t count_on(Day day, TimeOfDay from, TimeOfDay to) const;

  std::vector<Exclusion> excluded_;  ///< In order, and apart.
  bool narrows_days_;
};

}  // namespace sched::evaluation
