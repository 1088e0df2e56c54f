// Runs laid out by day.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sched/evaluator/timeline.hpp"

namespace sched {

/// `March 2027`
[[nodiscard]] std::string month_title(std::chrono::year_month month);

/// `2027-03-14`
[[nodiscard]] std::string iso_day(std::chrono::year_month_day day);
/// Reads `2027-03-14`, from 1970 to 9999. The month and the day may have one digit.
[[nodiscard]] std::optional<std::chrono::year_month_day> parse_iso_day(std::string_view text);

/// The days of one month as a zone's clocks cut them. Make one and use it for every job.
class MonthGrid {
 public:
  MonthGrid(std::chrono::year_month month, const Zone& zone);

  [[nodiscard]] std::size_t days() const { return edges_.size() - 1; }
  /// The first instant of a day, counted from 0; `days()` gives the end of the month.
  [[nodiscard]] Instant day_begin(std::size_t day) const { return edges_[day]; }

  /// For each day, how many instants later than `after` have a run. Every run after `after` uses up one of
  /// `N times`, also those before this month. The cost does not grow with the number of runs in a day.
  [[nodiscard]] std::vector<std::uint64_t> count(const Timeline& timeline, Instant after, const Usage& used = {}) const;

 private:
  std::vector<Instant> edges_;
};

/// The first day on one of `weekdays`, in which Sunday is bit 0, on which one rule has a run, within `horizon` of its
/// first. The cost grows with the months between, not with the runs.
[[nodiscard]] std::optional<std::chrono::local_days> first_run_on(const Timeline& timeline, std::size_t rule,
                                                                  unsigned weekdays, std::chrono::years horizon);

/// `used` once every run in (after, until] has been made: where to take up `Timeline::after` on a later day.
[[nodiscard]] Usage usage_at(const Timeline& timeline, Instant after, Instant until, const Usage& used = {});

/// How many instants in (after, until] have a run, given the usage at `after`. Unlike `Timeline::count`, it stops
/// counting a rule that runs out.
[[nodiscard]] std::uint64_t count_runs(const Timeline& timeline, Instant after, Instant until, const Usage& used = {});

}  // namespace sched
