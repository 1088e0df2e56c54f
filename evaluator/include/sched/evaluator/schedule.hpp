// A schedule compiled: names and zones looked up, sets turned to masks. It does not yet know when its job started.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "sched/ast/rule.hpp"
#include "sched/evaluator/set_library.hpp"
#include "sched/evaluator/zone.hpp"

namespace sched {

namespace evaluation {
class CompiledSchedule;
}

/// Lets the schedules of one plan share the compiled form of the clauses that they have in common. For one thread.
class ClausePool {
 public:
  ClausePool();
  ~ClausePool();

  /// For the evaluator's own use.
  struct State;
  [[nodiscard]] State& state() { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

/// What a schedule's words refer to.
struct Vocabulary {
  std::shared_ptr<const SetLibrary> sets;  ///< May be null.
  std::shared_ptr<const ZoneDatabase> zones;
  Zone zone;                   ///< For rules that name none.
  ClausePool* pool = nullptr;  ///< May be null. Schedules may outlive it.
};

/// A schedule in words that stand alone: enough to compile it again with no plan at hand.
struct ScheduleText {
  std::string rules;  ///< Canonical.
  std::string zone;   ///< For rules that name none.
  std::string sets;   ///< The definitions of the sets that the rules use, one a line.
  bool operator==(const ScheduleText&) const = default;
};

/// Immutable, and shared by all jobs that say the same.
class Schedule {
 public:
  /// Null, with the causes in `diagnostics`, if a name or zone is unknown or the clauses do not fit together.
  [[nodiscard]] static std::shared_ptr<const Schedule> compile(ast::Schedule syntax, const Vocabulary& vocabulary,
                                                               Diagnostics& diagnostics);

  [[nodiscard]] const ast::Schedule& syntax() const { return syntax_; }
  [[nodiscard]] const SetLibrary* sets() const { return sets_.get(); }
  [[nodiscard]] const Zone& zone(std::size_t rule = 0) const;
  /// How many rules it has.
  [[nodiscard]] std::size_t size() const { return syntax_.rules.size(); }
  /// `at MOMENT` or `in DURATION`.
  [[nodiscard]] bool is_one_off(std::size_t rule) const { return syntax_.rules[rule].is_one_off(); }
  /// A one-off, or a rule that names one coming day, as `this friday at 9am` does.
  [[nodiscard]] bool is_single_day(std::size_t rule) const;
  [[nodiscard]] bool runs_at_startup(std::size_t rule) const { return syntax_.rules[rule].is_at_startup(); }
  /// As Debian's cron means it: no period of an hour or less, and no `*` at the start of the minute or the hour.
  [[nodiscard]] bool is_fixed_time(std::size_t rule) const;
  [[nodiscard]] const ast::Params& preset(std::size_t rule) const { return syntax_.rules[rule].preset; }

  /// A hash of the meaning, presets included, that is the same on every machine and may be stored. Spelling, the order
  /// and names of sets, and a zone that cannot affect a run make no difference.
  [[nodiscard]] std::uint64_t fingerprint() const;
  /// The same, but blind to the default zone and to what the names of sets stand for.
  [[nodiscard]] std::uint64_t own_fingerprint() const;

  /// The canonical spelling of all its rules, or of one.
  [[nodiscard]] std::string canonical() const;
  [[nodiscard]] std::string canonical(std::size_t rule) const;
  /// False if every rule is a one-off.
  [[nodiscard]] bool recurs() const;
  [[nodiscard]] ScheduleText text() const;

  /// The same schedule on newer zone files. A zone that they lack stays as it was.
  [[nodiscard]] std::shared_ptr<const Schedule> with_zones(const std::shared_ptr<const ZoneDatabase>& zones) const;

 private:
  friend class evaluation::CompiledSchedule;
  Schedule(ast::Schedule&& syntax, std::shared_ptr<const SetLibrary> sets, Zone default_zone);

  ast::Schedule syntax_;
  std::shared_ptr<const SetLibrary> sets_;
  Zone default_zone_;
};

/// The instant that a moment names, seen from `now`: a time alone is on the same day, a date alone is its midnight
/// (or, for `end_of_day`, its last instant). Nothing if there is no such date.
[[nodiscard]] std::optional<Instant> resolve(const ast::Moment& moment, const Zone& zone, Instant now,
                                             bool end_of_day = false);

}  // namespace sched
