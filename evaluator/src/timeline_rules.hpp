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
  [[nodiscard]] Instant delayed(Instant at) const {
    if (!has_jitter()) return at;
    const auto [most, seed] = timeline_.binding_->jitter;
    const Duration room = std::min({next(at, at + most, {}).at, at + most, evaluation::dusk}) - at;
    // SplitMix64's finaliser.
    std::uint64_t hash = seed + 0x9e3779b97f4a7c15 * static_cast<std::uint64_t>(at.time_since_epoch().count());
    hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
    hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
    return at + Duration{static_cast<std::int64_t>((hash ^ hash >> 31) % static_cast<std::uint64_t>(room.count()))};
  }

  /// The nominal instant after which come exactly the occurrences that run later than `at` and the start.
  [[nodiscard]] Instant threshold(Instant at) const {
    at = evaluation::in_range(std::max(at, timeline_.start_));
    if (!has_jitter()) return at;
    const Instant pending = last_within_jitter(at);
    return pending != never && delayed(pending) > at ? pending - Duration{1} : at;
  }

  /// The nominal occurrence that runs at `at`; `never` if none does. With no jitter, `at`.
  [[nodiscard]] Instant undelayed(Instant at) const {
    at = evaluation::in_range(at);
    if (!has_jitter()) return at;
    const Instant nominal = last_within_jitter(at);
    return nominal != never && delayed(nominal) == at ? nominal : never;
  }

  [[nodiscard]] std::uint64_t count(Instant after, Instant until, const Usage& used) const {
    if (size() == 1) return runs_left((*this)[0], used) == 0 ? 0 : Cursor{(*this)[0], until}.count(after);
    evaluation::Tally tally{after, until};
    for (std::uint32_t rule = 0; rule < size(); ++rule) {
      if (runs_left((*this)[rule], used) != 0) tally.add((*this)[rule], until);
    }
    return tally.count_to(until);
  }

  /// An instant after which at least `most` occurrences, and not many more, lie up to `until`; else `after`.
  [[nodiscard]] Instant back_from(Instant after, Instant until, std::uint64_t most, const Usage& used) const {
    // Take in ever longer steps; once one takes in too many, shorter ones.
    std::uint64_t found = 0;
    bool overshot = false;
    for (Duration step = std::chrono::seconds{1}; until > after && found < most;) {
      const Instant earlier = std::max(after, until - step);
      const std::uint64_t more = count(earlier, until, used);
      if (found + more > most && found + more - most > 64) {
        overshot = true;
        step = (until - earlier) / 2;
        continue;
      }
      found += more;
      until = earlier;
      if (!overshot) step *= 2;
    }
    return std::max(after, until);
  }

 private:
  /// The last nominal occurrence up to `at` whose delay can reach `at`; `never` if there is none.
  [[nodiscard]] Instant last_within_jitter(Instant at) const {
    const Instant from = evaluation::in_range(std::max(at - timeline_.binding_->jitter.most, timeline_.start_));
    Instant found = next(from, at, {}).at;
    // The last one lies from `found` to `high`. A first look just after `found` nearly always settles it.
    for (Instant high = at, middle = found; found < high; middle = found + (high - found) / 2) {
      const Instant later = next(middle, high, {}).at;
      (later == never ? high : found) = later == never ? middle : later;
    }
    return found;
  }

  const Timeline& timeline_;
};

}  // namespace sched
