#include "sched/evaluator/timeline.hpp"

#include <algorithm>
#include <utility>

#include "timeline_rules.hpp"

namespace sched {
namespace {

/// More than any `N times` can reach, so that it is known for a one-off's even when the old schedule is not at hand.
constexpr std::uint32_t spent_one_off = limits::times + 1;

}  // namespace

Usage usage_after_edit(Usage used, const Schedule& edited) {
  std::size_t counted = 0;
  for (std::size_t rule = 0; rule < edited.size() && counted < used.size(); ++rule)
    counted += edited.rule(rule).times ? 1 : 0;
  used.resize(counted);
  std::ranges::replace(used, spent_one_off, 0U);
  return used;
}

Timeline::Timeline(std::shared_ptr<const Schedule> schedule, Instant start, Jitter jitter, const Anchors* anchors)
    : schedule_(std::move(schedule)),
      start_(start),
      jitter_{std::min(jitter.most, evaluation::max_instant - evaluation::min_instant), jitter.seed},
      bound_(schedule_->bind(start, anchors)) {}

const ResolvedRule& Timeline::rule(std::size_t rule) const { return bound_->rules.at(rule).resolved; }

Timeline Timeline::without_jitter() const {
  Timeline plain = *this;
  plain.jitter_ = {};
  return plain;
}

std::optional<Occurrence> Timeline::next_after(Instant after, const Usage& used) const {
  const Rules rules{*this};
  const Occurrence next = rules.next(rules.threshold(after), evaluation::max_instant, used);
  if (next.at == never) return std::nullopt;
  return Occurrence{rules.delayed(next.at), next.rule};
}

std::optional<Occurrence> Timeline::previous_before(Instant before) const {
  const Rules rules{*this};
  // Jitter can hold back the last nominal occurrence, but never the one before it.
  for (Instant until = evaluation::in_range(before);;) {
    std::optional<Occurrence> last;
    for (const BoundRule& bound : rules) {
      const Instant at = last_occurrence(bound, evaluation::in_range(start_), until - Duration{1});
      if (at != never && (!last || at > last->at)) last = {at, bound.index};
    }
    if (!last) return last;
    until = std::exchange(last->at, rules.delayed(last->at));
    if (last->at < before) return last;
  }
}

std::uint64_t Timeline::count(Instant after, Instant until, const Usage& used) const {
  return Rules{*this}.count({after, until}, used, false).front();
}

std::vector<Occurrence> Timeline::latest(Instant after, Instant until, std::size_t most, const Usage& used) const {
  const Rules rules{*this};
  after = rules.threshold(after);
  until = std::max(after, rules.threshold(until));
  // Each rule's last occurrence before those found, or `after` if it has none.
  std::vector<Instant> lasts(schedule_->size(), until + Duration{1});
  std::vector<Occurrence> found;
  while (found.size() < most) {
    for (const BoundRule& bound : rules) {
      if (lasts[bound.index] <= until) continue;
      const Instant last = Rules::runs_left(bound, used) == 0 ? never : last_between(bound, after, until);
      lasts[bound.index] = last == never ? after : last;
    }
    const auto last = std::ranges::max_element(lasts);
    if (*last == after) break;
    found.push_back({rules.delayed(*last), static_cast<std::uint32_t>(last - lasts.begin())});
    until = *last - Duration{1};
  }
  std::ranges::reverse(found);
  return found;
}

std::optional<Occurrence> Timeline::latest_one_off(Instant after, Instant until, const Usage& used) const {
  const Rules rules{*this};
  std::optional<Occurrence> last;
  for (const BoundRule& bound : rules) {
    if (!schedule_->is_single_day(bound.index) || Rules::runs_left(bound, used) == 0) continue;
    const Instant at = last_between(bound, rules.threshold(after), rules.threshold(until));
    if (at != never && (!last || rules.delayed(at) > last->at)) last = {rules.delayed(at), bound.index};
  }
  return last;
}

std::vector<std::uint32_t> Timeline::spend(Instant at, Usage& used) const {
  const Rules rules{*this};
  const Instant nominal = rules.undelayed(at);
  std::vector<std::uint32_t> runs;
  if (nominal == never || nominal <= start_) return runs;
  for (const BoundRule& bound : rules) {
    if (Rules::runs_left(bound, used) == 0 || !fires_at(bound, nominal)) continue;
    if (const std::uint32_t slot = bound.slot; slot != BoundRule::unlimited) {
      used.resize(std::max<std::size_t>(used.size(), slot + std::size_t{1}));
      used[slot] = bound.resolved.cadence() == Cadence::once ? spent_one_off : used[slot] + 1;
    }
    const auto same_preset = [&](std::uint32_t other) { return bound_->rules[other].preset == bound.preset; };
    if (std::ranges::none_of(runs, same_preset)) runs.push_back(bound.index);
  }
  return runs;
}

}  // namespace sched
