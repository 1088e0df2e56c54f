// The spans of one day in which a rule fires.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "rules/bound_rule.hpp"

namespace sched::evaluation {

/// Each answer lasts until the next question. A question with no day is about every active day of a rule whose times
/// do not vary.
class DayPlanner {
 public:
  explicit DayPlanner(const BoundRule& bound) : bound_(bound) {}

  /// What the rule allows on an active day, less the times that it forbids.
  [[nodiscard]] const TickSpans& plan(std::optional<Day> day);
  /// The same, with the forbidden times left in.
  [[nodiscard]] const TickSpans& offered(std::optional<Day> day);
  /// The windows in which every allowed clause holds and that open on `day`.
  [[nodiscard]] std::span<const TimeRange> allowed_windows(std::optional<Day> day);
  /// Whether the rule forbids that wall time, or its whole day.
  [[nodiscard]] bool forbids(WallTime wall);

 private:
  void add_windows(const CompiledSet& set, std::optional<Day> day, std::vector<TimeRange>& windows);
  void intersect_clauses(std::optional<Day> day);
  void add_days_landing_on(std::optional<Day> day, TimeOfDay shift);
  void add_cron(const ast::Cron& cron, const ast::Progressions* milliseconds);
  void add_times_of(std::optional<Day> day, TimeOfDay shift);
  void add_span(TimeOfDay first, TimeOfDay last, TimeOfDay origin);
  void gather_forbidden(std::optional<Day> day);
  void remove_forbidden(std::optional<Day> day);
  void sort_and_join();
  void put_in_order();

  const BoundRule& bound_;
  std::vector<TimeRange> windows_;
  TickSpans spans_;
};

}  // namespace sched::evaluation
