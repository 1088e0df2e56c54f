// What kind of rule one is, and the altered copies of it through which the evaluator is questioned.
#pragma once

#include <optional>
#include <vector>

#include "block.hpp"
#include "sched/evaluator/timeline.hpp"

namespace sched::explaining {

enum class Cadence : std::uint8_t {
  startup,
  once,
  cron,
  calendar,    ///< Days or more.
  windows,     ///< Hours or less, counted from each window's opening.
  wall_clock,  ///< Hours or less, at the same wall times every day.
  elapsed,     ///< Hours or less, counted from the anchor.
};

struct Shape {
  Shape(const ast::Rule& rule, const SetLibrary* library);

  Cadence cadence = Cadence::once;
  Duration period{};
  ast::CalendarStep step;
  std::optional<Duration> anchor_time;  ///< That of `from` or, for hours or less, of `at`.
  bool from_now = false;
  bool dated = false;  ///< `from` names a day; `now` does.
  std::vector<Block> allowed;
  Block forbidden;

  [[nodiscard]] bool names_days() const { return any_block(allowed, &Block::has_days); }
  [[nodiscard]] bool names_months() const;
  [[nodiscard]] bool forbids_days() const;
  /// Whether several allowed windows must hold at once, so that none of them alone says where they open.
  [[nodiscard]] bool layers_times() const;
  /// A rule of months or years with no day of its own takes the month's first that is not forbidden.
  [[nodiscard]] bool takes_first_free_day() const;
};

/// `rules` alone, in `zone` whatever they name, with the sets of `schedule`. Nothing if they do not compile.
std::optional<Timeline> timeline_of(std::vector<ast::Rule> rules, const std::shared_ptr<const Schedule>& schedule,
                                    const Zone& zone, Instant start);

/// `rule` in the place of rule `index`, alone.
std::optional<Timeline> altered(const Timeline& timeline, std::size_t index, ast::Rule rule);
Timeline alone(const Timeline& timeline, std::size_t index);

/// The day on which the job starts, in a rule's zone.
std::chrono::local_days start_day(const Timeline& timeline, std::size_t index);
/// A day as `from` takes it.
ast::Moment moment_on(std::chrono::local_days day);

/// With this pair, a timeline in UTC gives a rule's nominal wall times.
inline Instant as_utc(WallTime wall) { return Instant{wall.time_since_epoch()}; }
inline WallTime as_wall(Instant utc) { return WallTime{utc.time_since_epoch()}; }

inline Instant begin_of(std::chrono::local_days day, const Zone& zone) { return zone.resolve(day).first; }
/// Ranges of occurrences leave out their lower bound and take in their upper one.
inline Instant just_before(Instant at) { return at - Duration{1}; }

}  // namespace sched::explaining
