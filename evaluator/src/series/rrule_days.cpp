#include "series/rrule_days.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "sched/evaluator/resolved_rule.hpp"
#include "series/rrule_times.hpp"
#include "sets/compiled_set.hpp"

namespace sched::evaluation {
namespace {

/// Seven weekdays to begin on, with a leap year during, before, after or nowhere near. Each comes once from 2001 on.
constexpr int kinds_of_year = 28;

/// Whether DayKinds takes BYDAY for more days than it names.
bool has_far_ranks(const ast::RRule& rule) {
  return rule.ranks_in_year() ||
         std::ranges::any_of(rule.days, [](const ast::RRuleDay& day) { return std::abs(day.rank) > 5; });
}

}  // namespace

std::size_t RRuleDays::place_of(const Month& month) {
  const int leap = is_leap(month.year) ? 1 : is_leap(month.year - 1) ? 2 : is_leap(month.year + 1) ? 3 : 0;
  const int place = (weekday_of(Month::at(month.year, 1).first) * 4 + leap) * 12 + month.number - 1;
  return static_cast<std::size_t>(place);
}

template <class Find>
std::vector<DayMask> RRuleDays::tabulate(const Find& find) {
  std::vector<DayMask> table(std::size_t{kinds_of_year} * 12);
  for (Month month = Month::at(2001, 1); month.year < 2001 + kinds_of_year; month = month.next())
    table[place_of(month)] = find(month);
  return table;
}

RRuleDays::RRuleDays(const ast::RRule& rule, Day start, int times)
    : kinds_(compile_set(plain_days(rule))->kinds),
      frequency_(rule.frequency),
      week_start_(static_cast<int>(rule.week_start.c_encoding())),
      times_(times) {
  if (frequency_ >= ast::Frequency::daily) counted_ = CountedUnits{step_of(rule), start, rule.week_start};
  if (frequency_ > ast::Frequency::daily) positions_ = rule.positions;
  if (!has_far_ranks(rule) && rule.weeks.empty() && rule.year_days.empty() && positions_.empty()) return;

  table_ = tabulate([&](const Month& month) { return find_candidates(rule, month); });
  if (!positions_.empty()) {
    candidates_ = std::move(table_);
    table_ = tabulate([this](const Month& month) { return find_picked(month); });
  }
  months_ = 0;
  for (std::size_t place = 0; place < table_.size(); ++place) {
    if (table_[place] != 0) months_ |= static_cast<MonthMask>(1U << place % 12);
  }
}

Day RRuleDays::week_of(Day day) const { return day - weekday_of(day - week_start_); }

DayMask RRuleDays::find_candidates(const ast::RRule& rule, const Month& month) const {
  DayMask days = kinds_.all_hold(month);
  if (days == 0) return 0;
  const auto narrow = [&days](const auto& values, const auto& days_of) {
    DayMask named = 0;
    for (const auto& value : values) named |= days_of(value);
    if (!values.empty()) days &= named;
  };
  const Day january = Month::at(month.year, 1).first;
  const Month year{.first = january, .length = is_leap(month.year) ? 366 : 365};
  narrow(rule.year_days, [&](int number) {
    const Day day = number > 0 ? year.first + number - 1 : year.end() + number;
    return month.between(day, day);
  });
  // Week 1 holds 4 January, so a week at either end of the year may have the number that its neighbour gives it.
  const auto first_week = [this](int number) { return week_of(Month::at(number, 1).first + 3); };
  narrow(rule.weeks, [&](int number) {
    DayMask named = 0;
    for (int near = month.year - 1; near <= month.year + 1; ++near) {
      const Day first = first_week(near);
      const Day end = first_week(near + 1);
      const Day week = number > 0 ? first + 7 * (number - 1) : end + 7 * number;
      if (week >= first && week < end) named |= month.between(week, week + 6);
    }
    return named;
  });
  const Month& scope = rule.ranks_in_year() ? year : month;
  narrow(rule.days, [&](const ast::RRuleDay& named) {
    if (named.rank == 0) return month.on(1U << named.weekday);
    const Day day = scope.ranked(named.rank, static_cast<int>(named.weekday));
    return month.between(day, day);
  });
  return days;
}

DayRange RRuleDays::period_of(Day day) const {
  if (frequency_ == ast::Frequency::weekly) return {week_of(day), week_of(day) + 6};
  const Month month = Month::of(day);
  if (frequency_ == ast::Frequency::monthly) return {month.first, month.end() - 1};
  return {Month::at(month.year, 1).first, Month::at(month.year + 1, 1).first - 1};
}

int RRuleDays::count_candidates(DayRange days) const {
  int count = 0;
  for (Month month = Month::of(days.first); month.first <= days.last; month = month.next())
    count += std::popcount(candidates_[place_of(month)] & month.between(days.first, days.last));
  return count;
}

DayMask RRuleDays::find_picked(const Month& month) const {
  const DayMask candidates = candidates_[place_of(month)];
  DayMask days = 0;
  for (Day day = month.first; candidates != 0 && day < month.end();) {
    const DayRange period = period_of(day);
    const int earlier = count_candidates({period.first, day - 1});
    std::uint32_t ranks = 0;
    for (const int place : picked_places(positions_, count_candidates(period) * times_)) {
      if (const int rank = place / times_ - earlier; rank >= 0 && rank < month.length) ranks |= 1U << rank;
    }
    days |= pick_lowest(candidates & month.between(day, period.last), ranks);
    day = period.last + 1;
  }
  return days;
}

std::vector<int> RRuleDays::picked_times(Day day) const {
  const DayRange period = period_of(day);
  const int earlier = count_candidates({period.first, day - 1});
  std::vector<int> places = picked_places(positions_, count_candidates(period) * times_);
  std::erase_if(places, [&](int place) { return place / times_ != earlier; });
  for (int& place : places) place %= times_;
  return places;
}

}  // namespace sched::evaluation
