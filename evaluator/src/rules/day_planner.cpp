#include "rules/day_planner.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "lists.hpp"
#include "rules/days.hpp"

namespace sched::evaluation {
namespace {

constexpr Window all_day{0, day_length - 1};

std::optional<Day> days_later(std::optional<Day> day, int days) { return day ? std::optional{*day + days} : day; }

bool begins_too_soon(const Stretch& one, const Stretch& next) { return next.first <= one.last; }

/// Sorts windows and joins those that overlap.
void join_windows(std::vector<Window>& windows) {
  std::sort(windows.begin(), windows.end());
  windows.resize(join_neighbours(windows, [](Window& kept, const Window& window) {
    const bool overlaps = window.opens <= kept.closes;
    if (overlaps) kept.closes = std::max(kept.closes, window.closes);
    return overlaps;
  }));
}

void shift_windows(std::vector<Window>& windows, TimeOfDay by) {
  for (Window& window : windows) window = {window.opens + by, window.closes + by};
}

/// Appends, for each window of either list, the longest stretch from its opening that it shares with one of the other.
/// Any other overlap opens with one of these and lies within it.
void add_meetings(std::vector<Window>& one, std::vector<Window>& other, std::vector<Window>& meetings) {
  sort_distinct(one);
  sort_distinct(other);
  for (const auto& [openers, hosts] : {std::pair{&one, &other}, std::pair{&other, &one}}) {
    TimeOfDay reach = std::numeric_limits<TimeOfDay>::min();
    auto host = hosts->begin();
    for (const auto& [opens, closes] : *openers) {
      for (; host != hosts->end() && host->opens <= opens; ++host) reach = std::max(reach, host->closes);
      if (reach >= opens) meetings.push_back({opens, std::min(closes, reach)});
    }
  }
}

}  // namespace

const Month& DayPlanner::month_of(Day day) {
  if (!month_.holds(day)) {
    month_ = Month::of(day);
    chosen_.reset();
  }
  return month_;
}

bool DayPlanner::is_chosen(Day day) {
  const Month& month = month_of(day);
  if (!chosen_) chosen_ = chosen_days(course_, month);
  return has_bit(*chosen_, day - month.first);
}

void DayPlanner::add_windows(const CompiledSet& set, std::optional<Day> day, std::vector<Window>& windows) {
  if (day) {
    set.add_allowed_windows(month_of(*day), *day, context_of(course_), all_day, windows);
  } else {
    append(windows, set.times);
  }
}

/// A window that runs past midnight also meets those that the other clauses open on the next day.
[[gnu::noinline]] void DayPlanner::intersect_clauses(std::optional<Day> day) {
  // What the clauses so far share, by whether it owes something to a window of `day` itself.
  std::vector<Window> own;
  std::vector<Window> other{{-7 * day_length, 2 * day_length}};
  for (const SharedSet& set : course_.conditions().allowed) {
    if (!set->traits.times) continue;
    std::vector<Window> today;
    std::vector<Window> tomorrow;
    add_windows(*set, day, today);
    if (course_.conditions().allows.overnight) add_windows(*set, days_later(day, 1), tomorrow);
    shift_windows(tomorrow, day_length);

    std::vector<Window> next_own;
    std::vector<Window> next_other;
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

std::span<const Window> DayPlanner::allowed_windows(std::optional<Day> day) {
  const Conditions& conditions = course_.conditions();
  if (conditions.timed_clauses == 0) return {&all_day, 1};
  if (conditions.timed_clauses > 1) {
    intersect_clauses(day);
    return windows_;
  }
  const CompiledSet& timed =
      **std::ranges::find_if(conditions.allowed, [](const SharedSet& set) { return set->traits.times; });
  if (!day) return timed.times;
  windows_.clear();
  add_windows(timed, day, windows_);
  return windows_;
}

/// Keeps what lies within the day.
void DayPlanner::add_stretch(TimeOfDay first, TimeOfDay last, TimeOfDay origin) {
  std::int64_t tick = std::max(first, 0);
  last = std::min(last, day_length - 1);
  if (course_.timing != Timing::elapsed && tick <= last && (tick != origin || !course_.ticks.plain())) {
    tick = origin + course_.ticks.next(tick - origin);
  }
  if (tick > last) return;
  if (course_.timing != Timing::elapsed && course_.ticks.plain() && tick < last) {
    last -= static_cast<TimeOfDay>((last - tick) % course_.ticks.period);
  }
  stretches_.push_back({static_cast<TimeOfDay>(tick), last, origin});
}

/// A stretch for each run of hours, or one for all where the ticks themselves skip the hours between.
void DayPlanner::add_hours(const ast::Cron& cron) {
  const bool all_on_ticks = course_.ticks.period > hour_length;
  for (std::uint32_t hours = hours_of(cron); hours != 0;) {
    const int first = std::countr_zero(hours);
    const int end = all_on_ticks ? static_cast<int>(std::bit_width(hours)) : first + std::countr_one(hours >> first);
    add_stretch(first * hour_length, end * hour_length - 1, course_.usual_time);
    hours &= ~bits(0, end - 1);
  }
}

/// `shift` is 0 for the part of `day`'s times before its end, and minus a day for the part after.
void DayPlanner::add_times_of(std::optional<Day> day, TimeOfDay shift) {
  if (day && !is_chosen(*day)) return;
  const ast::Rule& syntax = *course_.rule->syntax;
  if (const auto* cron = std::get_if<ast::Cron>(&syntax.head)) return add_hours(*cron);

  const auto add_time = [&](TimeOfDay time) {
    time = course_.spills ? time + shift : time % day_length;
    add_stretch(time, time, time);
  };
  for (const Window& window : allowed_windows(day)) {
    switch (course_.placement) {
      case Placement::on_ticks:
        add_stretch(window.opens + shift, window.closes + shift, course_.usual_time);
        break;
      case Placement::from_openings: {
        // `at minute 15` counts from the hour in which the window opens.
        const TimeOfDay unit = syntax.offsets ? unit_around(*syntax.offsets) : 1;
        const auto origin = static_cast<TimeOfDay>(window.opens - modulo(window.opens, unit));
        add_stretch(window.opens + shift, window.closes + shift, origin + shift);
        break;
      }
      case Placement::at_times:
        for (const ast::Clause<Duration>& at : syntax.at) {
          const auto time = static_cast<TimeOfDay>(at.value.count());
          for (const TimeOfDay placed : {time, time + day_length}) {
            if (placed >= window.opens && placed <= window.closes) add_time(placed);
          }
        }
        break;
      case Placement::at_openings:
        if (window.opens >= 0) add_time(window == all_day ? course_.usual_time : window.opens);
        break;
    }
  }
}

/// A day that `else` moves keeps its own times.
void DayPlanner::add_days_landing_on(std::optional<Day> day, TimeOfDay shift) {
  if (!day || course_.move == 0) return add_times_of(day, shift);
  if (is_forbidden(course_, *day)) return;
  add_times_of(day, shift);
  for (int distance = 1; distance <= longest_move && is_forbidden(course_, *day - distance * course_.move);
       ++distance) {
    add_times_of(*day - distance * course_.move, shift);
  }
}

/// Into `windows_`, in order and apart.
void DayPlanner::gather_forbidden(std::optional<Day> day) {
  const Conditions& conditions = course_.conditions();
  windows_.clear();
  for (int earlier = conditions.forbids.overnight ? 1 : 0; earlier >= 0; --earlier) {
    for (const SharedSet& set : conditions.forbidden) {
      append(windows_, set->times);
      if (day) set->add_forbidden_windows(month_of(*day - earlier), *day - earlier, context_of(course_), windows_);
    }
    if (earlier == 1) shift_windows(windows_, -day_length);
  }
  join_windows(windows_);
}

bool DayPlanner::forbids(WallTime wall) {
  gather_forbidden(day_of(wall));
  return covers(windows_, time_of(wall)) || is_forbidden(course_, day_of(wall));
}

[[gnu::noinline]] void DayPlanner::remove_forbidden(std::optional<Day> day) {
  gather_forbidden(day);
  for (Stretch rest : std::exchange(stretches_, {})) {
    for (auto window = std::ranges::lower_bound(windows_, rest.first, {}, &Window::closes);
         window != windows_.end() && window->opens <= rest.last; ++window) {
      add_stretch(rest.first, window->opens - 1, rest.origin);
      rest.first = window->closes + 1;
    }
    add_stretch(rest.first, rest.last, rest.origin);
  }
  put_in_order();
}

/// Stretches share ticks only if they are in phase, so those are joined.
[[gnu::noinline]] void DayPlanner::sort_and_join() {
  const auto phase = [this](const Stretch& stretch) { return modulo(stretch.origin, course_.ticks.period); };
  std::ranges::sort(stretches_, {}, [&](const Stretch& stretch) { return std::pair{phase(stretch), stretch.first}; });
  stretches_.truncate(join_neighbours(stretches_, [&](Stretch& kept, const Stretch& stretch) {
    const bool joins = begins_too_soon(kept, stretch) && phase(kept) == phase(stretch);
    if (joins) kept.last = std::max(kept.last, stretch.last);
    return joins;
  }));
  std::ranges::sort(stretches_, {}, &Stretch::first);
}

void DayPlanner::put_in_order() {
  if (std::ranges::adjacent_find(stretches_, begins_too_soon) != stretches_.end()) sort_and_join();
  TimeOfDay reach = 0;
  for (Stretch& stretch : stretches_) stretch.reach = reach = std::max(reach, stretch.last);
}

Stretches& DayPlanner::offered(std::optional<Day> day) {
  stretches_.truncate(0);
  if (course_.spills) add_days_landing_on(days_later(day, -1), -day_length);
  add_days_landing_on(day, 0);
  put_in_order();
  return stretches_;
}

Stretches& DayPlanner::plan(std::optional<Day> day) {
  if (!offered(day).empty() && course_.conditions().forbids.times) remove_forbidden(day);
  return stretches_;
}

/// Inlined, it sheds all that concerns a particular day. The parts that sort stay out of line, or it would be huge.
[[gnu::flatten]] Stretches DayPlanner::usual_plan(const Course& course) {
  DayPlanner planner{course};
  return std::move(planner.plan(std::nullopt));
}

}  // namespace sched::evaluation
