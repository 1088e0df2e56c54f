// The search for a rule's last occurrence: the mirror of a Cursor's.
#include <algorithm>
#include <limits>
#include <optional>

#include "rules/cursor.hpp"
#include "rules/days.hpp"
#include "rules/instant_counter.hpp"

namespace sched::evaluation {
namespace {

/// The last tick of `spans` up to `time`, or -1. Elapsed ticks count from `elapsed_origin`.
std::int64_t last_tick(const BoundRule& bound, const TickSpans& spans, TimeOfDay time, std::int64_t elapsed_origin) {
  std::int64_t best = -1;
  for (auto span = std::ranges::upper_bound(spans, time, {}, &TickSpan::first); span != spans.begin();) {
    if ((--span)->reach <= best) break;
    const bool elapsed = bound.mode == ClockMode::elapsed;
    std::int64_t tick = span->first;
    if (elapsed || span->first != span->last) {
      const std::int64_t origin = elapsed ? elapsed_origin : span->origin;
      tick = origin + bound.ticks.previous(std::min(time, span->last) - origin);
    }
    if (tick >= span->first) best = std::max(best, tick);
  }
  return best;
}

/// The last nominal time from `first` to `last`, on a clock with that offset.
std::optional<WallTime> last_nominal(const BoundRule& bound, WallTime first, WallTime last, Duration offset) {
  const Day first_day = std::max(day_of(first), 0);
  const Day last_day = day_of(last);
  Month month;
  DayMask active = 0;
  for (Day day = std::min(last_day, final_day); day >= first_day; --day) {
    if (bound.day_test == DayTest::weekday) {
      const int today = 7 + weekday_of(day);
      day -= today - highest(bound.fortnight & bits(0, today));
    } else if (bound.day_test == DayTest::full) {
      if (!month.holds(day)) {
        month = Month::of(day);
        active = month.is_in(bound.months) ? active_days(bound, month) : 0;
      }
      day = month.first + std::max(highest(active & bits(0, day - month.first)), 0);
      if (!has_bit(active, day - month.first)) continue;
    }
    if (day < first_day) break;
    const TimeOfDay time = day == last_day ? time_of(last) : day_length - 1;
    const std::int64_t origin = (to_wall(bound.elapsed_origin(), offset) - midnight_of(day)).count();
    const std::int64_t tick = bound.varies ? last_tick(bound, DayPlanner{bound}.plan(day), time, origin)
                                           : last_tick(bound, bound.spans, time, origin);
    if (tick < 0) continue;
    const WallTime found = midnight_of(day) + Duration{tick};
    return found >= first ? std::optional{found} : std::nullopt;
  }
  return std::nullopt;
}

Instant last_counted_run(const BoundRule& bound, Instant start) {
  if (bound.last_run.get() == never) {
    const ResolvedRule& rule = bound.resolved;
    const Instant after = rule.from && rule.from->date ? std::max(bound.first - Duration{1}, min_instant) : start;
    bound.last_run.set(nth_or(bound, after, rule.times->value, max_instant));
  }
  return bound.last_run.get();
}

/// As `last_between`, by the forward search, which passes over barren years.
Instant last_by_halving(const BoundRule& bound, Instant after, Instant until) {
  // One cursor, and a look at the last hour first, so that a dense rule's day is planned only once.
  Cursor cursor{bound, until};
  Instant found = cursor.next_after(std::max(after, until - std::chrono::hours{1}));
  if (found == never) found = cursor.next_after(after);
  // The last one lies from `found` to `until`. A first look just after `found` often settles it.
  for (Instant middle = found; found < until; middle = found + (until - found) / 2) {
    if (const Instant later = cursor.next_after(middle); later <= until) {
      found = later;
    } else {
      until = middle;
    }
  }
  return found;
}

/// The last from `first` to `until` by the rule's days and times alone, even before it begins. It looks a year or an
/// era back at each step, and after `steps` of them leaves `until` where it gave up.
Instant walk_back(const BoundRule& bound, Instant first, Instant& until, int steps) {
  for (; steps > 0 && until >= first && until > min_instant; --steps) {
    const Era era = bound.era_at(until);
    const Instant from = std::max({first, era.begin, until - std::chrono::days{366}});
    if (const auto wall = last_nominal(bound, bound.earliest_wall(era, from), to_wall(until, era.offset), era.offset))
      return std::max(to_instant(*wall, era.offset), era.begin);
    until = from - Duration{1};
  }
  return never;
}

}  // namespace

Instant last_between(const BoundRule& bound, Instant after, Instant until) {
  constexpr int near_years = 64;
  until = std::min({until, bound.last, bound.known_end.get()});
  const Instant first = std::max(after + Duration{1}, bound.first);
  const bool walks = !bound.series && bound.mode != ClockMode::once;
  const Instant found = walks ? walk_back(bound, first, until, near_years) : never;
  return found != never || until < first ? found : last_by_halving(bound, after, until);
}

Instant last_occurrence(const BoundRule& bound, Instant start, Instant until) {
  const ResolvedRule& rule = bound.resolved;
  if (rule.times) until = std::min(until, last_counted_run(bound, start));
  const bool from_start = rule.starts_now() || (!rule.has_dated_from() && (rule.times || rule.lasting));
  const Instant found = last_between(bound, from_start ? start : min_instant, until);
  if (found != never || from_start || rule.has_dated_from() || bound.series || bound.mode == ClockMode::once)
    return found;
  // Nothing runs between the start and a `from` that is later on the same day.
  until = std::min({until, start, bound.first - Duration{1}, bound.last, bound.known_end.get()});
  return walk_back(bound, min_instant, until, std::numeric_limits<int>::max());
}

}  // namespace sched::evaluation
