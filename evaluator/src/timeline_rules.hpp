// A timeline seen rule by rule.
#pragma once

#include <algorithm>
#include <limits>

#include "rules/cursor.hpp"
#include "sched/evaluator/timeline.hpp"

namespace sched {

using evaluation::Anchoring;
using evaluation::BoundRule;
using evaluation::Cursor;
using evaluation::never;

/// The timeline in nominal instants, which are those before jitter.
class Timeline::Rules {
 public:
  /// The runs left to a rule with no limit.
  static constexpr std::uint64_t endless = std::numeric_limits<std::uint64_t>::max();

  explicit Rules(const Timeline& timeline) : timeline_(timeline) {}

  [[nodiscard]] const BoundRule* begin() const { return timeline_.bound_->rules.data(); }
  [[nodiscard]] const BoundRule* end() const { return begin() + timeline_.bound_->rules.size(); }

  static std::uint64_t runs_left(const BoundRule& bound, const Usage& used) {
    const std::uint32_t slot = bound.slot;
    if (slot == BoundRule::unlimited) return endless;
    return bound.runs - std::min(bound.runs, slot < used.size() ? used[slot] : 0);
  }

  [[nodiscard]] bool has_jitter() const { return timeline_.jitter_.most > Duration{}; }

  /// `at` is `never` if there is none.
  [[nodiscard]] Occurrence next(Instant after, Instant until, const Usage& used) const {
    Occurrence best{never};
    for (const BoundRule& bound : *this) {
      if (runs_left(bound, used) == 0) continue;
      const Instant at = first_between(bound, after, until);
      if (at < best.at) best = {at, bound.index};
    }
    return best;
  }

  /// When the nominal occurrence `at` runs. Used runs make no difference, so the answer never changes.
  [[nodiscard]] Instant delayed(Instant at) const { return has_jitter() ? at + delay_of(at) : at; }

  /// The nominal instant after which come exactly the occurrences that run later than `at` and the start.
  [[nodiscard]] Instant threshold(Instant at) const {
    at = evaluation::in_range(std::max(at, timeline_.start_));
    return has_jitter() ? before_pending(at) : at;
  }

  /// The nominal occurrence that runs at `at`; `never` if none does. With no jitter, `at`.
  [[nodiscard]] Instant undelayed(Instant at) const;

  /// How many instants with a run lie between each two of `edges`, which are real instants, given the usage at the
  /// first. With `spends`, each uses up a run.
  [[nodiscard]] std::vector<std::uint64_t> count(std::vector<Instant> edges, const Usage& used, bool spends) const;

 private:
  [[nodiscard]] Duration delay_of(Instant at) const;
  [[nodiscard]] Duration wait_for_steadier(Instant at, Anchoring own) const;
  [[nodiscard]] Anchoring anchoring_of(Instant at) const;
  [[nodiscard]] bool may_delay(Instant nominal, Instant at) const;
  [[nodiscard]] Instant before_pending(Instant at) const;
  [[nodiscard]] Instant last_within_jitter(Instant at, Anchoring up_to = Anchoring::run) const;

  const Timeline& timeline_;
};

}  // namespace sched
