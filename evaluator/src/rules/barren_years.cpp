#include "rules/barren_years.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "rules/days.hpp"

namespace sched::evaluation {
namespace {

/// The years, in order, in or beside which something happens that does not recur.
std::vector<int> landmarks_of(const Course& course) {
  const CompiledRule& rule = *course.rule;
  std::vector<int> years;
  for (const auto* sets : {&rule.allowed, &rule.forbidden}) {
    for (const SharedSet& set : *sets) set->add_landmarks(years);
  }
  if (rule.allows.relative || rule.forbids.relative) {
    const int year = Month::of(course.today).year;
    years.insert(years.end(), {year - 1, year, year + 1, year + 2});
  }
  std::ranges::sort(years);
  return years;
}

/// Days near the ends of a year depend on its neighbours too.
std::int64_t calendar_kind(const Month& january, bool with_easter) {
  std::int64_t kind = weekday_of(january.first);
  for (int year = january.year - 1; year <= january.year + 1; ++year) {
    kind = kind * 2 + (is_leap(year) ? 1 : 0);
    if (with_easter) kind = kind * 128 + (easter_in(year) - first_day_of(year));
  }
  return kind;
}

}  // namespace

bool search_years(const Course& course, Drift drift, Day first, Day last, const std::function<bool(Day, Day)>& search) {
  const bool with_easter = course.rule->allows.easter || course.rule->forbids.easter;
  const bool repeats_with_calendar = !with_easter && course.years.empty() && course.cadence.counts_all() &&
                                     (std::int64_t{7} * day_length) % drift.period == 0;
  const std::vector<int> landmarks = landmarks_of(course);
  const int last_odd_year = std::max(Month::of(first).year, landmarks.empty() ? 0 : landmarks.back() + 1);
  std::set<std::array<std::int64_t, 4>> barren;

  while (first <= last) {
    const Month january = Month::at(Month::of(first).year, 1);
    if (repeats_with_calendar && january.year > last_odd_year + cycle_years) break;
    Month month = Month::at(january.year, 12);
    const auto landmark = std::ranges::lower_bound(landmarks, january.year - 1);
    const bool ordinary = first == january.first && (landmark == landmarks.end() || *landmark > january.year + 1) &&
                          next_selected_year(course, january.year) == january.year;
    const std::array<std::int64_t, 4> kind{calendar_kind(january, with_easter), landmark - landmarks.begin(),
                                           course.cadence.phase(january),
                                           modulo((midnight_of(january.first) - drift.origin).count(), drift.period)};
    const bool known = ordinary && !barren.insert(kind).second;
    if (!known && search(first, std::min(last, month.end() - 1))) return true;
    skip_to_likely_month(course, month);
    first = first_day_of(month.year);
  }
  return false;
}

}  // namespace sched::evaluation
