#include "words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "sched/ast/print.hpp"
#include "sched/text/plural.hpp"

namespace sched::explaining {
namespace {

std::string in_year(const std::optional<std::chrono::year>& year) { return year ? fmt::format(" {}", int{*year}) : ""; }

struct DateSayer {
  std::string operator()(const ast::CalendarDate& date) const {
    return fmt::format("{} {}{}", unsigned{date.day}, name_of(date.month), in_year(date.year));
  }
  std::string operator()(const ast::RankedDate& date) const {
    return fmt::format("the {} {} of {}{}", rank_words(date.rank), name_of(date.weekday), name_of(date.month),
                       in_year(date.year));
  }
  std::string operator()(const ast::YearDay& date) const {
    return fmt::format("the {} day of{}", rank_words(date.day), date.year ? in_year(date.year) : " the year");
  }
  std::string operator()(const ast::Easter& date) const {
    if (date.days_after == -2) return "Good Friday";
    if (date.days_after == 0) return "Easter Sunday";
    if (date.days_after == 1) return "Easter Monday";
    return fmt::format("the day {} {} Easter Sunday", counted(std::abs(date.days_after), "day"),
                       date.days_after < 0 ? "before" : "after");
  }
  std::string operator()(const ast::RelativeDate& date) const {
    if (date.days_after > 1) return fmt::format("the day {} after the job starts", counted(date.days_after, "day"));
    return date.days_after == 0 ? "the day the job starts" : "the day after the job starts";
  }
  std::string operator()(const ast::NextWeekday& date) const {
    const std::string day = fmt::format("the first {} after the job starts", name_of(date.weekday));
    return date.days_after == 0 ? day : fmt::format("the day {} after {}", counted(date.days_after, "day"), day);
  }
  std::string operator()(const ast::PeriodEdge& date) const {
    constexpr std::array<std::string_view, 4> units{"week", "month", "quarter", "year"};
    return fmt::format("the {} day of the {} {} the job starts", date.end ? "last" : "first",
                       units.at(static_cast<std::size_t>(date.unit)),
                       date.next ? "after the one in which" : "in which");
  }
};

/// `1 hour`, `30 minutes`: largest first.
Phrases duration_parts(Duration duration) {
  constexpr std::array<std::pair<Duration, std::string_view>, 4> units{
      {{one_hour, "hour"}, {one_minute, "minute"}, {one_second, "second"}, {Duration{1}, "millisecond"}}};
  Phrases parts;
  for (const auto& [size, unit] : units) {
    // People say 90 minutes sooner than 1 hour and 30 minutes.
    if (parts.empty() && size > Duration{1} && duration < 2 * size && duration != size) continue;
    if (duration >= size) parts.push_back(counted(duration / size, unit));
    duration %= size;
  }
  return parts;
}

}  // namespace

std::string listed(const Phrases& phrases, std::string_view conjunction) {
  // Phrases that hold lists or commas of their own need a comma before the conjunction too.
  const bool nested = std::ranges::any_of(phrases, [](const std::string& phrase) {
    return phrase.find(", ") != std::string::npos || phrase.find(" and ") != std::string::npos;
  });
  std::string text;
  for (std::size_t i = 0; i < phrases.size(); ++i) {
    if (i != 0) text += i + 1 < phrases.size() ? ", " : fmt::format("{} {} ", nested ? "," : "", conjunction);
    text += phrases[i];
  }
  return text;
}

void add_once(Phrases& phrases, std::string phrase) {
  if (std::ranges::find(phrases, phrase) == phrases.end()) phrases.push_back(std::move(phrase));
}

std::string spaced(std::string first, std::string_view second) {
  if (!first.empty() && !second.empty() && second.front() != ',') first += ' ';
  return first.append(second);
}

std::string capitalised(std::string text) {
  if (!text.empty() && text.front() >= 'a' && text.front() <= 'z') text.front() -= 'a' - 'A';
  return text;
}

void abridge(std::string& text) {
  constexpr std::size_t most_bytes = 1000;
  constexpr std::size_t head_bytes = 200;
  constexpr std::size_t tail_bytes = 100;
  if (text.size() <= most_bytes) return;
  const std::size_t head = text.rfind(' ', head_bytes) + 1;
  const std::size_t tail = std::min(text.find(' ', text.size() - tail_bytes), text.size());
  text = text.substr(0, head) + "…" + text.substr(tail);
}

Phrases number_phrases(std::uint64_t bits, std::string (*say)(int)) {
  Phrases numbers;
  each_range(bits, [&](int first, int last) {
    numbers.push_back(last > first + 1 ? say(first) + " to " + say(last) : say(first));
    if (last == first + 1) numbers.push_back(say(last));
  });
  return numbers;
}

std::string rank_words(int rank) {
  constexpr std::array<const char*, 9> words{"first", "second",  "third",  "fourth", "fifth",
                                             "sixth", "seventh", "eighth", "ninth"};
  if (rank == -1) return "last";
  const int size = std::abs(rank);
  const std::string word = size >= 1 && size <= 9 ? words.at(size - 1) : ordinal(size);
  return rank < 0 ? word + "-to-last" : word;
}

std::string ranks_words(std::vector<int> ranks) {
  std::ranges::sort(ranks, {}, [](int rank) { return std::pair{rank < 0, rank}; });
  Phrases words;
  for (const int rank : ranks) add_once(words, rank_words(rank));
  return listed(words);
}

std::string every_words(std::int64_t count, std::string_view unit) {
  if (count > 2) return "every " + counted(count, unit);
  return fmt::format("every {}{}", count == 2 ? "other " : "", unit);
}

std::string every_words(Duration period) {
  const Phrases parts = duration_parts(period);
  return "every " + (parts.size() == 1 && parts[0].starts_with("1 ") ? parts[0].substr(2) : listed(parts));
}

std::string name_of(std::chrono::weekday weekday) {
  constexpr std::array<const char*, 7> names{"Sunday",   "Monday", "Tuesday", "Wednesday",
                                             "Thursday", "Friday", "Saturday"};
  return names.at(weekday.c_encoding());
}

std::string name_of(std::chrono::month month) {
  constexpr std::array<const char*, 12> names{"January", "February", "March",     "April",   "May",      "June",
                                              "July",    "August",   "September", "October", "November", "December"};
  return names.at(unsigned{month} - 1);
}

std::string_view name_of(ast::CalendarUnit unit) {
  constexpr std::array<std::string_view, 4> names{"day", "week", "month", "year"};
  return names.at(static_cast<std::size_t>(unit));
}

std::string at_words(std::vector<Duration> times) {
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  const bool named = std::ranges::all_of(times, [](Duration time) { return time % (one_day / 2) == Duration{}; });
  Phrases words;
  for (const Duration time : times) {
    if (named) {
      words.emplace_back(time == one_day / 2 ? "noon" : "midnight");
    } else {
      words.push_back(ast::print_clock(time));
    }
  }
  return "at " + listed(words);
}

std::string duration_words(Duration duration) { return length_words({.elapsed = duration}); }

std::string length_words(const ast::Length& length) {
  Phrases parts;
  if (const auto n = length.months.count(); n != 0) {
    parts.push_back(n % 12 == 0 ? counted(n / 12, "year") : counted(n, "month"));
  }
  if (const auto n = length.days.count(); n != 0) {
    parts.push_back(n % 7 == 0 ? counted(n / 7, "week") : counted(n, "day"));
  }
  for (std::string& part : duration_parts(length.elapsed)) parts.push_back(std::move(part));
  return parts.empty() ? "0 seconds" : listed(parts);
}

std::string date_words(const ast::Date& date) { return std::visit(DateSayer{}, date); }

std::string day_words(std::chrono::local_days day) {
  const std::chrono::year_month_day date{day};
  return name_of(std::chrono::weekday{day}) + " " +
         DateSayer{}(ast::CalendarDate{date.year(), date.month(), date.day()});
}

std::string instant_words(Instant at, const Zone& zone) {
  const WallTime wall = zone.wall_time(at);
  return day_words(day_of(wall)) + " at " + ast::print_clock(time_of(wall));
}

}  // namespace sched::explaining
