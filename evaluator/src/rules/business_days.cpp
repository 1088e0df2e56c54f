#include "rules/business_days.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "rules/barren_years.hpp"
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

/// The first business day from `day` on that `accept` takes.
template <class Accept>
std::optional<Day> find_business_day(const BoundRule& bound, Day day, const Accept& accept) {
  for (Month month = Month::of(day); month.first <= final_day; month = month.next()) {
    for (DayMask days = context_of(bound).business_days(month) & month.between(day, final_day); days != 0;
         days &= days - 1) {
      if (const Day found = month.first + std::countr_zero(days); accept(found)) return found;
    }
  }
  return std::nullopt;
}

}  // namespace

BusinessCount::BusinessCount(const BoundRule& bound, Day origin, int step)
    : step_(std::max(step, 1)), year_(Month::of(origin).year), landmarks_(landmarks_of(bound)) {
  const Month month = Month::of(origin);
  origin_ = business_days_before(bound, year_, month.number) +
            std::popcount(context_of(bound).business_days(month) & month.between(month.first, origin - 1));
}

/// Years of one kind between the same two landmarks have the same number.
int BusinessCount::in_year(const BoundRule& bound, int year) const {
  const auto landmark = std::ranges::lower_bound(landmarks_, year - 1);
  if (landmark != landmarks_.end() && *landmark <= year + 1) return business_days_before(bound, year, 13);
  const auto [known, fresh] = by_kind_.try_emplace({calendar_kind(bound, year), landmark - landmarks_.begin()});
  if (fresh) known->second = business_days_before(bound, year, 13);
  return known->second;
}

/// From the beginning of the origin's year; negative before it.
int BusinessCount::before_year(const BoundRule& bound, int year) const {
  const std::lock_guard lock{mutex_};
  const bool later = year >= year_;
  std::vector<int>& totals = later ? ahead_ : behind_;
  const auto years = static_cast<std::size_t>(std::abs(year - year_));
  while (totals.size() <= years) {
    const auto known = static_cast<int>(totals.size());
    totals.push_back(totals.back() + (later ? in_year(bound, year_ + known - 1) : -in_year(bound, year_ - known)));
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

std::optional<Day> business_day_after(const BoundRule& bound, Day day, int count) {
  return find_business_day(bound, day + 1,
                           [&](Day found) { return --count <= 0 && !is_among(forbidden_days, bound, found); });
}

std::optional<Day> first_business_day(const BoundRule& bound, Day day) {
  return find_business_day(bound, day, [](Day /*found*/) { return true; });
}

}  // namespace sched::evaluation
