// Finds the parts of an RRULE that select some days.
#include <date/iso_week.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdlib>
#include <set>
#include <span>
#include <utility>

#include "fitting.hpp"

namespace sched::explaining {
namespace {

using ast::Frequency;

struct WatchedDay {
  std::chrono::local_days day;
  bool runs = false;
  std::chrono::year_month_day date{day};
  int weekday = static_cast<int>(std::chrono::weekday{day}.c_encoding());

  [[nodiscard]] int of_month() const { return static_cast<int>(unsigned{date.day()}); }
  [[nodiscard]] int from_month_end() const {
    return of_month() - 1 - static_cast<int>(unsigned{(date.year() / date.month() / std::chrono::last).day()});
  }
};

/// The two numbers by which one part can name a day: from the start, and from the end.
struct DayNumbers {
  std::array<int, 2> numbers;
  bool runs;
};

/// Numbers that name all the days with a run and no other, if there are such.
std::optional<std::vector<int>> naming_numbers(std::span<const DayNumbers> days) {
  constexpr int most = 366;
  std::bitset<2 * most + 1> wrong;
  const auto place = [](int number) { return static_cast<unsigned>(number + most); };
  for (const auto& [numbers, runs] : days) {
    if (!runs) wrong.set(place(numbers[0])).set(place(numbers[1]));
  }
  // Those with no choice come first, so that a month's last day is -1 and not also 31.
  std::set<int> chosen;
  for (const auto& [numbers, runs] : days) {
    if (!runs || wrong[place(numbers[0])] == wrong[place(numbers[1])]) continue;
    chosen.insert(numbers[wrong[place(numbers[0])] ? 1 : 0]);
  }
  for (const auto& [numbers, runs] : days) {
    if (!runs || chosen.contains(numbers[0]) || chosen.contains(numbers[1])) continue;
    if (wrong[place(numbers[0])]) return {};
    chosen.insert(numbers[0]);
  }
  return std::vector<int>{chosen.begin(), chosen.end()};
}

class RRuleDayFitter {
 public:
  RRuleDayFitter(const WatchedDays& watched, std::chrono::local_days day, std::chrono::local_days end,
                 std::optional<Frequency> frequency)
      : frequency_{frequency},
        months_{watched.fields.month.values},
        weekdays_{watched.fields.weekday.values},
        month_days_{watched.fields.day.values} {
    for (auto run = watched.all.begin(); day < end; ++day) {
      while (run != watched.all.end() && *run < day) ++run;
      days_.push_back({day, run != watched.all.end() && *run == day});
    }
  }

  [[nodiscard]] std::optional<ast::RRule> fit() const {
    for (const auto way : {&RRuleDayFitter::by_weekday, &RRuleDayFitter::by_rank, &RRuleDayFitter::by_month_day,
                           &RRuleDayFitter::by_position, &RRuleDayFitter::by_week, &RRuleDayFitter::by_year_day}) {
      if (auto rule = (this->*way)()) return finished(*std::move(rule));
    }
    return {};
  }

 private:
  [[nodiscard]] bool is_forced_to(Frequency low, Frequency high) const {
    return frequency_ && *frequency_ >= low && *frequency_ <= high;
  }

  /// Whether it is in one of `months`, and on a weekday that has runs.
  [[nodiscard]] bool is_candidate(const WatchedDay& day, std::uint64_t months) const {
    return has_bit(months, unsigned{day.date.month()}) && has_bit(weekdays_, day.weekday);
  }

  [[nodiscard]] ast::RRule candidates(Frequency frequency) const {
    ast::RRule rule{.frequency = frequency};
    if (months_ != all_months) rule.months = values_of(months_);
    if (weekdays_ != all_weekdays) add_weekdays(rule);
    return rule;
  }

  void add_weekdays(ast::RRule& rule) const {
    for (const int weekday : values_of(weekdays_)) rule.days.push_back({0, static_cast<unsigned>(weekday)});
  }

  template <class Numbers>
  [[nodiscard]] std::optional<ast::RRule> narrowed(Frequency frequency, std::vector<int> ast::RRule::* part,
                                                   const Numbers& numbers_of) const {
    // A part that counts within the year seldom needs BYMONTH.
    for (const std::uint64_t months : {all_months, months_}) {
      if (months != months_ && frequency != Frequency::yearly) continue;
      std::vector<DayNumbers> named;
      for (const WatchedDay& day : days_) {
        if (is_candidate(day, months)) named.push_back({numbers_of(day), day.runs});
      }
      if (auto numbers = naming_numbers(named)) {
        ast::RRule rule = candidates(frequency);
        if (months == all_months) rule.months.clear();
        rule.*part = *std::move(numbers);
        return rule;
      }
      if (months == months_) break;
    }
    return {};
  }

  [[nodiscard]] std::optional<ast::RRule> by_weekday() const {
    if (std::ranges::any_of(days_, [this](const WatchedDay& day) { return is_candidate(day, months_) != day.runs; }))
      return {};
    return candidates(weekdays_ == all_weekdays ? Frequency::daily : Frequency::weekly);
  }

  [[nodiscard]] std::optional<ast::RRule> by_rank() const {
    if (weekdays_ == all_weekdays || is_forced_to(Frequency::secondly, Frequency::weekly)) return {};
    // Each number is a rank times seven, and a weekday.
    auto rule = narrowed(Frequency::monthly, &ast::RRule::positions, [](const WatchedDay& day) {
      return std::array{(day.of_month() + 6) / 7 * 7 + day.weekday, (day.from_month_end() - 6) / 7 * 7 - day.weekday};
    });
    if (!rule) return {};
    rule->days.clear();
    for (const int number : std::exchange(rule->positions, {}))
      rule->days.push_back({number / 7, static_cast<unsigned>(std::abs(number) % 7)});
    std::ranges::sort(rule->days);
    return rule;
  }

  [[nodiscard]] std::optional<ast::RRule> by_month_day() const {
    if (frequency_ == Frequency::weekly) return {};
    return narrowed(Frequency::monthly, &ast::RRule::month_days,
                    [](const WatchedDay& day) { return std::array{day.of_month(), day.from_month_end()}; });
  }

  /// The last weekday of the month, or of its 13th to 15th.
  [[nodiscard]] std::optional<ast::RRule> by_position() const {
    if (weekdays_ == all_weekdays || is_forced_to(Frequency::secondly, Frequency::weekly)) return {};
    for (const std::uint64_t among : {~std::uint64_t{0}, month_days_}) {
      std::vector<DayNumbers> named;
      int count = 0;
      for (const WatchedDay& day : days_) {
        if (is_candidate(day, months_) && has_bit(among, day.of_month())) named.push_back({{++count, 0}, day.runs});
        if (day.from_month_end() != -1) continue;
        for (DayNumbers& one : std::span{named}.last(static_cast<std::size_t>(count)))
          one.numbers[1] = one.numbers[0] - count - 1;
        count = 0;
      }
      auto positions = naming_numbers(named);
      if (!positions) continue;
      ast::RRule rule = candidates(Frequency::monthly);
      rule.positions = *std::move(positions);
      if (among == month_days_) rule.month_days = values_of(month_days_);
      return rule;
    }
    return {};
  }

  [[nodiscard]] std::optional<ast::RRule> by_week() const {
    if (is_forced_to(Frequency::secondly, Frequency::monthly)) return {};
    auto rule = narrowed(Frequency::yearly, &ast::RRule::weeks, [](const WatchedDay& day) {
      const iso_week::year_weeknum_weekday date{iso_week::sys_days{day.day.time_since_epoch()}};
      const auto week = static_cast<int>(unsigned{date.weeknum()});
      return std::array{week, week};
    });
    // Calendars disagree on a week with no BYDAY.
    if (rule && rule->days.empty()) add_weekdays(*rule);
    return rule;
  }

  [[nodiscard]] std::optional<ast::RRule> by_year_day() const {
    if (is_forced_to(Frequency::daily, Frequency::monthly)) return {};
    auto rule = narrowed(Frequency::yearly, &ast::RRule::year_days, [](const WatchedDay& day) {
      const auto since = [&day](std::chrono::year year) {
        return static_cast<int>((day.day - std::chrono::local_days{year / 1 / 1}).count());
      };
      return std::array{since(day.date.year()) + 1, since(day.date.year() + std::chrono::years{1})};
    });
    // Past a few, the rule is a puzzle and no help.
    constexpr std::size_t most_year_days = 24;
    return rule && rule->year_days.size() <= most_year_days ? rule : std::nullopt;
  }

  /// Leaves nothing to DTSTART that the frequency would take from it.
  [[nodiscard]] ast::RRule finished(ast::RRule rule) const {
    if (rule.frequency == Frequency::monthly && rule.months.size() == 1) rule.frequency = Frequency::yearly;
    rule.frequency = frequency_.value_or(rule.frequency);
    if (rule.frequency > Frequency::daily && !rule.names_days()) add_weekdays(rule);
    if (rule.frequency == Frequency::yearly && rule.weeks.empty() && rule.year_days.empty())
      rule.months = values_of(months_);
    return rule;
  }

  std::optional<Frequency> frequency_;
  std::vector<WatchedDay> days_;
  std::uint64_t months_;
  std::uint64_t weekdays_;
  std::uint64_t month_days_;
};

}  // namespace

std::optional<ast::RRule> fit_rrule_days(const Timeline& timeline, std::chrono::year_month first,
                                         std::optional<ast::Frequency> frequency) {
  const Zone& zone = timeline.rule(0).zone;
  const std::chrono::local_days begin{first / 1};
  const std::chrono::local_days end{(first + std::chrono::years{watched_years}) / 1};
  return RRuleDayFitter{watch_days(timeline, zone, begin_of(begin, zone), begin_of(end, zone)), begin, end, frequency}
      .fit();
}

}  // namespace sched::explaining
