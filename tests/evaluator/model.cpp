#include "model.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <optional>
#include <set>

namespace sched::test {
namespace {

namespace chrono = std::chrono;
using chrono::days;
using Date = chrono::local_days;
using Civil = chrono::year_month_day;
using Hours = std::pair<Duration, Duration>;

Date date_of(WallTime wall) { return chrono::floor<days>(wall); }
int day_number(Date date) { return static_cast<int>(static_cast<unsigned>(Civil{date}.day())); }
Date first_of_month(Date date) { return date - days{day_number(date) - 1}; }
int month_length(Date date) { return day_number(Date{Civil{date}.year() / Civil{date}.month() / chrono::last}); }
bool weekend(Date date) { return chrono::weekday{date}.iso_encoding() > 5; }
bool within(unsigned value, unsigned first, unsigned last) {
  return first <= last ? value >= first && value <= last : value >= first || value <= last;
}
bool ranks(Date date, int rank) {
  return rank == (day_number(date) + 6) / 7 || rank == -1 - (month_length(date) - day_number(date)) / 7;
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

bool is_nearest_weekday(Date date, int wanted) {
  if (wanted > month_length(date)) return false;
  const Date target = first_of_month(date) + days{wanted > 0 ? wanted - 1 : month_length(date) + wanted};
  for (const int step : {0, -1, 1, -2, 2}) {
    const Date near = target + days{step};
    if (!weekend(near) && Civil{near}.month() == Civil{date}.month()) return near == date;
  }
  return false;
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

template <class... Kinds>
bool mentions(const std::vector<ast::Set>& sets) {
  return std::ranges::any_of(sets, [](const ast::Set& set) {
    return std::ranges::any_of(set.items, [](const ast::Item& item) {
      const auto* difference = std::get_if<ast::Difference>(&item.value);
      const auto* group = difference != nullptr ? &difference->kept : std::get_if<ast::Set>(&item.value);
      return group != nullptr ? mentions<Kinds...>({*group}) : (std::holds_alternative<Kinds>(item.value) || ...);
    });
  });
}

class Model {
 public:
  Model(const ast::Rule& rule, const ast::Set& workdays, const Zone& zone, Instant start, Instant horizon)
      : rule_(rule),
        workdays_(workdays),
        zone_(zone),
        start_(start),
        horizon_(horizon),
        last_day_(date_of(wall(horizon)) + days{1}) {
    const ast::Box<ast::Moment>& from = rule.from;
    from_now_ = from && !from->date && !from->time;
    anchor_ = from_now_ ? wall(start)
                        : (from && from->date ? date_in(*from) : date_of(wall(start))) +
                              (from ? from->time.value_or(Duration{}) : Duration{});
    anchor_at_ = from_now_ ? start : fixed(anchor_);
  }

  Modelled run() {
    if (const auto* cron = std::get_if<ast::Cron>(&rule_.head)) {
      run_cron(*cron);
    } else {
      std::visit([this](const auto& period) { run_every(period); }, std::get<ast::Every>(rule_.head).period);
    }
    Instant end = rule_.until ? fixed(date_in(*rule_.until) + days{1}) : Instant::max();
    if (const auto& length = rule_.lasting) {
      const Instant from = rule_.from ? anchor_at_ : start_;
      const Instant later = length->days == days{} ? from : fixed((rule_.from ? anchor_ : wall(start_)) + length->days);
      end = std::min(end, later + length->elapsed + Duration{rule_.from ? 0 : 1});
    }
    Modelled result{.runs = rule_.times ? rule_.times->value : found_.size()};
    for (const Instant at : found_) {
      if (at < anchor_at_ || at >= end || at > horizon_) continue;
      if (at > start_) {
        result.instants.push_back(at);
      } else if (rule_.times && rule_.from && rule_.from->date && result.runs > 0) {
        --result.runs;
      }
    }
    result.runs = std::min(result.runs, result.instants.size());
    return result;
  }

 private:
  static Date date_in(const ast::Moment& moment) {
    const auto& date = std::get<ast::CalendarDate>(*moment.date);
    return Date{*date.year / date.month / date.day};
  }

  WallTime wall(Instant at) const { return WallTime{at.time_since_epoch() + zone_.interval_at(at).offset}; }

  std::set<Instant> passes(WallTime nominal) const {
    std::set<Instant> instants;
    const Instant naive{nominal.time_since_epoch()};
    for (const Instant probe : {naive - days{1}, naive + days{1}}) {
      const Instant at = naive - zone_.interval_at(probe).offset;
      if (wall(at) == nominal) instants.insert(at);
    }
    return instants;
  }

  Instant fixed(WallTime nominal) const {
    const std::set<Instant> instants = passes(nominal);
    return instants.empty() ? fixed(chrono::floor<chrono::minutes>(nominal) + chrono::minutes{1}) : *instants.begin();
  }

  void emit(WallTime nominal, bool both_passes) {
    if (is_forbidden(nominal)) return;
    found_.merge(both_passes ? passes(nominal) : std::set{fixed(nominal)});
  }

  bool is_workday(Date date) const { return !allowed_by(workdays_, date).empty(); }

  bool is_holiday(const ast::Set& set, Date date) const {
    if (const ast::Difference* difference = difference_in(set))
      return is_holiday(difference->kept, date) && forbidden_by(difference->removed, date).empty();
    return has_date(set, date) || is_shifted(set, date, false);
  }

  bool is_business_day(Date date) const {
    const auto [entry, fresh] = business_days_.try_emplace(date);
    if (fresh) {
      entry->second = is_workday(date) &&
                      std::ranges::none_of(rule_.forbidden, [&](const ast::Set& set) { return is_holiday(set, date); });
    }
    return entry->second;
  }

  bool is_counted(const ast::DayOffset& offset, Date date) const {
    using Counted = ast::DayOffset::Unit;
    if (offset.unit == Counted::business_day) return is_business_day(date);
    if (offset.unit == Counted::named_weekday) return chrono::weekday{date} == offset.named;
    return offset.unit == Counted::day || !weekend(date);
  }

  /// Whether one of the set's offsets leads to `date`.
  bool is_shifted(const ast::Set& set, Date date, bool by_business_days = true) const {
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

  bool is_business_day(Date date, ast::BusinessDay wanted) const {
    std::vector<Date> open;
    for (int day = 0; day < month_length(date); ++day) {
      const Date other = first_of_month(date) + days{day};
      if (wanted.skips_holidays ? is_business_day(other) : !weekend(other)) open.push_back(other);
    }
    const auto index = wanted.rank > 0 ? wanted.rank - 1 : std::ssize(open) + wanted.rank;
    return index >= 0 && index < std::ssize(open) && open[static_cast<std::size_t>(index)] == date;
  }

  /// For days of the month, weekdays, months and weeks: whether any item matches, if there is one of that kind.
  std::array<std::optional<bool>, 4> kinds(const ast::Set& set, Date date) const {
    std::array<std::optional<bool>, 4> holds;
    const auto note = [&holds](std::size_t kind, bool match) { holds[kind] = holds[kind].value_or(false) || match; };
    const chrono::weekday weekday{date};
    for (const ast::Item& item : set.items) {
      if (const auto* range = std::get_if<ast::MonthDays>(&item.value)) {
        const auto real = [date](int day) {
          return static_cast<unsigned>(day > 0 ? day : month_length(date) + 1 + day);
        };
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

  /// The hours that a block allows from the midnight of `date`; `whole_day` where it names none.
  std::vector<Hours> allowed_by(const ast::Set& set, Date date, bool forbidding = false) const {
    if (const ast::Difference* difference = difference_in(set))
      return forbidden_by(difference->removed, date).empty() ? allowed_by(difference->kept, date)
                                                             : std::vector<Hours>{};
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
    if (own)
      std::ranges::copy(hours_of(set).empty() ? std::vector{whole_day} : hours_of(set), std::back_inserter(hours));
    return hours;
  }

  std::vector<Hours> allowed(Date date) const {
    std::vector<Hours> hours{whole_day};
    for (const ast::Set& set : rule_.allowed) {
      const std::vector<Hours> own = allowed_by(set, date);
      if (own.empty()) return {};
      if (mentions<ast::Time, ast::Window, ast::WeeklyWindow>({set})) hours = own;
    }
    return hours;
  }

  template <class HoursOn>
  static bool covered(WallTime nominal, const HoursOn& hours_on) {
    for (const Date date : {date_of(nominal), date_of(nominal) - days{1}}) {
      for (const auto& [opens, closes] : hours_on(date)) {
        if (nominal >= date + std::max(opens, Duration{}) && nominal <= date + closes) return true;
      }
    }
    return false;
  }

  std::vector<Hours> forbidden(Date date) const {
    std::vector<Hours> hours;
    for (const ast::Set& set : rule_.forbidden) std::ranges::copy(forbidden_by(set, date), std::back_inserter(hours));
    return hours;
  }

  std::vector<Hours> forbidden_by(const ast::Set& set, Date date) const {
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

  /// The answers for each day are remembered, or the tests would take minutes.
  const std::vector<Hours>& on(Date date, bool allow) const {
    const auto [entry, fresh] = known_.try_emplace({date, allow});
    if (fresh) entry->second = allow ? allowed(date) : forbidden(date);
    return entry->second;
  }

  bool is_allowed(WallTime nominal) const {
    return covered(nominal, [this](Date date) -> auto& { return on(date, true); });
  }
  bool is_forbidden(WallTime nominal) const {
    return covered(nominal, [this](Date date) -> auto& { return on(date, false); });
  }
  bool is_forbidden_day(Date date) const { return std::ranges::count(on(date, false), whole_day) > 0; }

  void run_cron(const ast::Cron& cron) {
    const auto has = [](std::uint64_t mask, auto bit) { return (mask >> bit & 1) != 0; };
    for (Date date = date_of(anchor_) - days{1}; date <= last_day_; date += days{1}) {
      const unsigned weekday = chrono::weekday{date}.c_encoding();
      bool by_day =
          has(cron.day.values, day_number(date)) || has(cron.days_before_last, month_length(date) - day_number(date));
      for (int day = 0; day < 32; ++day)
        by_day |= has(cron.nearest_weekdays, day) && is_nearest_weekday(date, day == 0 ? -1 : day);
      bool by_weekday = has(cron.weekday.values, weekday);
      for (unsigned rank = 0; rank <= 5; ++rank) {
        by_weekday |=
            has(cron.ranked_weekdays, 8 * rank + weekday) && ranks(date, rank == 0 ? -1 : static_cast<int>(rank));
      }
      const bool both = cron.day.starred || cron.weekday.starred;
      if (!has(cron.month.values, unsigned{Civil{date}.month()}) ||
          !(both ? by_day && by_weekday : by_day || by_weekday))
        continue;
      for (int minute = 0; minute < 24 * 60; ++minute) {
        if (!has(cron.hour.values, minute / 60) || !has(cron.minute.values, minute % 60)) continue;
        for (int second = 0; second < 60; ++second) {
          if (has(cron.second.values, second))
            emit(date + chrono::seconds{minute * 60 + second}, cron.minute.starred || cron.hour.starred);
        }
      }
    }
  }

  void run_every(Duration period) {
    const bool both_passes = period <= chrono::hours{1};
    const bool own_counts =
        mentions<ast::Window, ast::WeeklyWindow>(rule_.allowed) && !from_now_ && !(rule_.from && rule_.from->time);
    if (own_counts) {
      for (Date date = date_of(anchor_) - days{2}; date <= last_day_; date += days{1}) {
        for (const auto& [opens, closes] : on(date, true)) {
          for (Duration time = opens; time <= closes; time += period) {
            if (time >= Duration{}) emit(date + time, both_passes);
          }
        }
      }
    } else if (days{1} % period == Duration{} && !from_now_) {
      for (WallTime nominal = anchor_ - days{1}; date_of(nominal) <= last_day_; nominal += period) {
        if (is_allowed(nominal)) emit(nominal, both_passes);
      }
    } else {
      for (Instant at = anchor_at_; at <= horizon_; at += period) {
        if (is_allowed(wall(at)) && !is_forbidden(wall(at))) found_.insert(at);
      }
    }
  }

  bool is_one_of_its_days(Date date, ast::CalendarUnit unit, bool skip_forbidden) const {
    if (on(date, true).empty()) return false;
    if (names_days_ || unit == ast::CalendarUnit::day) return true;
    const bool dated = from_now_ || (rule_.from && rule_.from->date);
    const Date from = date_of(anchor_);
    if (unit == ast::CalendarUnit::week)
      return chrono::weekday{date} == (dated ? chrono::weekday{from} : chrono::Sunday);
    if (unit == ast::CalendarUnit::year && !names_months_ &&
        Civil{date}.month() != (dated ? Civil{from}.month() : chrono::January)) {
      return false;
    }
    if (dated) return day_number(date) == day_number(from);
    Date first = first_of_month(date);
    while (skip_forbidden && first <= date && (is_forbidden_day(first) || on(first, true).empty())) first += days{1};
    return first == date;
  }

  static long unit_number(Date date, ast::CalendarUnit unit) {
    const long year = static_cast<int>(Civil{date}.year());
    const long day = date.time_since_epoch().count();
    return std::array{day, (day + 3) / 7, year * 12 + unsigned{Civil{date}.month()},
                      year}[static_cast<std::size_t>(unit)];
  }

  /// Where `else` leaves a run that is due on `date`.
  std::optional<Date> landing(Date date) const {
    if (!rule_.otherwise) return date;
    const auto [direction, span, business, within_month] = *rule_.otherwise;
    const int way = direction == ast::Else::next ? 1 : -1;
    for (const int step : {way, -way}) {
      for (Date day = date; chrono::abs(day - date) <= days{31}; day += days{step}) {
        if (within_month && Civil{day}.month() != Civil{date}.month()) break;
        if (!is_forbidden_day(day) && (!business || is_workday(day))) return day;
      }
      if (!within_month) break;
    }
    return std::nullopt;
  }

  void run_every(ast::CalendarStep step) {
    const bool by_business_days = std::get<ast::Every>(rule_.head).business;
    const bool skips_to_free_day = !rule_.otherwise || !rule_.otherwise->business;
    Date origin = date_of(anchor_);
    while (origin <= last_day_ + days{31} &&
           !(by_business_days ? is_business_day(origin) : is_one_of_its_days(origin, step.unit, false)))
      origin += days{1};
    long passed = 0;
    for (Date date = date_of(anchor_) - days{33}; by_business_days && date < origin; date += days{1})
      passed -= is_business_day(date) ? 1 : 0;
    for (Date date = date_of(anchor_) - days{33}; date <= last_day_ + days{31}; date += days{1}) {
      if (by_business_days && !is_business_day(date)) continue;
      const long units = by_business_days ? passed++ : unit_number(date, step.unit) - unit_number(origin, step.unit);
      if (units % step.count != 0 || !is_one_of_its_days(date, step.unit, skips_to_free_day)) continue;
      const std::optional<Date> landed = landing(date);
      if (!landed) continue;
      const Date moved = *landed;
      for (const auto& [opens, closes] : on(date, true)) {
        if (rule_.at.empty() && opens >= Duration{})
          emit(moved + (Hours{opens, closes} == whole_day ? anchor_ - date_of(anchor_) : opens), false);
        for (const auto& [time, span] : rule_.at) {
          if (time >= opens && time <= closes) emit(moved + time, false);
          if (time + days{1} <= closes) emit(moved + time + days{names_days_ ? 1 : 0}, false);
        }
      }
    }
  }

  static constexpr Hours whole_day{Duration{}, days{1} - Duration{1}};

  const ast::Rule& rule_;
  const ast::Set& workdays_;
  const Zone& zone_;
  Instant start_;
  Instant horizon_;
  Date last_day_;
  bool names_months_ = mentions<ast::Months>(rule_.allowed);
  bool names_days_ = mentions<ast::MonthDays, ast::NearestWeekday, ast::BusinessDay, ast::Weekdays, ast::RankedWeekday,
                              ast::SingleDate, ast::DateRange, ast::WeeklyWindow, ast::Shifted>(rule_.allowed);
  bool from_now_ = false;
  WallTime anchor_;
  Instant anchor_at_;
  std::set<Instant> found_;
  mutable std::map<std::pair<Date, bool>, std::vector<Hours>> known_;
  mutable std::map<Date, bool> business_days_;
};

}  // namespace

Modelled model(const ast::Rule& rule, const ast::Set& workdays, const Zone& zone, Instant start, Instant horizon) {
  return Model{rule, workdays, zone, start, horizon}.run();
}

}  // namespace sched::test
