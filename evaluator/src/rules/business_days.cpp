#include "rules/business_days.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "rules/days.hpp"

namespace sched::evaluation {
namespace {

/// Those of a year, before its month `end`.
int business_days_before(const BoundRule& bound, int year, int end) {
  int total = 0;
  for (int month = 1; month < end; ++month)
    total += std::popcount(context_of(bound).business_days(Month::at(year, month)));
  return total;
}

}  // namespace

BusinessCount::BusinessCount(const BoundRule& bound, Day origin, int step)
    : step_(std::max(step, 1)), year_(Month::of(origin).year) {
  const Month month = Month::of(origin);
  origin_ = business_days_before(bound, year_, month.number) +
            std::popcount(context_of(bound).business_days(month) & month.between(month.first, origin - 1));
}

/// From the beginning of the origin's year; negative before it.
int BusinessCount::before_year(const BoundRule& bound, int year) const {
  const std::lock_guard lock{mutex_};
  const bool later = year >= year_;
  std::vector<int>& totals = later ? ahead_ : behind_;
  const auto years = static_cast<std::size_t>(std::abs(year - year_));
  while (totals.size() <= years) {
    const auto known = static_cast<int>(totals.size());
    const int days = business_days_before(bound, later ? year_ + known - 1 : year_ - known, 13);
    totals.push_back(totals.back() + (later ? days : -days));
  }
  return totals[years];
}

int BusinessCount::phase(const BoundRule& bound, const Month& month) const {
  if (step_ == 1) return 0;
  const int passed = before_year(bound, month.year) + business_days_before(bound, month.year, month.number);
  return static_cast<int>(modulo(passed - origin_, step_));
}

DayMask BusinessCount::days(const BoundRule& bound, const Month& month) const {
  std::uint32_t ranks = 0;
  for (int rank = (step_ - phase(bound, month)) % step_; rank < month.length; rank += step_) ranks |= 1U << rank;
  return pick_lowest(context_of(bound).business_days(month), ranks);
}

}  // namespace sched::evaluation
