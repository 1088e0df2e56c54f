#include "model.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "set_model.hpp"

namespace sched::test {
namespace modelling {
namespace {

class Model {
 public:
  Model(const ast::Rule& rule, const ast::Set& workdays, const Zone& zone, Instant start, Instant horizon)
      : rule_(rule),
        sets_(rule, workdays),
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
    if (sets_.is_forbidden(nominal)) return;
    found_.merge(both_passes ? passes(nominal) : std::set{fixed(nominal)});
  }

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
        for (const auto& [opens, closes] : sets_.on(date, true)) {
          for (Duration time = opens; time <= closes; time += period) {
            if (time >= Duration{}) emit(date + time, both_passes);
          }
        }
      }
    } else if (days{1} % period == Duration{} && !from_now_) {
      for (WallTime nominal = anchor_ - days{1}; date_of(nominal) <= last_day_; nominal += period) {
        if (sets_.is_allowed(nominal)) emit(nominal, both_passes);
      }
    } else {
      for (Instant at = anchor_at_; at <= horizon_; at += period) {
        if (sets_.is_allowed(wall(at)) && !sets_.is_forbidden(wall(at))) found_.insert(at);
      }
    }
  }

  bool is_one_of_its_days(Date date, ast::CalendarUnit unit, bool skip_forbidden) const {
    if (sets_.on(date, true).empty()) return false;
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
    while (skip_forbidden && first <= date && (sets_.is_forbidden_day(first) || sets_.on(first, true).empty()))
      first += days{1};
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
        if (!sets_.is_forbidden_day(day) && (!business || sets_.is_workday(day))) return day;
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
           !(by_business_days ? sets_.is_business_day(origin) : is_one_of_its_days(origin, step.unit, false)))
      origin += days{1};
    long passed = 0;
    for (Date date = date_of(anchor_) - days{33}; by_business_days && date < origin; date += days{1})
      passed -= sets_.is_business_day(date) ? 1 : 0;
    for (Date date = date_of(anchor_) - days{33}; date <= last_day_ + days{31}; date += days{1}) {
      if (by_business_days && !sets_.is_business_day(date)) continue;
      const long units = by_business_days ? passed++ : unit_number(date, step.unit) - unit_number(origin, step.unit);
      if (units % step.count != 0 || !is_one_of_its_days(date, step.unit, skips_to_free_day)) continue;
      const std::optional<Date> landed = landing(date);
      if (!landed) continue;
      const Date moved = *landed;
      for (const auto& [opens, closes] : sets_.on(date, true)) {
        if (rule_.at.empty() && opens >= Duration{})
          emit(moved + (Hours{opens, closes} == whole_day ? anchor_ - date_of(anchor_) : opens), false);
        for (const auto& [time, span] : rule_.at) {
          if (time >= opens && time <= closes) emit(moved + time, false);
          if (time + days{1} <= closes) emit(moved + time + days{names_days_ ? 1 : 0}, false);
        }
      }
    }
  }

  const ast::Rule& rule_;
  SetModel sets_;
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
};

}  // namespace
}  // namespace modelling

Modelled model(const ast::Rule& rule, const ast::Set& workdays, const Zone& zone, Instant start, Instant horizon) {
  return modelling::Model{rule, workdays, zone, start, horizon}.run();
}

}  // namespace sched::test
