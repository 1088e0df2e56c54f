// What a rule means, whichever way it was spelled. Masks, explanations, warnings and fingerprints read only this.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sched/ast/rule.hpp"
#include "sched/evaluator/resolved_set.hpp"
#include "sched/evaluator/zone.hpp"

namespace sched {

enum class Cadence : std::uint8_t {
  startup,
  manual,
  after_run,  ///< Counted from the end of the last run.
  once,
  cron,
  series,      ///< iCalendar's.
  calendar,    ///< Days or more.
  windows,     ///< Hours or less, counted from each window's opening.
  wall_clock,  ///< Hours or less, at the same wall times every day.
  elapsed,     ///< Hours or less, counted from the anchor.
};

/// The day that a rule of weeks, months or years takes if it names none.
enum class ImpliedDay : std::uint8_t {
  none,
  sunday,
  weekday_of_from,
  first,       ///< Of the month.
  first_free,  ///< The month's first that is not forbidden.
  day_of_from,
};

/// What the heads that are not on the calendar count from. Without its anchor, such a rule has no occurrence.
struct Anchors {
  std::optional<Instant> startup;
  Instant run_start;               ///< Of the last run.
  std::optional<Instant> run_end;  ///< Nothing while that run is going.
  bool operator==(const Anchors&) const = default;
};

/// The day of `this friday`, or of `friday, 18 june`.
struct ComingDay {
  std::chrono::weekday weekday;
  std::optional<ast::Date> date;
};

/// Its clauses, with names and the zone looked up, and all that follows from them before the job has a start.
struct ResolvedRule {
  decltype(ast::Rule::head) head;
  std::vector<ResolvedSet> allowed;    ///< All must hold.
  std::vector<ResolvedSet> forbidden;  ///< Any term of any forbids.
  std::vector<ast::Clause<Duration>> at;
  ast::Box<ast::Offsets> offsets;
  ast::Box<ast::Moment> from;
  ast::Box<ast::Moment> until;
  ast::Box<ast::Length> lasting;
  ast::Box<ast::Clause<std::uint32_t>> times;
  std::optional<ast::Otherwise> otherwise;
  ast::Box<ast::Clause<std::string>> own_zone;  ///< As it is written, if the rule names one.
  ast::Params preset;
  Zone zone;
  Span span;
  /// The set `workdays`, if the rule depends on it and it is not just Monday to Friday.
  std::shared_ptr<const NamedSet> workdays;
  ast::Box<ast::Foreign> foreign;

  [[nodiscard]] Cadence cadence() const;
  /// Null for any other cadence.
  [[nodiscard]] const ast::Cron* cron() const { return std::get_if<ast::Cron>(&head); }
  /// Of `D after startup` and `D after each run`; else zero.
  [[nodiscard]] Duration delay() const;
  [[nodiscard]] const ast::Series* series() const { return std::get_if<ast::Series>(&head); }
  /// When that delay is over, if the rule has one and its anchor is known.
  [[nodiscard]] std::optional<Instant> delay_end(const Anchors& anchors) const;
  /// False for `manual`, and for those that count from a startup or from a run.
  [[nodiscard]] bool has_fixed_due_times() const;
  /// Of hours or less, or between runs of no length; else zero.
  [[nodiscard]] Duration period() const;
  /// Of days or more; else one day.
  [[nodiscard]] ast::CalendarStep step() const;
  /// `every N business days` or `in N business days`.
  [[nodiscard]] bool counts_business_days() const;
  [[nodiscard]] bool moves_to_business_day() const { return otherwise && otherwise->business; }
  [[nodiscard]] bool depends_on_workdays() const;
  /// Whether its runs depend on the day from which its periods count.
  [[nodiscard]] bool is_phased() const { return cadence() == Cadence::elapsed || step().count > 1; }
  /// Whether a time that the clocks skip still runs, and one that they repeat runs once.
  [[nodiscard]] bool is_fixed_time() const;
  /// Unless this is `as_cron`, it decides about clock changes in place of that.
  [[nodiscard]] ast::Passes passes() const;
  /// Null unless its seconds have fractions.
  [[nodiscard]] const ast::Progressions* milliseconds() const {
    return foreign && !foreign->milliseconds.empty() ? &foreign->milliseconds : nullptr;
  }
  [[nodiscard]] bool has_picks() const { return foreign && !foreign->picks.empty(); }
  [[nodiscard]] bool is_from(ast::Notation home) const { return foreign && foreign->home == home; }
  /// Whether another zone could give other instants.
  [[nodiscard]] bool depends_on_zone() const;

  /// By a clause, not by its head.
  [[nodiscard]] bool has_end() const { return until || lasting || times; }
  /// Whether it has no clause but its zone and its preset.
  [[nodiscard]] bool is_bare() const {
    return allowed.empty() && forbidden.empty() && at.empty() && !offsets && !from && !has_end() && !otherwise;
  }

  /// Its `from`, or else the midnight before the job's start.
  [[nodiscard]] ast::Moment anchor() const { return from.value_or({.time = Duration{}}); }
  [[nodiscard]] bool starts_now() const { return from && from->is_now(); }
  /// `from` names a day; `now` does.
  [[nodiscard]] bool has_dated_from() const { return from && (from->date || from->is_now()); }
  [[nodiscard]] std::optional<Duration> anchor_time() const { return from ? from->time : std::nullopt; }
  /// If its bounds and sets leave it one coming day.
  [[nodiscard]] std::optional<ComingDay> coming_day() const;

  [[nodiscard]] SetTraits allows() const;
  [[nodiscard]] SetTraits forbids() const;
  [[nodiscard]] ImpliedDay implied_day() const;
  /// Whether it also takes the month of `from`, or else January.
  [[nodiscard]] bool implies_month() const;

  /// Syntax that resolves to it.
  [[nodiscard]] ast::Rule spelled() const;
};

/// The last instant that an UNTIL or an EXDATE of a rule in `zone` covers.
[[nodiscard]] Instant last_instant(const ast::SeriesTime& time, const Zone& zone);

/// Cron's day, month and weekday fields as the items of a block; a field that selects everything gives none.
[[nodiscard]] ResolvedSet cron_days(const ast::Cron& cron);
/// BYMONTH, BYMONTHDAY and BYDAY as a block of the dialect. Weekdays that are ranked within the year are left out.
[[nodiscard]] ResolvedSet plain_days(const ast::RRule& rule);

}  // namespace sched
