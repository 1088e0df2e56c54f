// The times of day of an RRULE, on the wall clock.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "rules/ticks.hpp"
#include "sched/ast/series.hpp"

namespace sched::evaluation {

/// The places, from 0 and in order, that BYSETPOS picks among `size`.
[[nodiscard]] std::vector<int> picked_places(std::span<const int> positions, int size);

/// Periods begin at even steps. The BY parts that are no shorter than the rule's unit choose among them, and the
/// shorter ones give the times within each. A rule of days or more has a period of an hour, chosen by BYHOUR, or with
/// BYSETPOS one of a day.
class RRuleTimes {
 public:
  /// `rule` has its defaults.
  RRuleTimes(const ast::RRule& rule, WallTime start);

  [[nodiscard]] const Ticks& ticks() const { return ticks_; }
  [[nodiscard]] WallTime origin() const { return origin_; }
  /// Whether its periods begin at other times from day to day.
  [[nodiscard]] bool drifts() const { return day_length % ticks_.period != 0; }
  /// Whether that leaves some days with no time.
  [[nodiscard]] bool skips_days() const { return ticks_.period > day_length || !chosen_by_phase_.empty(); }
  [[nodiscard]] DayMask days(const Month& month) const;

  /// How many times the shorter BY parts give a period before BYSETPOS picks, and the one at `place`.
  [[nodiscard]] int size() const { return static_cast<int>(hours_.size() * minutes_.size() * seconds_.size()); }
  [[nodiscard]] TimeOfDay time_at(int place) const;

  /// Whether no day has any. BYSETPOS of a week, a month or a year leaves it so, since RRuleDays picks for it.
  [[nodiscard]] bool is_empty() const;
  [[nodiscard]] std::int64_t count(Day day) const;

  /// Calls `visit(first, last, origin)` for each span of the day in which the ticks count.
  template <class Visit>
  void each_span(Day day, const Visit& visit) const {
    each_window(phase(day), [&](TimeOfDay first, TimeOfDay last) {
      for (const TimeOfDay offset : offsets_) visit(first, last, first + offset);
    });
  }

 private:
  /// From the day's midnight to the first period that begins then or later.
  [[nodiscard]] std::int64_t phase(Day day) const {
    return modulo((origin_ - midnight_of(day)).count(), ticks_.period);
  }
  [[nodiscard]] bool is_chosen(TimeOfDay time) const {
    return has_bit(chosen_hours_, time / hour_length) && has_bit(chosen_minutes_, time / minute_length % 60) &&
           has_bit(chosen_seconds_, time / second_length % 60);
  }
  [[nodiscard]] std::int64_t chosen_periods(std::int64_t its_phase) const;

  /// Each window begins with a chosen period, and holds no other kind.
  template <class Visit>
  void each_window(std::int64_t its_phase, const Visit& visit) const {
    TimeOfDay first = -1;
    TimeOfDay end = 0;
    for (std::int64_t next = its_phase; next < day_length;) {
      const auto time = static_cast<TimeOfDay>(next);
      const TimeOfDay alike_to = time - time % grain_ + grain_;
      if (is_chosen(time)) {
        if (first < 0) first = time;
        end = alike_to;
      } else if (first >= 0) {
        visit(first, end - 1);
        first = -1;
      }
      if (alike_to == day_length) break;
      next = alike_to + modulo(time - alike_to, ticks_.period);
    }
    if (first >= 0) visit(first, end - 1);
  }

  Ticks ticks_;
  WallTime origin_;
  TimeOfDay unit_ = 0;
  TimeOfDay grain_ = day_length;  ///< The shortest unit that chooses among periods.
  std::uint64_t chosen_hours_ = ~std::uint64_t{0};
  std::uint64_t chosen_minutes_ = ~std::uint64_t{0};
  std::uint64_t chosen_seconds_ = ~std::uint64_t{0};
  std::vector<int> hours_{0};
  std::vector<int> minutes_{0};
  std::vector<int> seconds_{0};
  std::vector<TimeOfDay> offsets_;              ///< Into a period. The ticks count from each.
  std::vector<std::uint32_t> chosen_by_phase_;  ///< A day's chosen periods, if they drift and not all are chosen.
};

}  // namespace sched::evaluation
