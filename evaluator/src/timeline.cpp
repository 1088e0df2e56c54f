#include "sched/evaluator/timeline.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "rules/cursor.hpp"
#include "rules/distinct_ticks.hpp"
#include "rules/judge.hpp"

namespace sched {

using evaluation::Course;
using evaluation::Cursor;
using evaluation::never;

struct Timeline::Binding {
  Jitter jitter;
  std::vector<Course> courses;  ///< For every rule or, if none depends on the start, for none.
};

/// The timeline in nominal instants, which are those before jitter.
class Timeline::Rules {
 public:
  explicit Rules(const Timeline& timeline) : timeline_(timeline) {}

  [[nodiscard]] std::uint32_t size() const {
    return static_cast<std::uint32_t>(timeline_.schedule_->syntax().rules.size());
  }

  [[nodiscard]] const Course& operator[](std::uint32_t rule) const {
    const Binding* binding = timeline_.binding_.get();
    return binding != nullptr && !binding->courses.empty() ? binding->courses[rule]
                                                           : *timeline_.schedule_->compiled(rule).course;
  }

  /// As good as endless for a rule with no limit.
  static std::uint64_t runs_left(const Course& course, const Usage& used) {
    const std::uint32_t slot = course.rule->slot;
    if (slot == evaluation::CompiledRule::unlimited) return std::numeric_limits<std::uint64_t>::max();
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
    std::vector<std::pair<Cursor, Instant>> cursors;
    for (std::uint32_t rule = 0; rule < size(); ++rule) {
      if (runs_left((*this)[rule], used) == 0) continue;
      auto& [cursor, at] = cursors.emplace_back(Cursor{(*this)[rule], until}, never);
      at = cursor.next_after(after);
    }
    std::uint64_t total = 0;
    for (std::vector<evaluation::TickRun> runs;; runs.clear()) {
      std::erase_if(cursors, [](const auto& entry) { return entry.second == never; });
      if (cursors.empty()) return total;
      if (cursors.size() == 1) return total + cursors[0].first.count(cursors[0].second - Duration{1});
      const Instant end = std::ranges::min_element(cursors, {}, &std::pair<Cursor, Instant>::second)->second +
                          Duration{evaluation::day_length - 1};
      for (auto& [cursor, at] : cursors) {
        while (at <= end) at = cursor.next_after(cursor.add_runs(at, end, runs));
      }
      total += evaluation::count_distinct(runs);
    }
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

struct Occurrences::State {
  struct Stream {
    Cursor cursor;
    Instant next;
    std::uint64_t runs_left;
    std::uint32_t rule;
    std::uint32_t preset;
  };

  Timeline timeline;
  std::vector<Stream> streams;
  bool spends = true;
  Instant until = evaluation::dusk;

  void open(Instant after, const Usage& used) {
    const Timeline::Rules rules{timeline};
    for (std::uint32_t rule = 0; rule < rules.size(); ++rule) {
      const Course& course = rules[rule];
      const std::uint64_t runs_left = Timeline::Rules::runs_left(course, used);
      if (runs_left == 0) continue;
      Stream& stream = streams.emplace_back(Stream{Cursor{course, until}, never, runs_left, rule, course.rule->preset});
      stream.next = stream.cursor.next_after(after);
    }
  }

  /// `at` is `never` at the end.
  Occurrence take() {
    const auto first = std::ranges::min_element(streams, {}, &Stream::next);
    if (first == streams.end() || first->next == never) return {never};
    const Occurrence taken{first->next, first->rule};
    for (auto stream = first; stream != streams.end(); ++stream) {
      if (stream->next != taken.at || (spends && stream->preset != first->preset)) continue;
      stream->next = spends && --stream->runs_left == 0 ? never : stream->cursor.next_after(taken.at);
    }
    return {Timeline::Rules{timeline}.delayed(taken.at), taken.rule};
  }
};

Occurrences::Occurrences(std::unique_ptr<State> state) : state_(std::move(state)) { advance(); }
Occurrences::Occurrences(Occurrences&&) noexcept = default;
Occurrences& Occurrences::operator=(Occurrences&&) noexcept = default;
Occurrences::~Occurrences() = default;

void Occurrences::advance() {
  current_ = state_->take();
  ended_ = current_.at == never;
}

Timeline::Timeline(std::shared_ptr<const Schedule> schedule, Instant start, Jitter jitter)
    : schedule_(std::move(schedule)), start_(start) {
  const std::size_t size = schedule_->syntax().rules.size();
  bool depends_on_start = false;
  for (std::size_t rule = 0; rule < size; ++rule) depends_on_start |= !schedule_->compiled(rule).course;
  if (!depends_on_start && jitter.most <= Duration{}) return;

  auto binding = std::make_shared<Binding>();
  binding->jitter = {std::min(jitter.most, evaluation::dusk - evaluation::dawn), jitter.seed};
  binding->courses.resize(depends_on_start ? size : 0);
  for (std::size_t rule = 0; rule < binding->courses.size(); ++rule) {
    evaluation::plot(schedule_->compiled(rule), start, binding->courses[rule]);
  }
  binding_ = std::move(binding);
}

std::optional<Occurrence> Timeline::next_after(Instant after, const Usage& used) const {
  const Rules rules{*this};
  const Occurrence next = rules.next(rules.threshold(after), evaluation::dusk, used);
  if (next.at == never) return std::nullopt;
  return Occurrence{rules.delayed(next.at), next.rule};
}

Occurrences Timeline::after(Instant after, const Usage& used) const {
  auto state = std::make_unique<Occurrences::State>(Occurrences::State{*this});
  state->open(Rules{*this}.threshold(after), used);
  return Occurrences{std::move(state)};
}

std::uint64_t Timeline::count(Instant after, Instant until, const Usage& used) const {
  const Rules rules{*this};
  return rules.count(rules.threshold(after), rules.threshold(until), used);
}

std::vector<Occurrence> Timeline::latest(Instant after, Instant until, std::size_t most, const Usage& used) const {
  const Rules rules{*this};
  Occurrences::State state{.timeline = *this, .spends = false, .until = rules.threshold(until)};
  state.open(rules.back_from(rules.threshold(after), state.until, most, used), used);
  std::vector<Occurrence> found;
  for (Occurrence next = state.take(); next.at != never; next = state.take()) found.push_back(next);
  found.erase(found.begin(), found.end() - static_cast<std::ptrdiff_t>(std::min(most, found.size())));
  return found;
}

std::optional<Occurrence> Timeline::latest_one_off(Instant after, Instant until, const Usage& used) const {
  const Rules rules{*this};
  std::optional<Occurrence> last;
  for (std::uint32_t rule = 0; rule < rules.size(); ++rule) {
    const auto& head = schedule_->syntax().rules[rule].head;
    const bool one_off = std::holds_alternative<ast::At>(head) || std::holds_alternative<ast::In>(head);
    if (!one_off || Rules::runs_left(rules[rule], used) == 0) continue;
    const Instant at = Cursor{rules[rule], rules.threshold(until)}.next_after(rules.threshold(after));
    if (at != never && (!last || rules.delayed(at) > last->at)) last = {rules.delayed(at), rule};
  }
  return last;
}

std::vector<std::uint32_t> Timeline::spend(Instant at, Usage& used) const {
  const Rules rules{*this};
  const Instant nominal = rules.undelayed(at);
  std::vector<std::uint32_t> runs;
  if (nominal == never || nominal <= start_) return runs;
  for (std::uint32_t rule = 0; rule < rules.size(); ++rule) {
    const Course& course = rules[rule];
    if (Rules::runs_left(course, used) == 0 || Cursor{course, nominal}.next_after(nominal - Duration{1}) != nominal)
      continue;
    if (const std::uint32_t slot = course.rule->slot; slot != evaluation::CompiledRule::unlimited) {
      used.resize(std::max<std::size_t>(used.size(), slot + std::size_t{1}));
      ++used[slot];
    }
    const auto same_preset = [&](std::uint32_t other) { return rules[other].rule->preset == course.rule->preset; };
    if (std::ranges::none_of(runs, same_preset)) runs.push_back(rule);
  }
  return runs;
}

std::vector<Verdict> Timeline::judge(Instant at) const {
  const Rules rules{*this};
  const Instant nominal = rules.undelayed(at);
  std::vector<Verdict> verdicts;
  verdicts.reserve(rules.size());
  for (std::uint32_t rule = 0; rule < rules.size(); ++rule) {
    verdicts.push_back(evaluation::judge(rules[rule], schedule_->sets(), start_, nominal == never ? at : nominal));
  }
  return verdicts;
}

}  // namespace sched
