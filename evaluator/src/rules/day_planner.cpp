#include "rules/day_planner.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

#include "lists.hpp"
#include "rules/days.hpp"

namespace sched::evaluation {
namespace {

std::optional<Day> days_later(std::optional<Day> day, int days) { return day ? std::optional{*day + days} : day; }

bool begins_too_soon(const TickSpan& one, const TickSpan& next) { return next.first <= one.last; }

void shift_windows(std::vector<TimeRange>& windows, TimeOfDay by) {
  for (TimeRange& window : windows) window = {window.opens + by, window.closes + by, window.cut};
}

/// Appends, for each window of either list, the longest span from its opening that it shares with one of the other.
/// Any other overlap opens with one of these and lies within it.
void add_meetings(std::vector<TimeRange>& one, std::vector<TimeRange>& other, std::vector<TimeRange>& meetings) {
  sort_distinct(one);
  sort_distinct(other);
  for (const auto& [openers, hosts] : {std::pair{&one, &other}, std::pair{&other, &one}}) {
    TimeOfDay reach = std::numeric_limits<TimeOfDay>::min();
    auto host = hosts->begin();
    for (const auto& [opens, closes, cut] : *openers) {
      for (; host != hosts->end() && host->opens <= opens; ++host) reach = std::max(reach, host->closes);
      if (reach >= opens) meetings.push_back({opens, std::min(closes, reach), cut});
    }
  }
}

}  // namespace

void DayPlanner::add_windows(const CompiledSet& set, std::optional<Day> day, std::vector<TimeRange>& windows) {
  if (day) {
    set.add_allowed_windows(Month::of(*day), *day, context_of(bound_, set), all_day, windows);
  } else {
    append(windows, set.times);
  }
}

/// A window that runs past midnight also meets those that the other clauses open on the next day.
void DayPlanner::intersect_clauses(std::optional<Day> day) {
  // What the clauses so far share, by whether it owes something to a window of `day` itself.
  std::vector<TimeRange> own;
  std::vector<TimeRange> other{{-7 * day_length, 2 * day_length}};
  for (const SharedMasks& set : bound_.conditions.allowed) {
    if (!set->traits.has(trait::times)) continue;
    std::vector<TimeRange> today;
    std::vector<TimeRange> tomorrow;
    add_windows(*set, day, today);
    if (bound_.conditions.allows.has(trait::overnight)) add_windows(*set, days_later(day, 1), tomorrow);
    shift_windows(tomorrow, day_length);

    std::vector<TimeRange> next_own;
    std::vector<TimeRange> next_other;
    add_meetings(own, today, next_own);
    add_meetings(own, tomorrow, next_own);
    add_meetings(other, today, next_own);
    add_meetings(other, tomorrow, next_other);
    own = std::move(next_own);
    other = std::move(next_other);
  }
  sort_distinct(own);
  windows_ = std::move(own);
}

std::span<const TimeRange> DayPlanner::allowed_windows(std::optional<Day> day) {
  const Conditions& conditions = bound_.conditions;
  if (conditions.timed_clauses == 0) return {&all_day, 1};
  if (conditions.timed_clauses > 1) {
    intersect_clauses(day);
    return windows_;
  }
  const CompiledSet& timed =
      **std::ranges::find_if(conditions.allowed, [](const SharedMasks& set) { return set->traits.has(trait::times); });
  if (!day) return timed.times;
  windows_.clear();
  add_windows(timed, day, windows_);
  return windows_;
}

/// Keeps what lies within the day.
void DayPlanner::add_span(TimeOfDay first, TimeOfDay last, TimeOfDay origin) {
  std::int64_t tick = std::max(first, 0);
  last = std::min(last, day_length - 1);
  if (bound_.mode != ClockMode::elapsed && tick <= last && (tick != origin || !bound_.ticks.plain())) {
    tick = origin + bound_.ticks.next(tick - origin);
  }
  if (tick > last) return;
  if (bound_.mode != ClockMode::elapsed && bound_.ticks.plain() && tick < last) {
    last -= static_cast<TimeOfDay>((last - tick) % bound_.ticks.period);
  }
  spans_.push_back({static_cast<TimeOfDay>(tick), last, origin});
}

/// A span for each run of hours or, if its seconds have fractions, for each run of those.
void DayPlanner::add_cron(const ast::Cron& cron, const ast::Progressions* milliseconds) {
  const std::uint64_t hours = cron.hour.values & bits(0, 23);
  if (milliseconds == nullptr) {
    return each_range(hours, [&](int first, int last) {
      add_span(first * hour_length, (last + 1) * hour_length - 1, bound_.usual_time);
    });
  }
  each_bit(hours, [&](int hour) {
    each_bit(cron.minute.values, [&](int minute) {
      const TimeOfDay begin = hour * hour_length + minute * minute_length;
      for (const auto [first, last] : milliseconds->runs) add_span(begin + first, begin + last, begin + first);
    });
  });
}

/// `shift` is 0 for the part of `day`'s times before its end, and minus a day for the part after.
void DayPlanner::add_times_of(std::optional<Day> day, TimeOfDay shift) {
  const bool may_be_neighbour = bound_.spills || bound_.move != 0;  // Otherwise it is active, and so chosen.
  if (day && may_be_neighbour && !is_among(chosen_days, bound_, *day)) return;
  const ResolvedRule& rule = bound_.resolved;
  if (const auto* cron = rule.cron()) return add_cron(*cron, rule.milliseconds());
  if (bound_.series) {
    return bound_.series->each_span(
        day.value_or(0), [this](TimeOfDay first, TimeOfDay last, TimeOfDay origin) { add_span(first, last, origin); });
  }

  const auto add_time = [&](TimeOfDay time) {
    time = bound_.spills ? time + shift : time % day_length;
    add_span(time, time, time);
  };
  for (const TimeRange& window : allowed_windows(day)) {
    switch (bound_.placement) {
      case Placement::on_ticks:
        add_span(window.opens + shift, window.closes + shift, bound_.usual_time);
        break;
      case Placement::from_openings: {
        // `at minute 15` counts from the hour in which the window opens.
        const TimeOfDay unit = rule.offsets ? static_cast<TimeOfDay>(rule.offsets->cycle().count()) : 1;
        const TimeOfDay opened = window.opens - window.cut;
        const auto origin = static_cast<TimeOfDay>(opened - modulo(opened, unit));
        add_span(window.opens + shift, window.closes + shift, origin + shift);
        break;
      }
      case Placement::at_times:
        for (const ast::Clause<Duration>& at : rule.at) {
          const auto time = static_cast<TimeOfDay>(at.value.count());
          for (const TimeOfDay placed : {time, time + day_length}) {
            if (placed >= window.opens && placed <= window.closes) add_time(placed);
          }
        }
        break;
      case Placement::at_openings:
        if (window.opens >= 0 && window.cut == 0) add_time(window == all_day ? bound_.usual_time : window.opens);
        break;
    }
  }
}

/// A day that `else` moves keeps its own times.
void DayPlanner::add_days_landing_on(std::optional<Day> day, TimeOfDay shift) {
  if (!day || bound_.move == 0) return add_times_of(day, shift);
  if (is_among(closed_days, bound_, *day)) return;
  add_times_of(day, shift);
  const bool within_month = bound_.resolved.otherwise->within_month;
  for (const int side : {-1, 1}) {
    if (side == bound_.move && !within_month) continue;
    for (Day other = *day + side; std::abs(other - *day) <= longest_move && is_among(closed_days, bound_, other);
         other += side) {
      if (!within_month || landing_day(bound_, other) == day) add_times_of(other, shift);
    }
  }
}

/// Into `windows_`, in order and apart.
void DayPlanner::gather_forbidden(std::optional<Day> day) {
  const Conditions& conditions = bound_.conditions;
  windows_.clear();
  for (int earlier = conditions.forbids.has(trait::overnight) ? 1 : 0; earlier >= 0; --earlier) {
    for (const SharedMasks& set : conditions.forbidden) {
      append(windows_, set->times);
      if (day) set->add_forbidden_windows(Month::of(*day - earlier), *day - earlier, context_of(bound_), windows_);
    }
    if (earlier == 1) shift_windows(windows_, -day_length);
  }
  join_ranges(windows_, &TimeRange::opens, &TimeRange::closes);
}

bool DayPlanner::forbids(WallTime wall) {
  gather_forbidden(day_of(wall));
  return covers(windows_, time_of(wall)) || is_among(forbidden_days, bound_, day_of(wall));
}

void DayPlanner::remove_forbidden(std::optional<Day> day) {
  gather_forbidden(day);
  const std::vector<TickSpan> whole(spans_.begin(), spans_.end());
  spans_.clear();
  for (TickSpan rest : whole) {
    for (auto window = std::ranges::lower_bound(windows_, rest.first, {}, &TimeRange::closes);
         window != windows_.end() && window->opens <= rest.last; ++window) {
      add_span(rest.first, window->opens - 1, rest.origin);
      rest.first = window->closes + 1;
    }
    add_span(rest.first, rest.last, rest.origin);
  }
  put_in_order();
}

/// TickSpans share ticks only if they are in phase, so those are joined.
void DayPlanner::sort_and_join() {
  const auto phase = [this](const TickSpan& span) { return modulo(span.origin, bound_.ticks.period); };
  std::ranges::sort(spans_, {}, [&](const TickSpan& span) { return std::pair{phase(span), span.first}; });
  join_neighbours(spans_, [&](TickSpan& kept, const TickSpan& span) {
    const bool joins = begins_too_soon(kept, span) && phase(kept) == phase(span);
    if (joins) kept.last = std::max(kept.last, span.last);
    return joins;
  });
  std::ranges::sort(spans_, {}, &TickSpan::first);
}

void DayPlanner::put_in_order() {
  if (std::ranges::adjacent_find(spans_, begins_too_soon) != spans_.end()) sort_and_join();
  TimeOfDay reach = 0;
  for (TickSpan& span : spans_) span.reach = reach = std::max(reach, span.last);
}

const TickSpans& DayPlanner::offered(std::optional<Day> day) {
  spans_.clear();
  if (bound_.spills) add_days_landing_on(days_later(day, -1), -day_length);
  add_days_landing_on(day, 0);
  put_in_order();
  return spans_;
}

const TickSpans& DayPlanner::plan(std::optional<Day> day) {
  if (!offered(day).empty() && bound_.conditions.forbids.has(trait::times)) remove_forbidden(day);
  return spans_;
}

}  // namespace sched::evaluation
