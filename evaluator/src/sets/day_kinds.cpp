#include "sets/day_kinds.hpp"

#include <date/iso_week.h>

#include <algorithm>
#include <cstdlib>

#include "sched/evaluator/resolved_rule.hpp"

namespace sched::evaluation {
namespace {

/// Calls `add` with each item of `cron_days`.
void each_day_item(const ast::Cron& cron, const auto& add) {
  using std::chrono::month;
  using std::chrono::weekday;
  const std::uint64_t days = cron.day.values & bits(1, 31);
  const std::uint64_t weekdays = cron.weekday.values & bits(0, 6);
  const bool every_day = cron.either_day() && (days == bits(1, 31) || weekdays == bits(0, 6));
  if (!every_day && days != bits(1, 31)) {
    each_range(days, [&](int first, int last) { add(ast::MonthDays{first, last}); });
    each_range(cron.days_before_last, [&](int first, int last) {
      // Two days read better one by one.
      add(ast::MonthDays{-1 - (last == first + 1 ? first : last), -1 - first});
      if (last == first + 1) add(ast::MonthDays{-1 - last, -1 - last});
    });
    each_bit(cron.nearest_weekdays, [&](int n) { add(ast::NearestWeekday{cron.nearest_day(n)}); });
  }
  if (!every_day && weekdays != bits(0, 6)) {
    each_range(weekdays, [&](unsigned first, unsigned last) { add(ast::Weekdays{weekday{first}, weekday{last}}); });
    each_bit(cron.ranked_weekdays, [&](int n) { add(ast::RankedWeekday{n < 8 ? -1 : n / 8, weekday(n % 8)}); });
  }
  if (const std::uint64_t months = cron.month.values & bits(1, 12); months != bits(1, 12))
    each_range(months, [&](unsigned first, unsigned last) { add(ast::Months{month{first}, month{last}}); });
}

DayMask pick_ranks(DayMask days, std::uint64_t ranks) {
  return pick_lowest(days, static_cast<std::uint32_t>(ranks)) | pick_highest(days, ranks >> 32);
}

}  // namespace

void DayKinds::add(const ast::Cron& cron) {
  each_day_item(cron, [this](const auto& item) { add(item); });
  either_day_ = cron.either_day() && names_month_days();
}

void DayKinds::add(const ast::MonthDays& days) {
  names_month_days_ = true;
  const auto bit_of = [](int day, int length) { return day > 0 ? day - 1 : length + day; };
  // Decided on a long month, so that `#30 - #-1` is empty in February and not all of it.
  const bool wraps = bit_of(days.first, 31) > bit_of(days.last, 31);
  for (int length = 28; length <= 31; ++length) {
    const Month month{.length = length};
    const int first = bit_of(days.first, length);
    const int last = bit_of(days.last, length);
    days_[static_cast<std::size_t>(length - 28)] |=
        wraps ? month.between(first, length) | month.between(0, last) : month.between(first, last);
  }
}

void DayKinds::add_rank(Ranks& ranks, int rank) {
  names_month_days_ = true;
  if (rank != 0 && std::abs(rank) <= 31) ranks |= bit(rank > 0 ? rank - 1 : 31 - rank);
}

void DayKinds::add(const ast::NearestWeekday& nearest) { add_rank(nearest_, nearest.day); }
void DayKinds::add(const ast::BusinessDay& day) { add_rank(day.skips_holidays ? business_ : working_, day.rank); }

void DayKinds::add(const ast::Weekdays& weekdays) {
  names_workdays_ |= weekdays.business;
  if (!weekdays.business)
    weeks_ |= each_week * wrapping_bits(weekdays.first.c_encoding(), weekdays.last.c_encoding(), 7);
}

void DayKinds::add(const ast::RankedWeekday& ranked) {
  const Weeks weekday = Weeks{1} << ranked.weekday.c_encoding();
  const int rank = std::clamp(ranked.rank, -5, 5);
  if (rank > 0) {
    weeks_ |= weekday << 7 * (rank - 1);
  } else {
    weeks_from_end_ |= weekday << 7 * (5 + rank);
  }
}

void DayKinds::add(const ast::Months& months) {
  months_ |= static_cast<MonthMask>(wrapping_bits(unsigned{months.first} - 1, unsigned{months.last} - 1, 12));
}

void DayKinds::add(const ast::IsoWeeks& weeks) {
  const int last = weeks.last < weeks.first ? weeks.last + ast::last_iso_week : weeks.last;
  for (int week = weeks.first; week <= last; week += std::max(weeks.step, 1))
    iso_weeks_ |= std::uint64_t{2} << modulo(week - 1, ast::last_iso_week);
}

void DayKinds::add(const DayKinds& other) {
  weeks_ |= other.weeks_;
  weeks_from_end_ |= other.weeks_from_end_;
  for (std::size_t length = 0; length < days_.size(); ++length) days_[length] |= other.days_[length];
  months_ |= other.months_;
  names_month_days_ |= other.names_month_days_;
  names_workdays_ |= other.names_workdays_;
  nearest_ |= other.nearest_;
  business_ |= other.business_;
  working_ |= other.working_;
  iso_weeks_ |= other.iso_weeks_;
}

MonthMask DayKinds::possible_months(bool leap) const {
  if (!names_month_days_ || counts_days() || either_day_) return months();
  constexpr MonthMask thirty_days = 0b0101'0010'1000;
  constexpr MonthMask thirty_one_days = all_months - thirty_days - february;
  const bool in_february = (days_[0] | (leap ? days_[1] : 0)) != 0;
  return months() &
         ((in_february ? february : 0) | (days_[2] != 0 ? thirty_days : 0) | (days_[3] != 0 ? thirty_one_days : 0));
}

DayMask DayKinds::iso_week_days(const Month& month) const {
  DayMask days = 0;
  for (Day monday = monday_of(month.first); monday < month.end(); monday += 7) {
    const iso_week::year_weeknum_weekday date{iso_week::sys_days{iso_week::days{monday}}};
    if (has_bit(iso_weeks_, unsigned{date.weeknum()})) days |= month.between(monday, monday + 6);
  }
  return days;
}

DayMask DayKinds::counted_days(const Month& month, const DayContext& context) const {
  const DayMask weekdays = month.on(working_week);
  DayMask days = pick_ranks(weekdays, working_);
  if (business_ != 0) days |= pick_ranks(context.business_days(month), business_);
  if (const DayMask wanted = pick_ranks(month.all(), nearest_); wanted != 0) {
    const DayMask saturdays = wanted & month.on(1U << saturday);
    const DayMask sundays = wanted & month.on(1U << sunday);
    const DayMask last = 1U << (month.length - 1);
    // At the month's ends the nearest weekday is two days the other way.
    days |=
        (wanted & weekdays) | saturdays >> 1 | (saturdays & 1) << 2 | (sundays & ~last) << 1 | (sundays & last) >> 2;
  }
  return days;
}

}  // namespace sched::evaluation

sched::ResolvedSet sched::cron_days(const ast::Cron& cron) {
  std::vector<Term> terms;
  evaluation::each_day_item(cron, [&terms](const auto& item) { terms.push_back({item}); });
  return {std::move(terms), {}};
}
