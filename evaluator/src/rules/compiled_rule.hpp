// A rule in the two stages of its compilation: what its words mean, and what follows once its job has a start.
#pragma once

#include <atomic>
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

/// How much it takes to tell the days on which a rule can fire.
enum class DayTest : std::uint8_t {
  none,
  weekday,   ///< They repeat each week.
  own_days,  ///< No clause bears on them.
  full,
};

/// An instant after which a rule has no occurrence. Any thread whose search finds that out may set it.
class KnownEnd {
 public:
  [[nodiscard]] Instant get() const {
    return Instant{Duration{std::atomic_ref{since_1970_}.load(std::memory_order_relaxed)}};
  }
  void set(Instant end) const {
    std::atomic_ref{since_1970_}.store(end.time_since_epoch().count(), std::memory_order_relaxed);
  }

 private:
  alignas(8) mutable std::int64_t since_1970_ = max_instant.time_since_epoch().count();
};

struct CompiledRule;

/// A rule with every value that depends on the start filled in. Cron and the dialect differ only in how they fill it.
struct Course {
  const CompiledRule* rule = nullptr;
  const ZoneTable* zone = nullptr;
  Instant first = min_instant;  ///< No occurrence lies outside these two.
  Instant last = max_instant;
  KnownEnd known_end;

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
  std::uint16_t fortnight = 0;    ///< For `DayTest::weekday`: the active days of two weeks that begin on a Sunday.

  Timing timing = Timing::fixed;
  Placement placement = Placement::on_ticks;
  DayTest day_test = DayTest::full;
  std::int8_t move = 0;         ///< The direction in which `else` moves a day.
  bool first_free_day = false;  ///< Only each month's first day that is not forbidden.
  bool spills = false;          ///< A day's times can run past its midnight.
  bool varies = false;          ///< Its times differ from day to day, so `stretches` is not used.
  bool steps = false;           ///< A stretch can hold more than one tick.
  bool names_years = false;     ///< In a cron field.
  bool leap_years_only = false;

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
