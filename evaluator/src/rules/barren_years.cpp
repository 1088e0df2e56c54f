#include "rules/barren_years.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <vector>

#include "lists.hpp"
#include "rules/days.hpp"

namespace sched::evaluation {
namespace {

/// Seven weekdays to begin on, with a leap year before, during, after or nowhere near.
constexpr std::size_t kinds_without_easter = 28;

/// How many years to each side bear on a year's days.
int years_in_reach(const Conditions& conditions) { return 1 + conditions.reach / 300; }

/// The least k for which `k * step % modulus` lies from `low` to `high`, by Euclid's descent; `high` is less than
/// `modulus`.
std::optional<std::int64_t> first_multiple_within(std::int64_t step, std::int64_t modulus, std::int64_t low,
                                                  std::int64_t high) {
  step %= modulus;
  if (low == 0) return 0;
  if (step == 0) return std::nullopt;
  if (const std::int64_t direct = (low + step - 1) / step; direct * step <= high) return direct;
  const auto laps = first_multiple_within(modulus, step, step - high % step, step - low % step);
  return laps ? std::optional{(low + *laps * modulus + step - 1) / step} : std::nullopt;
}

/// Windows outside which the rule fires on no day; none if there is no such bound.
std::vector<TimeRange> outer_windows(const Conditions& conditions) {
  for (const SharedMasks& set : conditions.allowed) {
    if (!set->times.empty()) return set->times;
    const auto is_timed = [](const SharedMasks& group) { return !group->times.empty(); };
    if (set->has_own_days() || !std::ranges::all_of(set->groups, is_timed)) continue;
    std::vector<TimeRange> windows;
    for (const SharedMasks& group : set->groups) append(windows, group->times);
    return windows;
  }
  return {};
}

/// No tick falls in any of `windows` from `from` until the day returned. Ticks that drift slowly past a narrow
/// window can miss it for centuries.
Day first_meeting(const Drift& drift, std::span<const TimeRange> windows, Day from) {
  std::int64_t first = final_day + 1;
  const Day eve = from - 1;
  for (const auto& [opens, closes, cut] : windows) {
    const std::int64_t since_tick = modulo((midnight_of(eve) - drift.origin).count() + closes, drift.period);
    if (since_tick <= closes - opens) return from;
    const std::int64_t low = drift.period - since_tick;
    const auto days = first_multiple_within(day_length, drift.period, low, low + closes - opens);
    if (days) first = std::min(first, eve + *days);
  }
  return std::max(from, static_cast<Day>(first));
}

/// The years, in order, in or beside which something happens that does not recur.
std::vector<int> landmarks_of(const BoundRule& bound) {
  const Conditions& conditions = bound.conditions;
  std::vector<const Dates*> dates;
  for (const auto* sets : {&conditions.allowed, &conditions.forbidden}) {
    for (const SharedMasks& set : *sets) set->add_dates(dates);
  }
  if (conditions.workdays != nullptr) conditions.workdays->add_dates(dates);
  sort_distinct(dates);
  std::vector<int> years;
  for (const Dates* part : dates) part->add_landmarks(years);
  if (conditions.traits.has(trait::relative)) {
    const int year = Month::of(bound.today).year;
    years.insert(years.end(), {year - 1, year, year + 1, year + 2});
  }
  sort_distinct(years);
  for (int further = 1; further < years_in_reach(conditions); ++further) {
    for (const int year : std::vector{years}) years.insert(years.end(), {year - 1, year + 1});
    sort_distinct(years);
  }
  return years;
}

/// Equal for years in which the rule's recurring days fall alike. Days near a year's ends depend on its neighbours too.
std::int64_t calendar_kind(const BoundRule& bound, int year) {
  const Conditions& conditions = bound.conditions;
  const bool has_easter = conditions.traits.has(trait::easter);
  const bool strays = conditions.traits.has(trait::far_from_easter) || (has_easter && conditions.reach > 30);
  std::int64_t kind = weekday_of(first_day_of(year));
  for (int near = year - years_in_reach(conditions); near <= year + years_in_reach(conditions); ++near) {
    kind = kind * 2 + (is_leap(near) ? 1 : 0);
    if (near == year ? has_easter : strays) kind = kind * 128 + (easter_in(near) - first_day_of(near));
  }
  return kind;
}

}  // namespace

bool search_years(const BoundRule& bound, Drift drift, Day first, Day last,
                  const std::function<bool(Day, Day)>& search) {
  const bool drifts = (std::int64_t{7} * day_length) % drift.period != 0;
  const bool weekly = bound.day_test == DayTest::none || bound.day_test == DayTest::weekday;
  if (weekly && !drifts) return search(first, std::min(last, first + 6));
  const bool follows_calendar = !drifts && !bound.conditions.traits.has(trait::easter) && bound.counted.counts_all() &&
                                !bound.business_count && years_in_reach(bound.conditions) == 1;
  // A longer period has few ticks to try, and would overflow the descent.
  const bool leaps = drifts && bound.ticks.plain() && drift.period < std::int64_t{366} * day_length;
  const std::vector<TimeRange> windows = leaps ? outer_windows(bound.conditions) : std::vector<TimeRange>{};
  const std::vector<int> landmarks = landmarks_of(bound);
  std::set<std::array<std::int64_t, 3>> barren;

  for (auto landmark = landmarks.begin();;) {
    if (!windows.empty()) first = first_meeting(drift, windows, first);
    if (first > last) return false;
    const Month january = Month::at(Month::of(first).year, 1);
    for (; landmark != landmarks.end() && *landmark < january.year - 1; ++landmark) barren.clear();
    if (follows_calendar && landmark == landmarks.end() && barren.size() == kinds_without_easter) return false;

    const bool ordinary = first == january.first && (landmark == landmarks.end() || *landmark > january.year + 1) &&
                          next_selected_year(bound, january.year) == january.year;
    const int phase = bound.business_count ? bound.business_count->phase(bound, january) : bound.counted.phase(january);
    const std::array<std::int64_t, 3> kind{calendar_kind(bound, january.year), phase,
                                           modulo((midnight_of(january.first) - drift.origin).count(), drift.period)};
    const bool known = ordinary && !barren.insert(kind).second;
    const Month december = Month::at(january.year, 12);
    if (!known && search(first, std::min(last, december.end() - 1))) return true;
    first = first_day_of(next_likely_month(bound, december).year);
  }
}

}  // namespace sched::evaluation
