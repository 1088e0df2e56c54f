#include "timeline_rules.hpp"

namespace sched {

Duration Timeline::Rules::delay_of(Instant at) const {
  const auto [most, seed] = timeline_.jitter_;
  const Duration room = std::min({next(at, at + most, {}).at, at + most, evaluation::max_instant}) - at;
  const std::uint64_t hash =
      scramble(seed + 0x9e3779b97f4a7c15 * static_cast<std::uint64_t>(at.time_since_epoch().count()));
  std::uint64_t delay = hash % static_cast<std::uint64_t>(room.count());
  // A delay that the rule rules out is drawn again, from the shorter ones.
  while (delay != 0 && !may_delay(at, at + Duration{delay})) delay = scramble(hash + delay) % delay;
  return Duration{delay};
}

/// Whether no rule that yields `nominal` has ended by `at`, or forbids it.
bool Timeline::Rules::may_delay(Instant nominal, Instant at) const {
  for (std::uint32_t rule = 0; rule < size(); ++rule) {
    const BoundRule& bound = (*this)[rule];
    if (bound.mode == evaluation::ClockMode::once) continue;
    const bool barred = at > bound.last || (!bound.conditions.forbidden.empty() &&
                                            evaluation::DayPlanner{bound}.forbids(bound.resolved.zone.wall_time(at)));
    if (barred && Cursor{bound, nominal}.next_after(nominal - Duration{1}) == nominal) return false;
  }
  return true;
}

/// The last nominal occurrence up to `at` whose delay can reach `at`; `never` if there is none.
Instant Timeline::Rules::last_within_jitter(Instant at) const {
  const Instant from = evaluation::in_range(std::max(at - timeline_.jitter_.most, timeline_.start_));
  Instant found = next(from, at, {}).at;
  // The last one lies from `found` to `high`. A first look just after `found` nearly always settles it.
  for (Instant high = at, middle = found; found < high; middle = found + (high - found) / 2) {
    if (const Instant later = next(middle, high, {}).at; later != never) {
      found = later;
    } else {
      high = middle;
    }
  }
  return found;
}

/// Just before the nominal occurrence that is still delayed at `at`; `at` if none is.
Instant Timeline::Rules::before_pending(Instant at) const {
  const Instant pending = last_within_jitter(at);
  return pending != never && delayed(pending) > at ? pending - Duration{1} : at;
}

Instant Timeline::Rules::undelayed(Instant at) const {
  at = evaluation::in_range(at);
  if (!has_jitter()) return at;
  const Instant nominal = last_within_jitter(at);
  return nominal != never && delayed(nominal) == at ? nominal : never;
}

std::uint64_t Timeline::Rules::count(Instant after, Instant until, const Usage& used) const {
  if (size() == 1) return runs_left((*this)[0], used) == 0 ? 0 : Cursor{(*this)[0], until}.count(after);
  evaluation::InstantCounter counter{after, until};
  for (std::uint32_t rule = 0; rule < size(); ++rule) {
    if (runs_left((*this)[rule], used) != 0) counter.add((*this)[rule], until);
  }
  return counter.count_to(until);
}

Instant Timeline::Rules::back_from(Instant after, Instant until, std::uint64_t most, const Usage& used) const {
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

}  // namespace sched
