#include "set_model.hpp"

#include <cstdlib>
#include <iterator>

namespace sched::test::modelling {
namespace {

bool weekend(Date date) { return chrono::weekday{date}.iso_encoding() > 5; }
bool within(unsigned value, unsigned first, unsigned last) {
  return first <= last ? value >= first && value <= last : value >= first || value <= last;
}
/// A week belongs to the year of its Thursday.
unsigned week_number(Date date) {
  const Date thursday = date + days{4 - static_cast<int>(chrono::weekday{date}.iso_encoding())};
  return static_cast<unsigned>((thursday - Date{Civil{thursday}.year() / 1 / 1}).count() / 7 + 1);
}

const ast::Difference* difference_in(const ast::Set& set) {
  return set.items.size() == 1 ? std::get_if<ast::Difference>(&set.items[0].value) : nullptr;
}

Date easter(int year) {
  const int a = year % 19, b = year / 100, c = year % 100;
  const int h = (19 * a + b - b / 4 - (b - (b + 8) / 25 + 1) / 3 + 15) % 30;
  const int l = (32 + 2 * (b % 4) + 2 * (c / 4) - h - c % 4) % 7;
  return Date{chrono::year{year} / 3 / 22} + days{h + l - 7 * ((a + 11 * h + 22 * l) / 451)};
}

bool is_date(const ast::Date& named, Date date) {
  const Civil civil{date};
  if (const auto* plain = std::get_if<ast::CalendarDate>(&named)) {
    return plain->month == civil.month() && plain->day == civil.day() && (!plain->year || plain->year == civil.year());
  }
  if (const auto* ranked = std::get_if<ast::RankedDate>(&named)) {
    return ranked->month == civil.month() && ranked->weekday == chrono::weekday{date} && ranks(date, ranked->rank);
  }
  const Date sunday = date - days{std::get<ast::Easter>(named).days_after};
  return sunday == easter(static_cast<int>(Civil{sunday}.year()));
}

/// The set's dates, before any is substituted.
bool is_listed(const ast::Set& set, Date date) {
  return std::ranges::any_of(set.items, [date](const ast::Item& item) {
    if (const auto* range = std::get_if<ast::DateRange>(&item.value)) {
      const auto place = [](const auto& month, const auto& day) { return unsigned{month} * 32 + unsigned{day}; };
      const auto& first = std::get<ast::CalendarDate>(range->first);
      const auto& last = std::get<ast::CalendarDate>(range->last);
      return within(place(Civil{date}.month(), Civil{date}.day()), place(first.month, first.day),
                    place(last.month, last.day));
    }
    const auto* single = std::get_if<ast::SingleDate>(&item.value);
    if (single == nullptr) return false;
    const chrono::weekday weekday{date};
    return is_date(single->date, date) || (single->weekend == ast::WeekendRule::observed &&
                                           ((weekday == chrono::Friday && is_date(single->date, date + days{1})) ||
                                            (weekday == chrono::Monday && is_date(single->date, date - days{1}))));
  });
}

bool has_date(const ast::Set& set, Date date) {
  if (is_listed(set, date)) return true;
  std::vector<ast::Date> substituted;
  for (const ast::Item& item : set.items) {
    const auto* single = std::get_if<ast::SingleDate>(&item.value);
    if (single != nullptr && single->weekend == ast::WeekendRule::substituted) substituted.push_back(single->date);
  }
  if (substituted.empty() || weekend(date)) return false;
  int owed = 0;
  for (Date day = date - days{20}; day < date; day += days{1}) {
    if (weekend(day)) {
      owed += std::ranges::any_of(substituted, [day](const ast::Date& one) { return is_date(one, day); }) ? 1 : 0;
    } else if (owed > 0 && !is_listed(set, day)) {
      --owed;
    }
  }
  return owed > 0;
}

std::vector<Hours> hours_of(const ast::Set& set) {
  std::vector<Hours> hours;
  for (const ast::Item& item : set.items) {
    if (const auto* time = std::get_if<ast::Time>(&item.value)) hours.emplace_back(time->of_day, time->of_day);
    if (const auto* window = std::get_if<ast::Window>(&item.value)) {
      hours.emplace_back(window->opens, window->closes + days{window->closes < window->opens ? 1 : 0});
    }
  }
  return hours;
}

/// The hours of a weekly window that reach `date`, from its midnight; they may have opened days before.
std::vector<Hours> hours_of(const ast::WeeklyWindow& window, Date date) {
  std::vector<Hours> hours;
  for (Date opening = date - days{8}; opening <= date; opening += days{1}) {
    if (chrono::weekday{opening} != window.first) continue;
    Date closing = opening;
    while (chrono::weekday{closing} != window.last || closing + window.closes < opening + window.opens)
      closing += days{1};
    if (closing + window.closes < date) continue;
    hours.emplace_back(opening + window.opens - date,
                       std::min<Duration>(closing + window.closes - date, days{1} - Duration{1}));
  }
  return hours;
}

}  // namespace

bool ranks(Date date, int rank) {
  return rank == (day_number(date) + 6) / 7 || rank == -1 - (month_length(date) - day_number(date)) / 7;
}

bool is_nearest_weekday(Date date, int wanted) {
  if (wanted > month_length(date)) return false;
  const Date target = first_of_month(date) + days{wanted > 0 ? wanted - 1 : month_length(date) + wanted};
  for (const int step : {0, -1, 1, -2, 2}) {
    const Date near = target + days{step};
    if (!weekend(near) && Civil{near}.month() == Civil{date}.month()) return near == date;
  }
  return false;
}

bool SetModel::is_workday(Date date) const { return !allowed_by(workdays_, date).empty(); }

bool SetModel::is_holiday(const ast::Set& set, Date date) const {
  if (const ast::Difference* difference = difference_in(set))
    return is_holiday(difference->kept, date) && forbidden_by(difference->removed, date).empty();
  return has_date(set, date) || is_shifted(set, date, false);
}

bool SetModel::is_business_day(Date date) const {
  const auto [entry, fresh] = business_days_.try_emplace(date);
  if (fresh) {
    entry->second = is_workday(date) &&
                    std::ranges::none_of(rule_.forbidden, [&](const ast::Set& set) { return is_holiday(set, date); });
  }
  return entry->second;
}

bool SetModel::is_counted(const ast::DayOffset& offset, Date date) const {
  using Counted = ast::DayOffset::Unit;
  if (offset.unit == Counted::business_day) return is_business_day(date);
  if (offset.unit == Counted::named_weekday) return chrono::weekday{date} == offset.named;
  return offset.unit == Counted::day || !weekend(date);
}

bool SetModel::is_shifted(const ast::Set& set, Date date, bool by_business_days) const {
  return std::ranges::any_of(set.items, [&](const ast::Item& item) {
    const auto* shifted = std::get_if<ast::Shifted>(&item.value);
    if (shifted == nullptr || (!by_business_days && shifted->offset.unit == ast::DayOffset::Unit::business_day))
      return false;
    if (!is_counted(shifted->offset, date)) return false;
    const int count = std::abs(shifted->offset.count);
    const days back{shifted->offset.count > 0 ? -1 : 1};
    int passed = 1;
    for (Date base = date + back; passed <= count; base += back) {
      if (passed == count && !allowed_by(shifted->base, base).empty()) return true;
      passed += is_counted(shifted->offset, base) ? 1 : 0;
    }
    return false;
  });
}

bool SetModel::is_business_day(Date date, ast::BusinessDay wanted) const {
  std::vector<Date> open;
  for (int day = 0; day < month_length(date); ++day) {
    const Date other = first_of_month(date) + days{day};
    if (wanted.skips_holidays ? is_business_day(other) : !weekend(other)) open.push_back(other);
  }
  const auto index = wanted.rank > 0 ? wanted.rank - 1 : std::ssize(open) + wanted.rank;
  return index >= 0 && index < std::ssize(open) && open[static_cast<std::size_t>(index)] == date;
}

std::array<std::optional<bool>, 4> SetModel::kinds(const ast::Set& set, Date date) const {
  std::array<std::optional<bool>, 4> holds;
  const auto note = [&holds](std::size_t kind, bool match) { holds[kind] = holds[kind].value_or(false) || match; };
  const chrono::weekday weekday{date};
  for (const ast::Item& item : set.items) {
    if (const auto* range = std::get_if<ast::MonthDays>(&item.value)) {
      const auto real = [date](int day) { return static_cast<unsigned>(day > 0 ? day : month_length(date) + 1 + day); };
      note(0, within(real(day_number(date)), real(range->first), real(range->last)));
    } else if (const auto* nearest = std::get_if<ast::NearestWeekday>(&item.value)) {
      note(0, is_nearest_weekday(date, nearest->day));
    } else if (const auto* business = std::get_if<ast::BusinessDay>(&item.value)) {
      note(0, is_business_day(date, *business));
    } else if (const auto* weekdays = std::get_if<ast::Weekdays>(&item.value)) {
      note(1, weekdays->business
                  ? is_workday(date)
                  : within(weekday.c_encoding(), weekdays->first.c_encoding(), weekdays->last.c_encoding()));
    } else if (const auto* ranked = std::get_if<ast::RankedWeekday>(&item.value)) {
      note(1, ranked->weekday == weekday && ranks(date, ranked->rank));
    } else if (const auto* weeks = std::get_if<ast::IsoWeeks>(&item.value)) {
      const auto first = static_cast<unsigned>(weeks->first);
      note(3, weeks->step == 2 ? week_number(date) % 2 == first % 2
                               : within(week_number(date), first, static_cast<unsigned>(weeks->last)));
    } else if (const auto* months = std::get_if<ast::Months>(&item.value)) {
      note(2, within(unsigned{Civil{date}.month()}, unsigned{months->first}, unsigned{months->last}));
    }
  }
  return holds;
}

std::vector<Hours> SetModel::allowed_by(const ast::Set& set, Date date, bool forbidding) const {
  if (const ast::Difference* difference = difference_in(set))
    return forbidden_by(difference->removed, date).empty() ? allowed_by(difference->kept, date) : std::vector<Hours>{};
  const auto holds = kinds(set, date);
  const bool dated = has_date(set, date) || is_shifted(set, date);
  const bool has_kinds = std::ranges::any_of(holds, [](auto kind) { return kind.has_value(); });
  bool own = dated || (has_kinds && std::ranges::find(holds, false) == holds.end()) ||
             hours_of(set).size() == set.items.size();
  if (forbidding && holds[1] && mentions<ast::SingleDate, ast::DateRange, ast::Shifted>({set}))
    own = dated && std::ranges::find(holds, false) == holds.end();
  std::vector<Hours> hours;
  for (const ast::Item& item : set.items) {
    if (const auto* weekly = std::get_if<ast::WeeklyWindow>(&item.value))
      std::ranges::copy(hours_of(*weekly, date), std::back_inserter(hours));
    const auto* group = std::get_if<ast::Set>(&item.value);
    for (const Hours& some : group != nullptr ? allowed_by(*group, date) : std::vector<Hours>{}) {
      if (some == whole_day) own = true;
      if (some != whole_day) hours.push_back(some);
    }
  }
  if (own) std::ranges::copy(hours_of(set).empty() ? std::vector{whole_day} : hours_of(set), std::back_inserter(hours));
  return hours;
}

std::vector<Hours> SetModel::allowed(Date date) const {
  std::vector<Hours> hours{whole_day};
  for (const ast::Set& set : rule_.allowed) {
    const std::vector<Hours> own = allowed_by(set, date);
    if (own.empty()) return {};
    if (mentions<ast::Time, ast::Window, ast::WeeklyWindow>({set})) hours = own;
  }
  return hours;
}

std::vector<Hours> SetModel::forbidden(Date date) const {
  std::vector<Hours> hours;
  for (const ast::Set& set : rule_.forbidden) std::ranges::copy(forbidden_by(set, date), std::back_inserter(hours));
  return hours;
}

std::vector<Hours> SetModel::forbidden_by(const ast::Set& set, Date date) const {
  if (const ast::Difference* difference = difference_in(set))
    return forbidden_by(difference->removed, date).empty() ? forbidden_by(difference->kept, date)
                                                           : std::vector<Hours>{};
  std::vector<Hours> hours;
  const auto holds = kinds(set, date);
  if (has_date(set, date) || is_shifted(set, date) || std::ranges::find(holds, true) != holds.end())
    hours.push_back(whole_day);
  std::ranges::copy(hours_of(set), std::back_inserter(hours));
  for (const ast::Item& item : set.items) {
    const auto* group = std::get_if<ast::Set>(&item.value);
    if (group != nullptr) std::ranges::copy(allowed_by(*group, date, true), std::back_inserter(hours));
    const auto* weekly = std::get_if<ast::WeeklyWindow>(&item.value);
    for (const auto& [opens, closes] : weekly != nullptr ? hours_of(*weekly, date) : std::vector<Hours>{})
      hours.emplace_back(std::max(opens, Duration{}), closes);
  }
  return hours;
}

const std::vector<Hours>& SetModel::on(Date date, bool allow) const {
  const auto [entry, fresh] = known_.try_emplace({date, allow});
  if (fresh) entry->second = allow ? allowed(date) : forbidden(date);
  return entry->second;
}

bool SetModel::is_forbidden_day(Date date) const { return std::ranges::count(on(date, false), whole_day) > 0; }

bool SetModel::covers(WallTime nominal, bool allow) const {
  for (const Date date : {date_of(nominal), date_of(nominal) - days{1}}) {
    for (const auto& [opens, closes] : on(date, allow)) {
      if (nominal >= date + std::max(opens, Duration{}) && nominal <= date + closes) return true;
    }
  }
  return false;
}

}  // namespace sched::test::modelling
