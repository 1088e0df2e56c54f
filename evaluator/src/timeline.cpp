#include "sched/evaluator/timeline.hpp"

#include <algorithm>
#include <utility>

#include "occurrences.hpp"
#include "rules/judge.hpp"
#include "rules/plot.hpp"
#include "timeline_rules.hpp"

namespace sched {

using evaluation::Course;
using evaluation::Cursor;
using evaluation::never;

namespace {

/// More than any `N times` can reach, so that it is known for a one-off's even when the old schedule is not at hand.
constexpr std::uint32_t spent_one_off = limits::times + 1;

}  // namespace

Usage usage_after_edit(Usage used, const Schedule& edited) {
  const auto counted =
      std::ranges::count_if(edited.syntax().rules, [](const auto& rule) { return rule.times.has_value(); });
  used.resize(std::min(used.size(), static_cast<std::size_t>(counted)));
  std::ranges::replace(used, spent_one_off, 0U);
  return used;
}

Timeline::Timeline(std::shared_ptr<const Schedule> schedule, Instant start, Jitter jitter)
    : schedule_(std::move(schedule)), start_(start) {
  const auto& rules = evaluation::rules_of(*schedule_);
  const bool depends_on_start = !std::ranges::all_of(rules, &evaluation::CompiledRule::is_plotted);
  if (!depends_on_start && jitter.most <= Duration{}) return;

  auto binding = std::make_shared<Binding>();
  binding->jitter = {std::min(jitter.most, evaluation::max_instant - evaluation::min_instant), jitter.seed};
  binding->courses.resize(depends_on_start ? rules.size() : 0);
  for (std::size_t rule = 0; rule < binding->courses.size(); ++rule) {
    evaluation::plot(rules[rule], start, binding->courses[rule]);
  }
  binding_ = std::move(binding);
}

[[gnu::flatten]] std::optional<Occurrence> Timeline::next_after(Instant after, const Usage& used) const {
  const Rules rules{*this};
  const Occurrence next = rules.next(rules.threshold(after), evaluation::max_instant, used);
  if (next.at == never) return std::nullopt;
  return Occurrence{rules.delayed(next.at), next.rule};
}

Occurrences Timeline::after(Instant after, const Usage& used) const {
  using State = Occurrences::State;
  return Occurrences{
      std::make_unique<State>(*this, Rules{*this}.threshold(after), evaluation::max_instant, used, State::Yield::runs)};
}

std::uint64_t Timeline::count(Instant after, Instant until, const Usage& used) const {
  const Rules rules{*this};
  return rules.count(rules.threshold(after), rules.threshold(until), used);
}

std::vector<Occurrence> Timeline::latest(Instant after, Instant until, std::size_t most, const Usage& used) const {
  using State = Occurrences::State;
  const Rules rules{*this};
  until = rules.threshold(until);
  after = rules.back_from(rules.threshold(after), until, most, used);
  std::vector<Occurrence> found;
  for (const Occurrence& next :
       Occurrences{std::make_unique<State>(*this, after, until, used, State::Yield::instants)}) {
    found.push_back(next);
  }
  found.erase(found.begin(), found.end() - static_cast<std::ptrdiff_t>(std::min(most, found.size())));
  return found;
}

std::optional<Occurrence> Timeline::latest_one_off(Instant after, Instant until, const Usage& used) const {
  const Rules rules{*this};
  std::optional<Occurrence> last;
  for (std::uint32_t rule = 0; rule < rules.size(); ++rule) {
    if (!schedule_->is_single_day(rule) || Rules::runs_left(rules[rule], used) == 0) continue;
    Cursor cursor{rules[rule], rules.threshold(until)};
    for (Instant at = cursor.next_after(rules.threshold(after)); at != never; at = cursor.next_after(at)) {
      if (!last || rules.delayed(at) > last->at) last = {rules.delayed(at), rule};
    }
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
      used[slot] = course.rule->syntax->is_one_off() ? spent_one_off : used[slot] + 1;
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
