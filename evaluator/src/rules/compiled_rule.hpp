// A rule in the two stages of its compilation: what its words mean, and what follows once its job has a start.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>

#include "rules/cadence.hpp"
#include "rules/conditions.hpp"
#include "rules/ticks.hpp"
#include "zone/zone_table.hpp"

namespace sched::evaluation {

/// Later than any occurrence: the answer where there is none.
inline constexpr Instant never = Instant::max();
/// How far `else` moves a day at most.
inline constexpr int longest_move = 31;

/// How nominal wall times become instants.
enum class Timing : std::uint8_t {
  fixed,    ///< A skipped time runs after the gap, and a repeated one on its first pass.
  ticking,  ///< A skipped time does not run, and a repeated one runs twice.
  elapsed,  ///< The ticks are instants, and their wall times only filter them.
  once,     ///< At `first`, unless that is after `last`.
};

/// Where in its allowed windows a rule fires.
enum class Placement : std::uint8_t {
  on_ticks,       ///< On the rule's one pattern.
  from_openings,  ///< On a pattern that each window starts anew.
  at_times,       ///< At the `at` times.
  at_openings,
};

struct CompiledRule;

/// A rule with every value that depends on the start filled in. Cron and the dialect differ only in how they fill it.
struct Course {
  const CompiledRule* rule = nullptr;
  const ZoneTable* zone = nullptr;
  Instant first = dawn;  ///< No occurrence lies outside these two.
  Instant last = dusk;
  /// Nothing comes after this many milliseconds since 1970. Lowered, atomically, when a search finds that out.
  alignas(8) mutable std::int64_t known_end = dusk.time_since_epoch().count();

  Ticks ticks;
  Stretches stretches;
  /// The origin of wall-clock ticks, or the time of a day for which none is named. Elapsed ticks count from this long
  /// before `first`.
  TimeOfDay usual_time = 0;
  TimeOfDay latest_time = day_length;  ///< It fires no later on any day.
  Day today = 0;
  std::uint32_t runs = std::numeric_limits<std::uint32_t>::max();  ///< Left at the start.

  [[no_unique_address]] DayKinds own_days;  ///< Cron's fields, or the days that a dialect rule implies.
  [[no_unique_address]] Cadence cadence;
  MonthMask months = all_months;  ///< It fires in no other.

  Timing timing = Timing::fixed;
  Placement placement = Placement::on_ticks;
  std::int8_t move = 0;             ///< The direction in which `else` moves a day.
  bool first_free_day : 1 = false;  ///< Only each month's first day that is not forbidden.
  bool spills : 1 = false;          ///< A day's times can run past its midnight.
  bool varies : 1 = false;          ///< Its times differ from day to day, so `stretches` is not used.
  bool every_day : 1 = false;       ///< No day needs testing.
  bool names_years : 1 = false;     ///< In a cron field.
  bool leap_years_only : 1 = false;

  [[nodiscard]] Instant elapsed_origin() const { return first - Duration{usual_time}; }
  [[nodiscard]] const Conditions& conditions() const;
};

struct CompiledRule {
  static constexpr std::uint32_t unlimited = std::numeric_limits<std::uint32_t>::max();

  const ast::Rule* syntax = nullptr;
  Zone zone;
  std::shared_ptr<const Conditions> conditions;
  std::uint32_t slot = unlimited;  ///< Its place in a Usage.
  std::uint32_t preset = 0;        ///< The first rule with the same preset.
  /// Plotted once for every job, where the start makes no difference. It points back here, so this cannot move.
  Course course;

  [[nodiscard]] bool is_plotted() const { return course.rule != nullptr; }
};

inline const Conditions& Course::conditions() const { return *rule->conditions; }

/// The period of an `every` rule, if it is of that type.
template <class Period>
const Period* period_of(const ast::Rule& rule) {
  const auto* every = std::get_if<ast::Every>(&rule.head);
  return every != nullptr ? std::get_if<Period>(&every->period) : nullptr;
}

inline std::uint32_t hours_of(const ast::Cron& cron) {
  return static_cast<std::uint32_t>(cron.hour.values) & bits(0, 23);
}

/// The hour for `at minute 15`, and the minute for `at second 10`.
inline TimeOfDay unit_around(const ast::Offsets& offsets) {
  return offsets.unit == ast::Offsets::Unit::minute ? hour_length : minute_length;
}

}  // namespace sched::evaluation
