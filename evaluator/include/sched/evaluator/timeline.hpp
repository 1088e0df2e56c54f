// The occurrences of one job. Previews, the page and the event loop all ask this one class.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <ranges>
#include <vector>

#include "sched/evaluator/schedule.hpp"

namespace sched {

struct Occurrence {
  Instant at;
  std::uint32_t rule = 0;  ///< The first rule that yields it: gives the zone and the preset.
  bool operator==(const Occurrence&) const = default;
};

/// How many runs each limited rule has used: first the rules with `N times`, in order, then the one-offs.
/// Entries that are not there are 0. A one-off that has run has any other number.
using Usage = std::vector<std::uint32_t>;

/// What is kept of `used` when its schedule becomes `edited`: the counts of `N times`, in order, and no one-off's.
[[nodiscard]] Usage usage_after_edit(Usage used, const Schedule& edited);

/// Delays each occurrence by a hash of the job and the instant: less than `most`, short of the next one, and never
/// past its rule's end or to a day or time that its rule forbids.
struct Jitter {
  Duration most{};
  std::uint64_t seed = 0;
};

/// Why an instant is or is not an occurrence of one rule.
struct Verdict {
  enum class Kind : std::uint8_t {
    fires,
    fires_moved,      ///< `else` moved it here.
    fires_after_gap,  ///< Its wall time does not exist that day.
    not_after_start,
    before_from,
    after_until,
    used_up,
    off_period,  ///< Not a day, week, month, year or tick that `every N` counts, or not the one-off's moment.
    wrong_day,   ///< Not the day that the rule implies, or a cron day, month or year field.
    wrong_time,
    not_allowed,
    forbidden,
    moved_away,   ///< Forbidden, and `else` moves it.
    second_pass,  ///< A fixed time in a repeated hour runs on the first pass alone.
    first_pass,   ///< Quartz runs it on the second.
  };
  Kind kind = Kind::fires;
  Span clause;  ///< The deciding clause, item or cron field.
};

/// A lazy input range of Occurrence, in order; it keeps what it needs alive. `begin` gives the first one that has not
/// been stepped past.
class Occurrences {
 public:
  class Iterator {
   public:
    using value_type = Occurrence;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(Occurrences& range) : range_(&range) {}

    const Occurrence& operator*() const { return range_->current_; }
    const Occurrence* operator->() const { return &range_->current_; }
    Iterator& operator++() {
      range_->advance();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const { return range_->current_.at == Instant::max(); }

   private:
    Occurrences* range_ = nullptr;
  };

  Occurrences(Occurrences&&) noexcept;
  Occurrences& operator=(Occurrences&&) noexcept;
  ~Occurrences();

  [[nodiscard]] Iterator begin() { return Iterator{*this}; }
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }

 private:
  friend class Timeline;
  class State;
  explicit Occurrences(std::unique_ptr<State> state);

  void advance() {
    if (current_.at < stride_end_) {
      current_.at += step_;
    } else {
      begin_stride();
    }
  }
  void begin_stride();

  std::unique_ptr<State> state_;
  Occurrence current_;  ///< At `Instant::max()` once there is no more.
  // Occurrences come in strides: those of one rule, `step_` apart, the last of them at `stride_end_`.
  Duration step_{};
  Instant stride_end_;
};

/// A schedule bound to its job's start, ready to be searched. It is several times a Schedule's size and quick to make,
/// so a large plan keeps none. Immutable, cheap to copy, and safe to share among threads.
class Timeline {
 public:
  /// With no `anchors` it is a preview, which assumes that the scheduler starts at `start` and that runs take no time.
  /// With them, `D after each run` has only the occurrence that is known.
  Timeline(std::shared_ptr<const Schedule> schedule, Instant start, Jitter jitter = {},
           const Anchors* anchors = nullptr);

  [[nodiscard]] const std::shared_ptr<const Schedule>& schedule() const { return schedule_; }
  [[nodiscard]] Instant start() const { return start_; }
  [[nodiscard]] const ResolvedRule& rule(std::size_t rule) const;
  /// The same occurrences at the times that the rules say.
  [[nodiscard]] Timeline without_jitter() const;

  /// The first occurrence later than both `after` and the start, of the rules that have runs left.
  /// The cost does not grow with the distance from the anchor.
  [[nodiscard]] std::optional<Occurrence> next_after(Instant after, const Usage& used = {}) const;

  /// The last occurrence earlier than `before`, at the cost of `next_after`. The start is no limit here: a rule with no
  /// dated `from`, no `for` and no `N times` reaches back past it, in step with its anchor.
  [[nodiscard]] std::optional<Occurrence> previous_before(Instant before) const;

  /// All occurrences later than `after`; each uses up a run. Instants strictly increase, except that rules with
  /// different presets each yield a shared instant.
  [[nodiscard]] Occurrences after(Instant after, const Usage& used = {}) const;

  /// How many instants in (after, until] are occurrences of the rules that have runs left. None uses up a run,
  /// as with missed ones. The cost grows with the days between, not with the count.
  [[nodiscard]] std::uint64_t count(Instant after, Instant until, const Usage& used = {}) const;
  [[nodiscard]] bool occurs(Instant at) const { return count(at - Duration{1}, at) > 0; }

  /// The last `most` of those same instants, in order, at a cost that does not grow with their number.
  [[nodiscard]] std::vector<Occurrence> latest(Instant after, Instant until, std::size_t most,
                                               const Usage& used = {}) const;

  /// The last of them that a single-day rule yields: see Schedule::is_single_day.
  [[nodiscard]] std::optional<Occurrence> latest_one_off(Instant after, Instant until, const Usage& used = {}) const;

  /// Uses up one run of each rule that yields `at`, and returns the runs to make: a rule for each distinct preset.
  std::vector<std::uint32_t> spend(Instant at, Usage& used) const;

  /// One verdict for each rule. `N times` is judged by what is `used` just before `at`; with none given, as if every
  /// earlier occurrence since the start had run.
  [[nodiscard]] std::vector<Verdict> judge(Instant at, const std::optional<Usage>& used = {}) const;

  /// For the evaluator's own use.
  class Rules;

 private:
  std::shared_ptr<const Schedule> schedule_;
  Instant start_;
  Jitter jitter_;
  std::shared_ptr<const evaluation::BoundRules> bound_;
};

}  // namespace sched
