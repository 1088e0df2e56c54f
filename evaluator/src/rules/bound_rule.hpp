// A resolved rule bound to its job's start: the masks and values that the search works with.
#pragma once

#include <algorithm>
#include <atomic>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <limits>
#include <memory>

#include "rules/business_days.hpp"
#include "rules/counted_units.hpp"
#include "rules/ticks.hpp"
#include "sched/evaluator/schedule.hpp"
#include "series/bound_series.hpp"
#include "sets/compiled_set.hpp"
#include "zone/zone_table.hpp"

namespace sched::evaluation {

/// Later than any occurrence: the answer where there is none.
constexpr Instant never = Instant::max();
inline constexpr int longest_move = limits::longest_move.count();

/// How nominal wall times become instants.
enum class ClockMode : std::uint8_t {
  fixed,    ///< A skipped time runs after the gap, and a repeated one on its first pass.
  ticking,  ///< A skipped time does not run, and a repeated one runs twice.
  elapsed,  ///< The ticks are instants, and their wall times only filter them.
  once,     ///< At `first`, unless that is after `last`.
};

/// The anchor that moves a rule's occurrence, from the steadiest on. In a preview none moves.
enum class Anchoring : std::uint8_t { none, startup, run };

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
  weekday,  ///< They repeat each week.
  full,
};

/// What a search has found out about a rule. Any thread may set it.
template <class T>
class Memo {
 public:
  explicit Memo(T value) : value_(value) {}

  [[nodiscard]] T get() const { return std::atomic_ref{value_}.load(std::memory_order_relaxed); }
  void set(T value) const { std::atomic_ref{value_}.store(value, std::memory_order_relaxed); }

 private:
  alignas(sizeof(T)) mutable T value_;
};

/// Wall days with no nominal time; `end` is not one of them.
struct alignas(8) EmptyDays {
  Day first = 0;
  Day end = 0;
};

/// The masks of a rule's allowed and forbidden clauses, one for each.
struct Conditions {
  explicit Conditions(const ResolvedRule& rule);

  boost::container::small_vector<SharedMasks, 1> allowed;
  boost::container::small_vector<SharedMasks, 1> forbidden;
  SetTraits allows;
  SetTraits forbids;
  const CompiledSet* workdays = nullptr;  ///< Null for Monday to Friday.
  SetTraits traits;                       ///< Of all of them.
  int reach = 0;                          ///< The greatest of their ResolvedSet::reach.
  int timed_clauses = 0;                  ///< Of `allowed`.
};

/// Cron and the dialect differ only in how they fill it.
struct BoundRule {
  static constexpr std::uint32_t unlimited = std::numeric_limits<std::uint32_t>::max();

  BoundRule(const Schedule& schedule, std::uint32_t its_index, Instant start, const Anchors* anchors);

  const ZoneTable* zone = nullptr;
  std::shared_ptr<const BoundSeries> series;  ///< Only for iCalendar.
  Instant first = min_instant;                ///< No occurrence lies outside these two.
  Instant last = max_instant;
  Instant end = max_instant;  ///< `last`, but for `after each run`, of which only one occurrence may be known.
  Anchoring anchoring = Anchoring::none;
  Memo<Instant> known_end{max_instant};  ///< None lies after it.
  Memo<EmptyDays> known_gap{{}};         ///< So that a question for each day does not repeat a search of centuries.
  Memo<Instant> last_run{never};         ///< Where `N times` ends it, once that is known.

  Ticks ticks;
  TickSpans spans;
  /// The origin of wall-clock ticks, or the time of a day for which none is named. Elapsed ticks count from this long
  /// before `first`.
  TimeOfDay usual_time = 0;
  TimeOfDay latest_time = day_length;  ///< It fires no later on any day.
  Day today = 0;
  std::uint32_t runs = std::numeric_limits<std::uint32_t>::max();  ///< Left at the start.

  DayKinds own_days;  ///< Cron's fields, or the days that a dialect rule implies.
  CountedUnits counted;
  std::shared_ptr<const BusinessCount> business_count;  ///< In place of `counted`, for `every N business days`.
  std::shared_ptr<const MonthCache> active_cache;       ///< Only where business days or offsets make a month slow.
  MonthMask months = all_months;                        ///< It fires in no other.
  std::uint16_t fortnight = 0;  ///< For `DayTest::weekday`: the active days of two weeks that begin on a Sunday.

  ClockMode mode = ClockMode::fixed;
  ast::Passes passes = ast::Passes::as_cron;  ///< Any other goes with `ClockMode::fixed`, and alters the eras.
  Placement placement = Placement::on_ticks;
  DayTest day_test = DayTest::full;
  std::int8_t move = 0;         ///< The direction in which `else` moves a day.
  bool counts_bases = false;    ///< `counted` is about the days from which its offsets count.
  bool first_free_day = false;  ///< Only each month's first day that is not forbidden.
  bool spills = false;          ///< A day's times can run past its midnight.
  bool varies = false;          ///< Its times differ from day to day, so `spans` is not used.
  bool steps = false;           ///< Its occurrences can come in strides.
  bool names_years = false;     ///< In a cron field.
  bool leap_years_only = false;

  std::uint32_t index;             ///< Among its schedule's rules.
  std::uint32_t slot = unlimited;  ///< Its place in a Usage.
  std::uint32_t preset = 0;        ///< The first rule with the same preset.
  ResolvedRule resolved;
  Conditions conditions{resolved};

  [[nodiscard]] Instant elapsed_origin() const { return first - Duration{usual_time}; }
  /// The zone's era, altered so that a search for fixed times finds those of `passes`. Fixed times go on from where the
  /// clock of `previous_offset` left off, so that offset decides what an era holds. It is all inline,
  /// since a call would send the era through memory, which costs a search a fifth of its time.
  [[nodiscard]] Era era_at(Instant at) const {
    Era era = zone->era_at(at);
    if (passes == ast::Passes::as_cron) return era;
    era.previous_offset = passes == ast::Passes::first ? std::max(era.previous_offset, era.offset) : era.offset;
    if (passes != ast::Passes::second || era.end > max_instant) return era;
    // The first pass becomes an era of its own, whose times are all over.
    const Duration repeated = std::max(era.offset - zone->era_at(era.end).offset, Duration{});
    const Instant first_pass = std::max(era.end - repeated, era.begin);
    if (at >= first_pass) return {first_pass, era.end, era.offset, era.offset + repeated};
    era.end = first_pass;
    return era;
  }
  /// The first nominal time that can run at or after `from`, which lies in `era`. Fixed times go on from where the
  /// clocks stood before they changed: the skipped ones are still to come at that instant, and the repeated ones are
  /// over.
  [[nodiscard]] WallTime earliest_wall(const Era& era, Instant from) const {
    if (mode != ClockMode::fixed) return to_wall(from, era.offset);
    const WallTime left_off = to_wall(era.begin, era.previous_offset);
    return from == era.begin ? left_off : std::max(to_wall(from, era.offset), left_off);
  }
};

struct BoundRules {
  BoundRules(const Schedule& schedule, Instant its_start, const Anchors* anchors = nullptr);

  boost::container::small_vector<BoundRule, 1> rules;
  Instant start;
};

}  // namespace sched::evaluation
