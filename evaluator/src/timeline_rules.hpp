// A timeline seen rule by rule.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "compiled_schedule.hpp"
#include "rules/cursor.hpp"
#include "rules/tally.hpp"
#include "sched/evaluator/timeline.hpp"

namespace sched {

struct Timeline::Binding {
  Jitter jitter;
  std::vector<evaluation::Course> courses;  ///< For every rule or, if none depends on the start, for none.
};

/// The timeline in nominal instants, which are those before jitter.
class Timeline::Rules {
 public:
  using Course = evaluation::Course;
  using Cursor = evaluation::Cursor;
  static constexpr Instant never = evaluation::never;
  /// The runs left to a rule with no limit.
  static constexpr std::uint64_t endless = std::numeric_limits<std::uint64_t>::max();

  explicit Rules(const Timeline& timeline) : timeline_(timeline) {}

  [[nodiscard]] std::uint32_t size() const { return evaluation::rules_of(*timeline_.schedule_).size(); }

  [[nodiscard]] const Course& operator[](std::uint32_t rule) const {
    const Binding* binding = timeline_.binding_.get();
    return binding != nullptr && !binding->courses.empty() ? binding->courses[rule]
                                                           : evaluation::rules_of(*timeline_.schedule_)[rule].course;
  }

  static std::uint64_t runs_left(const Course& course, const Usage& used) {
    const std::uint32_t slot = course.rule->slot;
    if (slot == evaluation::CompiledRule::unlimited) return endless;
    return course.runs - std::min(course.runs, slot < used.size() ? used[slot] : 0);
  }

  [[nodiscard]] bool has_jitter() const { return timeline_.binding_ && timeline_.binding_->jitter.most > Duration{}; }

  /// `at` is `never` if there is none.
  [[nodiscard]] Occurrence next(Instant after, Instant until, const Usage& used) const {
    Occurrence best{never};
    for (std::uint32_t rule = 0; rule < size(); ++rule) {
      const Course& course = (*this)[rule];
      if (runs_left(course, used) == 0) continue;
      const Instant at = Cursor{course, until}.next_after(after);
      if (at < best.at) best = {at, rule};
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

  [[nodiscard]] std::uint64_t count(Instant after, Instant until, const Usage& used) const;

  /// An instant after which at least `most` occurrences, and not many more, lie up to `until`; else `after`.
  [[nodiscard]] Instant back_from(Instant after, Instant until, std::uint64_t most, const Usage& used) const;

 private:
  [[nodiscard]] Duration delay_of(Instant at) const;
  [[nodiscard]] bool may_delay(Instant nominal, Instant at) const;
  [[nodiscard]] Instant before_pending(Instant at) const;
  [[nodiscard]] Instant last_within_jitter(Instant at) const;

  const Timeline& timeline_;
};

}  // namespace sched
