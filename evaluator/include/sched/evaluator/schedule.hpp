// A schedule compiled: its rules resolved. It does not yet know when its job started.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "sched/evaluator/resolved_rule.hpp"
#include "sched/evaluator/set_library.hpp"

namespace sched {

namespace evaluation {
struct BoundRules;

/// A cron expression with no clause, year, `L`, `W` or `#`, in half the space. Large plans are made of these.
struct BareCron {
  struct Spelling {
    std::uint8_t begin;  ///< From that of `span`.
    std::uint8_t size;
    std::uint8_t step;
    bool starred;
  };

  /// Nothing if it does not fit.
  [[nodiscard]] static std::optional<BareCron> pack(const ast::Rule& rule);
  [[nodiscard]] ast::Cron unpack() const;

  // The values and spellings of the six fields, in their order.
  std::array<std::uint64_t, 2> wide;
  std::array<std::uint32_t, 4> narrow;
  std::array<Spelling, 6> spellings;
  Span span;
};
}  // namespace evaluation

/// What a schedule's words refer to.
struct Vocabulary {
  std::shared_ptr<const SetLibrary> sets;  ///< May be null.
  std::shared_ptr<const ZoneDatabase> zones;
  Zone zone;  ///< For rules that name none.
};

/// A schedule in words that stand alone: enough to compile it again with no plan at hand.
struct ScheduleText {
  std::string rules;  ///< Canonical.
  std::string zone;   ///< For rules that name none.
  std::string sets;   ///< The definitions of the sets that the rules use, one a line.
  bool operator==(const ScheduleText&) const = default;
};

/// Immutable, small, and shared by all jobs that say the same. A Timeline finds its occurrences.
class Schedule {
 public:
  /// Null, with the causes in `diagnostics`, if a name or zone is unknown or the clauses do not fit together.
  [[nodiscard]] static std::shared_ptr<const Schedule> compile(ast::RuleList syntax, const Vocabulary& vocabulary,
                                                               Diagnostics& diagnostics);

  /// There must be a rule.
  Schedule(std::vector<ResolvedRule> rules, Zone default_zone);
  Schedule(const evaluation::BareCron& cron, Zone zone) : rules_(cron), default_zone_(std::move(zone)) {}

  /// How many rules it has.
  [[nodiscard]] std::size_t size() const { return outline().size(); }
  [[nodiscard]] ResolvedRule rule(std::size_t rule) const;
  [[nodiscard]] std::vector<ResolvedRule> rules() const;
  [[nodiscard]] const Zone& zone(std::size_t rule = 0) const;
  [[nodiscard]] const ast::Params& preset(std::size_t rule) const { return outline().at(rule).preset; }
  /// A one-off, or a rule of days that names one coming day, as `this friday at 9am` does.
  [[nodiscard]] bool is_single_day(std::size_t rule) const;
  /// `at startup`, with no delay.
  [[nodiscard]] bool runs_at_startup(std::size_t rule) const;
  [[nodiscard]] bool has_cadence(Cadence cadence) const;
  /// The shortest delay of its rules that count from the startup, if it has any.
  [[nodiscard]] std::optional<Duration> startup_delay() const;
  /// False if a rule is `manual`, or counts from a startup or from a run: only history knows such a job's due times.
  [[nodiscard]] bool has_fixed_due_times() const;
  /// As Debian's cron means it: no period of an hour or less, and no `*` at the start of the minute or the hour.
  [[nodiscard]] bool is_fixed_time(std::size_t rule) const;

  /// A hash of the meaning, presets included, that is the same on every machine and may be stored. Spelling, the order
  /// and names of sets, and a zone that cannot affect a run make no difference.
  [[nodiscard]] std::uint64_t fingerprint() const;
  /// The same, but blind to the default zone and to what the names of sets stand for.
  [[nodiscard]] std::uint64_t own_fingerprint() const;

  /// The canonical spelling of all its rules, or of one, to be shown: the values of presets are `***`. `text` has them.
  [[nodiscard]] std::string canonical() const;
  [[nodiscard]] std::string canonical(std::size_t rule) const;
  [[nodiscard]] ScheduleText text() const;

  /// The same due times, with no params.
  [[nodiscard]] std::shared_ptr<const Schedule> without_presets() const;
  /// Whether a forbidden day can move a run, as with `else` or `last business day`, and not only drop it.
  [[nodiscard]] bool moves_runs() const;
  /// Where its runs would fall if no day were forbidden.
  [[nodiscard]] std::shared_ptr<const Schedule> without_exceptions() const;
  /// The same schedule on newer zone files. A zone that they lack stays as it was.
  [[nodiscard]] std::shared_ptr<const Schedule> with_zones(const std::shared_ptr<const ZoneDatabase>& zones) const;

  /// Whether it has an `H` or a `~`. Until `with_picks` gives them a job's values, they have those of no job.
  [[nodiscard]] bool has_picks() const;
  [[nodiscard]] std::shared_ptr<const Schedule> with_picks(std::uint64_t seed) const;

 private:
  friend class Timeline;

  struct RuleList {
    std::vector<ResolvedRule> rules;
    mutable std::shared_ptr<const evaluation::BoundRules> last_bound;  ///< Only if they are costly to bind or search.
  };

  [[nodiscard]] bool is_bare() const { return std::holds_alternative<evaluation::BareCron>(rules_); }
  /// Its rules, with no copy. That of a bare cron expression lacks its fields, zone and span.
  [[nodiscard]] const std::vector<ResolvedRule>& outline() const;
  [[nodiscard]] ast::RuleList spelled() const;
  [[nodiscard]] std::shared_ptr<const evaluation::BoundRules> bind(Instant start, const Anchors* anchors) const;

  std::variant<evaluation::BareCron, RuleList> rules_;
  Zone default_zone_;
};

/// Whether they give the same params, in any order and letter case.
[[nodiscard]] bool same_preset(const ast::Params& one, const ast::Params& other);

/// The instant that a moment names, seen from `now`: a time alone is on the same day, a date alone is its midnight
/// (or, for `end_of_day`, its last instant). Nothing if there is no such date.
[[nodiscard]] std::optional<Instant> resolve(const ast::Moment& moment, const Zone& zone, Instant now,
                                             bool end_of_day = false);

}  // namespace sched
