// The days on which a rule fires, a month at a time.
#pragma once

#include <optional>

#include "rules/compiled_rule.hpp"

namespace sched::evaluation {

inline DayContext context_of(const Course& course) { return {course.today, course.conditions().forbidden}; }

/// Where one clause's window can meet another's from the next day, the days of such a clause filter its windows and
/// not the rule's days.
inline bool decided_by_windows(const Course& course, const CompiledSet& set) {
  return course.spills && course.conditions().timed_clauses > 1 && set.traits.times;
}

/// The first year from `year` on that the rule's cron field selects; beyond the last year if there is none.
[[nodiscard]] int next_selected_year(const Course& course, int year);

/// Those that it forbids whole.
[[nodiscard]] DayMask forbidden_days(const Course& course, const Month& month);
[[nodiscard]] bool is_forbidden(const Course& course, Day day);

/// Those that it allows and counts, before any is forbidden or moved.
[[nodiscard]] DayMask chosen_days(const Course& course, const Month& month);

/// `active_days`, by the full test.
[[nodiscard]] DayMask tested_days(const Course& course, const Month& month);

/// Those on which it can fire. Where its times vary, some may turn out to have none.
[[nodiscard]] inline DayMask active_days(const Course& course, const Month& month) {
  return course.day_test == DayTest::own_days ? course.own_days.all_hold(month, 0) : tested_days(course, month);
}

/// Where `else` moves a forbidden day, if anywhere.
[[nodiscard]] std::optional<Day> landing_day(const Course& course, Day day);

/// The first after `month` that can have an active day.
[[nodiscard]] Month next_likely_month(const Course& course, const Month& month);

}  // namespace sched::evaluation
