#include "sets/dates.hpp"

#include <algorithm>

namespace sched::evaluation {
namespace {

/// For a date that its year lacks, `day` is the first one after the place where it would be.
struct Placed {
  Day day = 0;
  bool exists = true;

  [[nodiscard]] Day as_last() const { return exists ? day : day - 1; }
};

Placed within(Day day, Day first, Day end) { return {std::clamp(day, first, end), day >= first && day < end}; }

int number_of(std::chrono::month month) { return static_cast<int>(static_cast<unsigned>(month)); }
int number_of(std::chrono::day day) { return static_cast<int>(static_cast<unsigned>(day)); }
int number_of(std::chrono::weekday weekday) { return static_cast<int>(weekday.c_encoding()); }

/// Places a date in `year`, unless it has a year of its own.
struct Placer {
  int year;
  Day today;

  [[nodiscard]] int year_or(std::optional<std::chrono::year> own) const { return own ? static_cast<int>(*own) : year; }

  Placed operator()(const ast::CalendarDate& date) const {
    const Month month = Month::at(year_or(date.year), number_of(date.month));
    return within(month.first + number_of(date.day) - 1, month.first, month.end());
  }
  Placed operator()(const ast::RankedDate& date) const {
    const Month month = Month::at(year_or(date.year), number_of(date.month));
    return within(month.ranked(date.rank, number_of(date.weekday)), month.first, month.end());
  }
  Placed operator()(const ast::YearDay& date) const {
    const Day first = first_day_of(year_or(date.year));
    const Day end = first_day_of(year_or(date.year) + 1);
    return within(date.day > 0 ? first + date.day - 1 : end + date.day, first, end);
  }
  Placed operator()(const ast::Easter& date) const { return {easter_in(year) + date.days_after}; }
  Placed operator()(const ast::RelativeDate& date) const { return {today + date.days_after}; }
  Placed operator()(const ast::NextWeekday& date) const {
    return {today + 1 + static_cast<Day>(modulo(number_of(date.weekday) - weekday_of(today + 1), 7)) + date.days_after};
  }
  Placed operator()(const ast::PeriodEdge& date) const {
    using Unit = ast::PeriodEdge::Unit;
    const int ahead = (date.next ? 1 : 0) + (date.end ? 1 : 0);
    const int months = date.unit == Unit::year ? 12 : date.unit == Unit::quarter ? 3 : 1;
    const Day begin = date.unit == Unit::week ? monday_of(today) + 7 * ahead
                                              : Month::nth((Month::of(today).index() / months + ahead) * months).first;
    return {date.end ? begin - 1 : begin};
  }
};

Placed place(const ast::Date& date, int year, Day today) { return std::visit(Placer{year, today}, date); }

/// The ends of a range that does not recur. An end with no year is the nearest one on its side of the other.
DayRange place_once(const ast::Date& first, const ast::Date& last, Day today) {
  const int near = Month::of(place(recurs(first) ? last : first, 0, today).day).year;
  Day begin = place(first, near, today).day;
  Day end = place(last, near, today).as_last();
  if (end < begin) {
    begin = place(first, near - 1, today).day;
    end = place(last, near + 1, today).as_last();
  }
  return {begin, end};
}

/// Whether `last` comes before `first` in every year. Where that depends on the year, some years have no such range.
bool wraps_year(const ast::Date& first, const ast::Date& last) {
  // An early and a late Easter, and a year that begins on each weekday.
  constexpr std::array years{2008, 2038, 2001, 2002, 2003, 2004, 2005, 2006, 2010};
  return std::ranges::all_of(years, [&](int year) { return place(last, year, 0).day < place(first, year, 0).day; });
}

bool is_weekend(Day day) { return weekday_of(day) == saturday || weekday_of(day) == sunday; }
Day observed_on(Day day) { return weekday_of(day) == saturday ? day - 1 : weekday_of(day) == sunday ? day + 1 : day; }

MonthMask months_between(Day first, Day last) {
  const Month begin = Month::of(first);
  const int count = std::min(Month::of(last).index() - begin.index(), 11);
  return shifted(static_cast<MonthMask>(bits(0, count)), begin.number - 1);
}

/// The months in which a recurring date can fall, give or take `margin` days.
MonthMask months_of(const ast::Date& date, int margin) {
  if (const auto* ranked = std::get_if<ast::RankedDate>(&date)) {
    const Month month = Month::at(2001, number_of(ranked->month));
    return months_between(month.first - margin, month.end() - 1 + margin);
  }
  if (const auto* easter = std::get_if<ast::Easter>(&date)) {
    const Day earliest = first_day_of(2001, 3) + 21 + easter->days_after;
    return months_between(earliest - margin - 1, earliest + 34 + margin + 1);
  }
  const Day day = place(date, 2001, 0).day;
  return months_between(day - margin - 1, day + margin + 1);
}

}  // namespace

Day easter_in(int year) {
  const int golden = year % 19;
  const int century = year / 100;
  const int epact = (century - century / 4 - (8 * century + 13) / 25 + 19 * golden + 15) % 30;
  const bool day_early = epact == 29 || (epact == 28 && golden > 10);
  const Day full_moon = first_day_of(year, 3) + 20 + epact - (day_early ? 1 : 0);
  return full_moon + 7 - weekday_of(full_moon);
}

bool is_far_from_easter(const ast::Date& date) {
  const auto* easter = std::get_if<ast::Easter>(&date);
  return easter != nullptr && (easter->days_after < -48 || easter->days_after > 150);
}

Day day_in(int year, const ast::Date& date) { return place(date, year, 0).day; }

std::optional<Day> next_day_named(const ast::Date& date, Day today) {
  if (!recurs(date)) {
    const Placed placed = place(date, 0, today);
    return placed.exists ? std::optional{placed.day} : std::nullopt;
  }
  const int this_year = Month::of(today).year;
  for (int year = this_year - 1; year <= std::min(this_year + cycle_years, limits::last_year); ++year) {
    if (const Placed placed = place(date, year, today); placed.exists && placed.day >= today) return placed.day;
  }
  return std::nullopt;
}

void Dates::add_fixed(Day first, Day last) {
  if (last < first) return;
  fixed_.push_back({first, last});
  extent_ |= {first, last, months_between(first, last), Extent::any_day};
}

void Dates::add(const ast::SingleDate& single) {
  const auto& [date, weekend] = single;
  MonthMask months = all_months;
  if (!recurs(date) && !is_relative(date)) {
    const auto [day, exists] = place(date, 0, 0);
    if (!exists) return;
    add_fixed(day, day);
    if (weekend == ast::WeekendRule::observed) add_fixed(observed_on(day), observed_on(day));
    if (weekend == ast::WeekendRule::substituted && is_weekend(day)) {
      fixed_substituted_.push_back(day);
      extent_ |= {day, Month::of(day).next().end() - 1, 0, Extent::any_day};
    }
    months = months_between(day, day);
  } else if (std::holds_alternative<ast::CalendarDate>(date) && weekend == ast::WeekendRule::none) {
    add(ast::DateRange{date, date});
  } else {
    if (recurs(date)) months = months_of(date, weekend == ast::WeekendRule::observed ? 1 : 0);
    moving_.push_back({.first = date, .weekend = weekend, .months = months, .strays = is_far_from_easter(date)});
    extent_ |= Extent::every_year(months);
  }
  if (weekend == ast::WeekendRule::substituted) substitute_months_ |= months | shifted(months, 1);
}

void Dates::add(const ast::DateRange& range) {
  const bool yearly = recurs(range.first) && recurs(range.last);
  const auto* first = std::get_if<ast::CalendarDate>(&range.first);
  const auto* last = std::get_if<ast::CalendarDate>(&range.last);
  if (yearly && first != nullptr && last != nullptr) {
    // As if every month had 32 days.
    const int begin = 32 * (number_of(first->month) - 1) + number_of(first->day) - 1;
    int end = 32 * (number_of(last->month) - 1) + number_of(last->day) - 1;
    if (end < begin) end += 32 * 12;
    for (int month = begin / 32; month <= end / 32; ++month) {
      const DayMask days = bits(std::max(begin - 32 * month, 0), std::min(end - 32 * month, 31));
      yearly_[static_cast<std::size_t>(month % 12)] |= days;
      extent_ |= Extent::every_year(static_cast<MonthMask>(1 << month % 12), days);
    }
  } else if (yearly || is_relative(range.first) || is_relative(range.last)) {
    moving_.push_back(
        {.first = range.first, .last = range.last, .wraps = yearly && wraps_year(range.first, range.last)});
    extent_ |= Extent::every_year(all_months);
  } else {
    const auto [begin, end] = place_once(range.first, range.last, 0);
    add_fixed(begin, end);
  }
}

void Dates::seal() {
  extent_.months |= substitute_months_;
  std::ranges::sort(fixed_substituted_);
  join_ranges(fixed_, &DayRange::first, &DayRange::last, 1);
}

void Dates::add_landmarks(std::vector<int>& years) const {
  for (const auto& [first, last] : fixed_) years.insert(years.end(), {Month::of(first).year, Month::of(last).year});
  for (const Day day : fixed_substituted_) years.push_back(Month::of(day).year);
  // The dated end of `tomorrow - 1-Mar-2031`.
  const auto add_if_dated = [&years](const ast::Date& date) {
    if (!recurs(date) && !is_relative(date)) years.push_back(Month::of(place(date, 0, 0).day).year);
  };
  for (const Moving& item : moving_) {
    add_if_dated(item.first);
    if (item.last) add_if_dated(*item.last);
  }
}

void Dates::find(const Moving& item, int year, const Month& month, Day today, Found& found) {
  if (item.last) {
    const auto [first, last] = recurs(item.first) && recurs(*item.last)
                                   ? DayRange{place(item.first, year, today).day,
                                              place(*item.last, year + (item.wraps ? 1 : 0), today).as_last()}
                                   : place_once(item.first, *item.last, today);
    found.days |= month.between(first, last);
    return;
  }
  const auto [day, exists] = place(item.first, year, today);
  if (!exists) return;
  found.days |= month.between(day, day);
  if (item.weekend == ast::WeekendRule::observed) found.days |= month.between(observed_on(day), observed_on(day));
  if (item.weekend == ast::WeekendRule::substituted && is_weekend(day)) found.substituted |= month.between(day, day);
}

void Dates::find(const Month& month, Day today, Found& found) const {
  if (!month.is_in(extent_.months)) return;
  found.may_substitute |= month.is_in(substitute_months_);
  found.days |= yearly_[static_cast<std::size_t>(month.number - 1)] & month.all();
  for (auto range = std::ranges::lower_bound(fixed_, month.first, {}, &DayRange::last);
       range != fixed_.end() && range->first < month.end(); ++range) {
    found.days |= month.between(range->first, range->last);
  }
  for (auto day = std::ranges::lower_bound(fixed_substituted_, month.first);
       day != fixed_substituted_.end() && *day < month.end(); ++day) {
    found.substituted |= month.between(*day, *day);
  }
  for (const Moving& item : moving_) {
    if (!month.is_in(item.months)) continue;
    const bool observed = item.weekend == ast::WeekendRule::observed;
    if (item.strays || (observed && month.number == 1)) find(item, month.year - 1, month, today, found);
    find(item, month.year, month, today, found);
    if (item.strays || (observed && month.number == 12)) find(item, month.year + 1, month, today, found);
  }
}

DayMask Dates::days(const ByDate<Dates>& parts, const Month& month, Day today) {
  const auto find_in = [&](const Month& one) {
    Found found;
    parts.each_near(Extent::of(one), [&](const Dates& part) { part.find(one, today, found); });
    return found;
  };
  const Found now = find_in(month);
  if (!now.may_substitute) return now.days;

  // Last month's dates can claim days of this one, so take both as one run of bits.
  const Month earlier = month.next(-1);
  const Found before = find_in(earlier);
  std::uint64_t taken = std::uint64_t{now.days} << earlier.length | before.days;
  each_bit(std::uint64_t{now.substituted} << earlier.length | before.substituted, [&](int bit) {
    while (bit < 63 && (has_bit(taken, bit) || is_weekend(earlier.first + bit))) ++bit;
    taken |= std::uint64_t{1} << bit;
  });
  return static_cast<DayMask>(taken >> earlier.length) & month.all();
}

}  // namespace sched::evaluation
