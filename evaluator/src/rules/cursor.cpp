#include "rules/cursor.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <numeric>

#include "rules/barren_years.hpp"
#include "rules/days.hpp"

namespace sched::evaluation {
namespace {

/// A search that has tried this many days and months in vain goes on year by year.
constexpr int near_steps = 96;

/// The nominal time of an answer that is not a tick. No instant shows it.
constexpr WallTime off_ticks = midnight_of(-7);

/// No wall day after this one holds an instant up to `at`.
Day last_wall_day(Instant at) { return std::min(day_of(to_wall(at, offset_limit)), final_day); }

}  // namespace

void Cursor::enter_era(Instant at) {
  if (at < era_.begin || at >= era_.end) era_ = bound_->era_at(at);
}

void Cursor::enter_month(const Month& month) {
  month_ = month;
  active_ = active_days(*bound_, month);
}

std::int64_t Cursor::origin_of(const TickSpan& span, Day day) const {
  if (bound_->mode != ClockMode::elapsed) return span.origin;
  return (to_wall(bound_->elapsed_origin(), era_.offset) - midnight_of(day)).count();
}

/// Some span must reach `time`.
const TickSpan* Cursor::first_to_reach(TimeOfDay time) const {
  if (spans_.front().reach >= time) return &spans_.front();
  return &*std::ranges::lower_bound(spans_, time, {}, &TickSpan::reach);
}

/// Moves `time` on to the first tick of `day` that is no earlier.
bool Cursor::find_time(Day day, TimeOfDay& time) {
  if (bound_->varies && day != planned_day_) {
    if (!planner_) planner_ = std::make_unique<DayPlanner>(*bound_);
    const TickSpans& planned = planner_->plan(day);
    spans_ = {planned.data(), planned.size()};
    planned_day_ = day;
  }
  if (spans_.empty() || time > spans_.back().reach) return false;
  const bool begins_on_tick = bound_->mode != ClockMode::elapsed;
  std::int64_t best = day_length;
  for (const TickSpan* span = first_to_reach(time); span <= &spans_.back() && span->first < best; ++span) {
    std::int64_t tick = span->first;
    if (time > tick || !begins_on_tick) {
      const std::int64_t origin = origin_of(*span, day);
      tick = origin + ticks_.next(std::max(time, span->first) - origin);
    }
    if (tick <= span->last) best = std::min(best, tick);
  }
  time = static_cast<TimeOfDay>(best);
  return best < day_length;
}

/// Bit n is the day n after `day`. None is set only if `month_` has no more active days.
DayMask Cursor::active_from(Day day) {
  if (bound_->day_test == DayTest::weekday) return bound_->fortnight >> weekday_of(day);
  if (!month_.holds(day)) enter_month(Month::of(day));
  return active_ >> (day - month_.first);
}

/// Moves on to the first nominal time that is no earlier. Where it gives up, nothing lies before `day`.
bool Cursor::scan(Day& day, TimeOfDay& time, Day last_day, int steps) {
  for (; day <= last_day && steps > 0; --steps, time = 0) {
    if (bound_->day_test != DayTest::none) {
      const DayMask rest = active_from(day);
      if (rest == 0) {
        enter_month(next_likely_month(*bound_, month_));
        day = month_.first;
        continue;
      }
      time &= -static_cast<TimeOfDay>(rest & 1);  // A later day begins at its midnight.
      day += std::countr_zero(rest);
      if (day > last_day) break;
    }
    if (find_time(day, time)) return true;
    ++day;
    if (ticks_.period > day_length && bound_->mode == ClockMode::elapsed) {
      const std::int64_t origin = origin_of({}, day);
      day += static_cast<Day>((origin + ticks_.next(-origin)) / day_length);
    }
  }
  return false;
}

WallTime Cursor::search_by_year(Day first_day, Day last_day) {
  Drift drift;
  if (bound_->mode == ClockMode::elapsed) drift = {ticks_.period, to_wall(bound_->elapsed_origin(), era_.offset)};
  if (bound_->series) drift = {ticks_.period, bound_->series->times.origin()};
  WallTime found = nowhere;
  search_years(*bound_, drift, first_day, last_day, [&](Day day, Day last) {
    TimeOfDay time = 0;
    if (scan(day, time, last, std::numeric_limits<int>::max())) found = midnight_of(day) + Duration{time};
    return found != nowhere;
  });
  return found;
}

[[gnu::noinline]] WallTime Cursor::search_far(Day first_day, Day last_day) {
  if (bound_->mode != ClockMode::elapsed) {
    const EmptyDays known = bound_->known_gap.get();
    const bool within = first_day >= known.first && first_day <= known.end;
    const WallTime found = search_by_year(within ? known.end : first_day, last_day);
    const EmptyDays gap{within ? known.first : first_day, found == nowhere ? last_day + 1 : day_of(found)};
    if (gap.end >= known.end) bound_->known_gap.set(gap);
    return found;
  }
  // Ticks that drift make every year a kind of its own. But they all lie on a finer pattern that repeats each week,
  // and whatever that misses they miss too.
  const std::int64_t weekly = std::gcd(ticks_.period, std::int64_t{7} * day_length);
  if (weekly != ticks_.period) {
    ticks_ = {.period = ticks_.plain() ? weekly : std::gcd<std::int64_t>(weekly, second_length)};
    const WallTime earliest = search_by_year(first_day, last_day);
    ticks_ = bound_->ticks;
    if (earliest == nowhere) return nowhere;
    first_day = day_of(earliest);
  }
  return search_by_year(first_day, last_day);
}

/// The first nominal time at or after `from`.
WallTime Cursor::search(WallTime from, Day last_day) {
  const auto since_1970 = static_cast<std::uint64_t>(std::max<std::int64_t>(from.time_since_epoch().count(), 0));
  auto day = static_cast<Day>(since_1970 / day_length);
  auto time = static_cast<TimeOfDay>(since_1970 % day_length);
  // Whether the day's times are over is hard to predict, so settle that with no branch.
  const int over = static_cast<int>(time > bound_->latest_time);
  day += over;
  time &= over - 1;
  if (scan(day, time, last_day, near_steps)) return midnight_of(day) + Duration{time};
  return day > last_day ? nowhere : search_far(day, last_day);
}

Instant Cursor::next_on_wall(Instant from) {
  const Day last_day = last_wall_day(last_);
  WallTime searched_from = nowhere;
  while (from <= last_) {
    enter_era(from);
    const WallTime floor = bound_->earliest_wall(era_, from);
    if (floor < searched_from || floor > found_) {
      searched_from = floor;
      found_ = search(floor, last_day);
    }
    if (found_ < to_wall(era_.end, era_.offset)) return std::max(to_instant(found_, era_.offset), era_.begin);

    // Unless the clocks are about to go back over times already searched, skip the eras in between.
    const bool may_go_back = era_.end - from < 2 * offset_limit;
    if (found_ == nowhere && !may_go_back) break;
    from = may_go_back ? era_.end : std::max(era_.end, to_instant(found_, offset_limit));
  }
  return never;
}

/// Within an era the ticks are a pattern on the wall clock like any other, but each offset has its own.
[[gnu::noinline]] Instant Cursor::next_elapsed(Instant from) {
  constexpr int near_eras = 3;
  std::map<Duration, WallTime> ahead;  // What each offset finds, once the search has gone far.
  for (int eras = 0;; ++eras) {
    from = bound_->elapsed_origin() + Duration{ticks_.next((from - bound_->elapsed_origin()).count())};
    if (from > last_) return never;
    enter_era(from);
    const WallTime end = to_wall(era_.end, era_.offset);
    found_ = to_wall(from, era_.offset);
    if (const auto known = ahead.find(era_.offset); known != ahead.end()) found_ = std::max(found_, known->second);
    if (found_ < end) found_ = search(found_, last_wall_day(eras < near_eras ? std::min(last_, era_.end) : last_));
    if (found_ < end) return to_instant(found_, era_.offset);
    if (eras >= near_eras) ahead[era_.offset] = found_;
    from = era_.end;
  }
}

/// For a `from` among the times that the gap before `era_` has shifted: the first of those, or of the era's own.
[[gnu::noinline]] Instant Cursor::next_after_gap(Instant from) {
  const Instant end = end_of_shifted_times(era_);
  Instant first = never;
  for (const Duration offset : {era_.previous_offset, era_.offset}) {
    const WallTime last = std::min(to_wall(end - Duration{1}, offset), bound_->series->last_wall);
    const WallTime found =
        search(std::max(to_wall(from, offset), bound_->series->first_wall), std::min(day_of(last), final_day));
    if (found <= last) first = std::min(first, to_instant(found, offset));
  }
  found_ = off_ticks;
  return first;
}

Instant Cursor::next_of_rrule(Instant from) {
  while (from <= std::min(last_, bound_->series->last)) {
    enter_era(from);
    if (from < end_of_shifted_times(era_)) {
      if (const Instant at = next_after_gap(from); at != never) return at;
      from = end_of_shifted_times(era_);
    } else {
      const Instant at = next_on_wall(from);
      if (at >= end_of_shifted_times(era_)) return at;
      from = era_.begin;
    }
  }
  return never;
}

[[gnu::noinline, gnu::flatten]] Instant Cursor::next_in_series(Instant from) {
  const BoundSeries& series = *bound_->series;
  const Instant added = series.next_added(from);
  for (from = std::max(from, series.first);;) {
    const Instant at = next_of_rrule(from);
    if (at > series.last || at >= added) break;
    const Exclusion* excluded = series.next_exclusion(at);
    if (excluded == nullptr || excluded->first > at) {
      regular_to_ = std::min(series.last, std::min(added, excluded != nullptr ? excluded->first : never) - Duration{1});
      return at;
    }
    from = excluded->last + Duration{1};
  }
  found_ = off_ticks;
  return added;
}

/// Compiled as one function, without the long searches: calls would be a fifth of its time.
[[gnu::flatten]] Instant Cursor::next_after(Instant after) {
  const Instant from = std::max(after + Duration{1}, bound_->first);
  if (from > last_) return never;
  const Instant at = bound_->mode == ClockMode::once      ? bound_->first
                     : bound_->mode == ClockMode::elapsed ? next_elapsed(from)
                     : bound_->series                     ? next_in_series(from)
                                                          : next_on_wall(from);
  if (at <= last_) return at;
  if (sees_all_) {
    last_ = from - Duration{1};
    bound_->known_end.set(last_);
  }
  return never;
}

bool Cursor::is_nominal(Instant at) {
  enter_era(at);
  const WallTime wall = to_wall(at, era_.offset);
  return search(wall, std::min(day_of(wall), final_day)) == wall;
}

/// Whether the last answer, `at`, is the very tick that the search found: no one-off, and none that a gap has moved.
bool Cursor::is_on_tick(Instant at) const {
  return bound_->mode != ClockMode::once && to_wall(at, era_.offset) == found_;
}

/// For an answer that ends `span` and all before it: the next span's first tick or, with one tick a day, the next days.
EvenTicks Cursor::even_lone_ticks(const TickSpan& span) const {
  if (&span != &spans_.back()) {
    const TimeOfDay gap = (&span)[1].first - span.reach;
    return gap > 0 ? EvenTicks{gap, gap} : EvenTicks{};
  }
  if (bound_->varies || spans_.size() > 1 || span.first != span.last) return {};
  const Day day = day_of(found_);
  const DayMask days = bound_->day_test == DayTest::none      ? ~DayMask{0}
                       : bound_->day_test == DayTest::weekday ? bound_->fortnight >> weekday_of(day)
                                                              : active_ >> (day - month_.first);
  const auto [step, length] = even_bits(days);
  return {step * day_length, std::min<std::int64_t>(length, final_day - day) * day_length};
}

Stride Cursor::stride_from(Instant at, Instant until) const {
  if (!is_on_tick(at)) return {at};
  const TimeOfDay time = time_of(found_);
  const TickSpan* span = first_to_reach(time);
  const TimeOfDay alone_to = span == &spans_.back() ? span->last : std::min(span->last, span[1].first - 1);
  EvenTicks even;
  if (alone_to > time) {
    even = ticks_.even_from(time - origin_of(*span, day_of(found_)));
    even.length = std::min<std::int64_t>(even.length, alone_to - time);
  } else if (bound_->series && span->reach == time) {
    even = even_lone_ticks(*span);
  }
  if (even.length == 0) return {at};
  const Instant end = std::min({at + Duration{even.length}, era_.end - Duration{1}, last_, until, regular_to_});
  return {at, Duration{even.step}, (end - at) / Duration{even.step}};
}

Instant Cursor::add_runs(Instant at, Instant until, TickRuns& runs) const {
  if (!is_on_tick(at)) {
    runs.push_back({at, at, at, {}});
    return at;
  }
  const Day day = day_of(found_);
  const Instant midnight = to_instant(midnight_of(day), era_.offset);
  const Instant end =
      std::min({midnight + Duration{day_length - 1}, era_.end - Duration{1}, until, last_, regular_to_});
  for (const TickSpan* span = first_to_reach(time_of(found_));
       span <= &spans_.back() && midnight + Duration{span->first} <= end; ++span) {
    const TickRun run{std::max(at, midnight + Duration{span->first}), std::min(end, midnight + Duration{span->last}),
                      midnight + Duration{origin_of(*span, day)}, ticks_};
    if (run.first <= run.last) runs.push_back(run);
  }
  return end;
}

/// The days that follow the last answer's, as far as their month and era go, each have the same number.
std::uint64_t Cursor::count_whole_days(Instant& after) const {
  const Day first = day_of(found_) + 1;
  if (to_wall(after + Duration{1}, era_.offset) != midnight_of(first)) return 0;
  const bool every_day = bound_->day_test == DayTest::none;
  const Month month = Month::of(first);
  const Day era_end = day_of(to_wall(std::min(era_.end, std::min(last_, regular_to_) + Duration{1}), era_.offset));
  const Day end = std::min({era_end, final_day + 1, every_day ? era_end : month.end()});
  if (end <= first) return 0;

  std::int64_t each_day = 0;
  for (const TickSpan& span : spans_) each_day += ticks_.count(span.first - span.origin, span.last - span.origin);
  const int days = every_day ? end - first : std::popcount(active_days(*bound_, month) & month.between(first, end - 1));
  after = to_instant(midnight_of(end), era_.offset) - Duration{1};
  return static_cast<std::uint64_t>(each_day * days);
}

std::uint64_t Cursor::count(Instant after, std::uint64_t enough) {
  const bool days_alike = !bound_->varies && (bound_->mode == ClockMode::fixed || bound_->mode == ClockMode::ticking);
  std::uint64_t total = 0;
  while (total < enough) {
    const Instant at = next_after(after);
    if (at == never) break;
    TickRuns runs;
    after = add_runs(at, last_, runs);
    for (const TickRun& run : runs) total += run.count();
    if (days_alike && after < last_) total += count_whole_days(after);
  }
  return total;
}

}  // namespace sched::evaluation
