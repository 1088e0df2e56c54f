#include "sets/day_kinds.hpp"

#include <date/iso_week.h>

#include <algorithm>
#include <cstdlib>

namespace sched::evaluation {

void DayKinds::add(const ast::Cron& cron) {
  const auto days = static_cast<DayMask>(cron.day.values >> 1) & bits(0, 30);
  const std::uint64_t weekdays = cron.weekday.values & 0x7f;
  const bool every_day = days == bits(0, 30);
  const bool every_weekday = weekdays == 0x7f;
  either_day_ = cron.either_day();

  if (const auto months = static_cast<MonthMask>(cron.month.values >> 1 & all_months); months != all_months) {
    months_ = months;
  }
  if (either_day_ && (every_day || every_weekday)) return;
  if (!every_day) {
    names_month_days_ = true;
    days_ = {days & bits(0, 27), days & bits(0, 28), days & bits(0, 29), days};
    each_bit(cron.days_before_last, [this](int n) { add(ast::MonthDays{-1 - n, -1 - n}); });
    each_bit(cron.nearest_weekdays, [&](int n) { add(ast::NearestWeekday{cron.nearest_day(n)}); });
  }
  if (!every_weekday) {
    weeks_ = each_week * weekdays;
    each_bit(cron.ranked_weekdays, [this](int n) {
      add(ast::RankedWeekday{n < 8 ? -1 : n / 8, std::chrono::weekday{static_cast<unsigned>(n % 8)}});
    });
  }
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

DayKinds::Counted& DayKinds::counted() {
  names_month_days_ = true;
  return counted_ ? *counted_ : counted_.emplace();
}

void DayKinds::add(const ast::NearestWeekday& nearest) { counted().nearest.add(nearest.day); }

void DayKinds::add(const ast::BusinessDay& business) {
  (business.skips_holidays ? counted().business : counted().working).add(business.rank);
}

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
  months_ |= static_cast<MonthMask>(
      wrapping_bits(static_cast<unsigned>(months.first) - 1, static_cast<unsigned>(months.last) - 1, 12));
}

void DayKinds::add(const ast::IsoWeeks& weeks) {
  if (!counted_) counted_.emplace();
  const int last = weeks.last < weeks.first ? weeks.last + ast::last_iso_week : weeks.last;
  for (int week = weeks.first; week <= last; week += std::max(weeks.step, 1))
    counted_->iso_weeks |= std::uint64_t{2} << modulo(week - 1, ast::last_iso_week);
}

void DayKinds::add(const DayKinds& other) {
  weeks_ |= other.weeks_;
  weeks_from_end_ |= other.weeks_from_end_;
  for (std::size_t length = 0; length < days_.size(); ++length) days_[length] |= other.days_[length];
  months_ |= other.months_;
  names_month_days_ |= other.names_month_days_;
  names_workdays_ |= other.names_workdays_;
  if (!other.counted_) return;
  if (!counted_) counted_.emplace();
  counted_->iso_weeks |= other.counted_->iso_weeks;
  for (RankMasks Counted::* kind : {&Counted::nearest, &Counted::business, &Counted::working}) {
    ((*counted_).*kind).add((*other.counted_).*kind);
  }
}

MonthMask DayKinds::possible_months(bool leap) const {
  if (!names_month_days_ || counted_ || either_day_) return months();
  constexpr MonthMask thirty_days = 0b0101'0010'1000;
  constexpr MonthMask thirty_one_days = all_months - thirty_days - february;
  const bool in_february = (days_[0] | (leap ? days_[1] : 0)) != 0;
  return months() &
         ((in_february ? february : 0) | (days_[2] != 0 ? thirty_days : 0) | (days_[3] != 0 ? thirty_one_days : 0));
}

void DayKinds::RankMasks::add(int rank) {
  if (rank != 0 && std::abs(rank) <= 31) (rank > 0 ? from_start : from_end) |= 1U << (std::abs(rank) - 1);
}

void DayKinds::RankMasks::add(const RankMasks& other) {
  from_start |= other.from_start;
  from_end |= other.from_end;
}

DayMask DayKinds::RankMasks::pick(DayMask days) const {
  return pick_lowest(days, from_start) | pick_highest(days, from_end);
}

DayMask DayKinds::iso_week_days(const Month& month) const {
  DayMask days = 0;
  for (Day monday = monday_of(month.first); counted_->iso_weeks != 0 && monday < month.end(); monday += 7) {
    const iso_week::year_weeknum_weekday date{iso_week::sys_days{iso_week::days{monday}}};
    if (has_bit(counted_->iso_weeks, static_cast<int>(unsigned{date.weeknum()})))
      days |= month.between(monday, monday + 6);
  }
  return days;
}

DayMask DayKinds::counted_days(const Month& month, WorkingDays working) const {
  const DayMask weekdays = month.on(working_week);
  DayMask days = counted_->working.pick(weekdays) | counted_->business.pick(working.business);
  if (const DayMask wanted = counted_->nearest.pick(month.all()); wanted != 0) {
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
