// The days on which a rule fires, a month at a time.
#pragma once

#include <optional>

#include "rules/bound_rule.hpp"

namespace sched::evaluation {

inline DayContext context_of(const BoundRule& bound) {
  return {
      bound.today, {bound.conditions.forbidden.data(), bound.conditions.forbidden.size()}, bound.conditions.workdays};
}

/// For one of the rule's allowed sets.
inline DayContext context_of(const BoundRule& bound, const CompiledSet& allowed) {
  DayContext context = context_of(bound);
  if (bound.counts_bases && allowed.traits.has(trait::shifted)) context.counted = &bound.counted;
  return context;
}

/// Where one clause's window can meet another's from the next day, the days of such a clause filter its windows and
/// not the rule's days.
inline bool decided_by_windows(const BoundRule& bound, const CompiledSet& set) {
  return bound.spills && bound.conditions.timed_clauses > 1 && set.traits.has(trait::times);
}

/// The first year from `year` on that the rule's cron field selects; beyond the last year if there is none.
[[nodiscard]] int next_selected_year(const BoundRule& bound, int year);

/// Those that it forbids whole.
[[nodiscard]] DayMask forbidden_days(const BoundRule& bound, const Month& month);

/// Those off which `else` moves a run: the forbidden ones, and for `else next business day` all that are no workdays.
[[nodiscard]] DayMask closed_days(const BoundRule& bound, const Month& month);

/// Those that `every N` counts.
[[nodiscard]] DayMask counted_days(const BoundRule& bound, const Month& month);

/// Those that it allows and counts, before any is forbidden or moved.
[[nodiscard]] DayMask chosen_days(const BoundRule& bound, const Month& month);

/// Those on which it can fire. Where its times vary, some may turn out to have none.
[[nodiscard]] DayMask active_days(const BoundRule& bound, const Month& month);

/// Whether `day` is one of those that a function above gives for its month.
[[nodiscard]] bool is_among(DayMask (*days_of)(const BoundRule&, const Month&), const BoundRule& bound, Day day);

/// Where `else` moves a closed day, if anywhere.
[[nodiscard]] std::optional<Day> landing_day(const BoundRule& bound, Day day);

/// The first after `month` that can have an active day.
[[nodiscard]] Month next_likely_month(const BoundRule& bound, const Month& month);

}  // namespace sched::evaluation
