#include "timeline_rules.hpp"

#include "rules/instant_counter.hpp"

namespace sched {

/// A delay that changed after its run would repeat the run. So it does not depend on less steady occurrences: those
/// give way, and draw their delays from the room that is left.
Duration Timeline::Rules::delay_of(Instant at) const {
  const auto [most, seed] = timeline_.jitter_;
  const Anchoring own = anchoring_of(at);
  const Duration least = own == Anchoring::none ? Duration{} : wait_for_steadier(at, own);
  Instant end = std::min(at + most, evaluation::max_instant);
  for (const BoundRule& bound : *this) {
    if (bound.anchoring > own || runs_left(bound, {}) == 0) continue;
    end = std::min(end, first_between(bound, at, end));
    // Only a preview knows the next occurrence of `after each run`, and the loop must agree with it.
    if (bound.resolved.cadence() == Cadence::after_run && fires_at(bound, at))
      end = std::min(end, at + least + bound.resolved.delay());
  }
  const Duration room = std::max(end - at - least, Duration{1});
  const std::uint64_t hash =
      scramble(seed + 0x9e3779b97f4a7c15 * static_cast<std::uint64_t>(at.time_since_epoch().count()));
  std::uint64_t delay = hash % static_cast<std::uint64_t>(room.count());
  // A delay that the rule rules out is drawn again, from the shorter ones.
  while (delay != 0 && !may_delay(at, at + least + Duration{delay})) delay = scramble(hash + delay) % delay;
  return least + Duration{delay};
}

/// The delay that puts `at` behind a steadier occurrence that is still delayed then.
Duration Timeline::Rules::wait_for_steadier(Instant at, Anchoring own) const {
  const Instant steadier = last_within_jitter(at, own == Anchoring::run ? Anchoring::startup : Anchoring::none);
  return steadier == never ? Duration{} : std::max(Duration{}, delayed(steadier) + Duration{1} - at);
}

/// That of the steadiest rule that yields the nominal occurrence `at`.
Anchoring Timeline::Rules::anchoring_of(Instant at) const {
  if (timeline_.schedule_->has_fixed_due_times()) return Anchoring::none;
  Anchoring own = Anchoring::run;
  for (const BoundRule& bound : *this) {
    if (bound.anchoring < own && fires_at(bound, at)) own = bound.anchoring;
  }
  return own;
}

/// Whether no rule that yields `nominal` has ended by `at`, or forbids it.
bool Timeline::Rules::may_delay(Instant nominal, Instant at) const {
  for (const BoundRule& bound : *this) {
    if (bound.mode == evaluation::ClockMode::once) continue;
    const bool barred = at > bound.end || (!bound.conditions.forbidden.empty() &&
                                           evaluation::DayPlanner{bound}.forbids(bound.resolved.zone.wall_time(at)));
    if (barred && fires_at(bound, nominal)) return false;
  }
  return true;
}

/// The last nominal occurrence up to `at` whose delay can reach `at`; `never` if there is none.
Instant Timeline::Rules::last_within_jitter(Instant at, Anchoring up_to) const {
  const Instant from = evaluation::in_range(std::max(at - timeline_.jitter_.most, timeline_.start_));
  Instant last = never;
  for (const BoundRule& bound : *this) {
    if (bound.anchoring > up_to || runs_left(bound, {}) == 0) continue;
    if (const Instant found = last_between(bound, last == never ? from : last, at); found != never) last = found;
  }
  return last;
}

/// Just before the first nominal occurrence that is still delayed at `at`; `at` if none is.
Instant Timeline::Rules::before_pending(Instant at) const {
  for (Instant before = at;;) {
    const Instant pending = last_within_jitter(before);
    if (pending == never || delayed(pending) <= at) return before;
    before = pending - Duration{1};
  }
}

Instant Timeline::Rules::undelayed(Instant at) const {
  at = evaluation::in_range(at);
  if (!has_jitter()) return at;
  const Instant nominal = last_within_jitter(before_pending(at));
  return nominal != never && delayed(nominal) == at ? nominal : never;
}

std::vector<std::uint64_t> Timeline::Rules::count(std::vector<Instant> edges, const Usage& used, bool spends) const {
  for (Instant& edge : edges) edge = threshold(edge);
  std::vector<Cursor> cursors;
  for (const BoundRule& bound : *this) {
    const std::uint64_t left = runs_left(bound, used);
    if (left == 0) continue;
    cursors.emplace_back(bound,
                         spends && left != endless ? nth_or(bound, edges.front(), left, edges.back()) : edges.back());
  }
  return evaluation::count_instants(std::move(cursors), edges);
}

}  // namespace sched
