// Sets, moments and rules in their canonical spelling.
#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "print_parts.hpp"
#include "sched/ast/print.hpp"
#include "sched/text/plural.hpp"

namespace sched::ast {
namespace {

constexpr std::array<std::string_view, 7> weekday_words{"sun", "mon", "tue", "wed", "thu", "fri", "sat"};
constexpr std::array<std::string_view, 12> month_words{"jan", "feb", "mar", "apr", "may", "jun",
                                                       "jul", "aug", "sep", "oct", "nov", "dec"};

std::string spell(std::chrono::weekday day) { return std::string{weekday_words.at(day.c_encoding())}; }
std::string spell(std::chrono::month month) { return std::string{month_words.at(unsigned{month} - 1)}; }
std::string spell(int month_day) { return fmt::format("#{}", month_day); }

std::string spell_rank(int rank) {
  if (rank == -1) return "last";
  return ordinal(std::abs(rank)) + (rank < 0 ? " last" : "");
}

std::string spell_count(std::int64_t count, std::string_view unit) {
  return fmt::format("{} {}", count, plural(count, unit));
}

template <class T>
std::string spell_range(T first, T last) {
  return first == last ? spell(first) : spell(first) + " - " + spell(last);
}

struct DateSpeller {
  std::string operator()(const CalendarDate& date) const {
    std::string month = spell(date.month);
    month.front() = static_cast<char>(month.front() - 'a' + 'A');
    return fmt::format("{}-{}{}", unsigned{date.day}, month, date.year ? fmt::format("-{}", int{*date.year}) : "");
  }
  std::string operator()(const RankedDate& date) const {
    return fmt::format("{} {} of {}{}", spell_rank(date.rank), spell(date.weekday), spell(date.month),
                       date.year ? fmt::format(" {}", int{*date.year}) : "");
  }
  std::string operator()(const YearDay& date) const {
    return fmt::format("{} day of {}", spell_rank(date.day), date.year ? std::to_string(int{*date.year}) : "the year");
  }
  std::string operator()(const Easter& date) const {
    if (date.days_after == 0) return "easter";
    return fmt::format("easter {} {}", date.days_after < 0 ? '-' : '+', std::abs(date.days_after));
  }
  std::string operator()(const RelativeDate& date) const {
    if (date.days_after > 1) return fmt::format("today + {}", date.days_after);
    return date.days_after == 0 ? "today" : "tomorrow";
  }
  std::string operator()(const NextWeekday& date) const {
    return "next " + spell(date.weekday) + (date.days_after == 0 ? "" : fmt::format(" + {}", date.days_after));
  }
  std::string operator()(const PeriodEdge& date) const {
    constexpr std::array<std::string_view, 4> units{"week", "month", "quarter", "year"};
    return fmt::format("the {} of {} {}", date.end ? "end" : "start", date.next ? "next" : "this",
                       units.at(static_cast<std::size_t>(date.unit)));
  }
};

std::string spell_date(const Date& date) { return std::visit(DateSpeller{}, date); }

std::string spell_items(const Set& set) {
  return join(set.items, " ", [](const Item& item) { return print(item); });
}

struct ItemSpeller {
  std::string operator()(const Time& time) const { return print_clock(time.of_day); }
  std::string operator()(const Window& window) const {
    return print_clock(window.opens) + " - " + print_clock(window.closes);
  }
  std::string operator()(const WeeklyWindow& window) const {
    return fmt::format("{} {} - {} {}", spell(window.first), print_clock(window.opens), spell(window.last),
                       print_clock(window.closes));
  }
  std::string operator()(const MonthDays& days) const { return spell_range(days.first, days.last); }
  std::string operator()(const NearestWeekday& near) const { return "nearest weekday to " + spell(near.day); }
  std::string operator()(const BusinessDay& day) const {
    return spell_rank(day.rank) + (day.skips_holidays ? " business day" : " weekday");
  }
  std::string operator()(const Weekdays& days) const {
    return days.business ? "business days" : spell_range(days.first, days.last);
  }
  std::string operator()(const RankedWeekday& day) const { return spell_rank(day.rank) + " " + spell(day.weekday); }
  std::string operator()(const Months& months) const { return spell_range(months.first, months.last); }
  std::string operator()(const SingleDate& single) const {
    constexpr std::array<const char*, 3> rules{"", " observed", " substituted"};
    return spell_date(single.date) + rules.at(static_cast<std::size_t>(single.weekend));
  }
  std::string operator()(const DateRange& range) const {
    return spell_date(range.first) + " - " + spell_date(range.last);
  }
  std::string operator()(const Set& group) const { return print(group); }
  std::string operator()(const SetName& set) const { return set.name; }
  std::string operator()(const IsoWeeks& weeks) const {
    if (weeks.step != 1) return weeks.first % 2 == 0 ? "even weeks" : "odd weeks";
    if (weeks.first == weeks.last) return fmt::format("week {}", weeks.first);
    return fmt::format("weeks {} - {}", weeks.first, weeks.last);
  }
  std::string operator()(const Shifted& shifted) const {
    constexpr std::array<std::string_view, 3> units{"day", "business day", "weekday"};
    const auto [count, unit, named] = shifted.offset;
    return fmt::format("{} {} {}",
                       unit == DayOffset::Unit::named_weekday
                           ? spell_rank(std::abs(count)) + " " + spell(named)
                           : spell_count(std::abs(count), units.at(static_cast<std::size_t>(unit))),
                       count < 0 ? "before" : "after", print(shifted.base));
  }
  std::string operator()(const Difference& difference) const {
    return spell_items(difference.kept) + " except " + spell_items(difference.removed);
  }
  std::string operator()(const SetFile& file) const {
    const std::string path = "%" + quote(file.path);
    return file.matching.empty() ? path : path + " matching " + join(file.matching, " ", quote);
  }
};

std::string spell_length(const Length& length) {
  std::vector<std::string> parts;
  if (const auto n = length.months.count(); n != 0) {
    parts.push_back(n % 12 == 0 ? spell_count(n / 12, "year") : spell_count(n, "month"));
  }
  if (const auto n = length.days.count(); n != 0) {
    parts.push_back(n % 7 == 0 ? spell_count(n / 7, "week") : spell_count(n, "day"));
  }
  if (length.elapsed != Duration{} || parts.empty()) parts.push_back(print_duration(length.elapsed));
  return join(parts, " ", std::identity{});
}

struct HeadSpeller {
  std::string operator()(const Every& every) const {
    constexpr std::array<std::string_view, 4> units{"day", "week", "month", "year"};
    const auto* step = std::get_if<CalendarStep>(&every.period);
    if (step && every.business) return "every " + spell_count(step->count, "business day");
    const std::string period = step ? spell_count(step->count, units.at(static_cast<std::size_t>(step->unit)))
                                    : print_duration(std::get<Duration>(every.period));
    return "every " + period.substr(period.starts_with("1 ") ? 2 : 0);
  }
  std::string operator()(const Cron& cron) const { return print(cron); }
  std::string operator()(const Series& series) const { return "rrule " + quote(print(series)); }
  std::string operator()(const At& at) const { return "at " + print(at.moment); }
  std::string operator()(const In& in) const {
    return "in " + (in.business ? spell_count(in.length.days.count(), "business day") : spell_length(in.length));
  }
  std::string operator()(const AtStartup& startup) const {
    return startup.delay == Duration{} ? "at startup" : print_duration(startup.delay) + " after startup";
  }
  std::string operator()(const AfterEachRun& rest) const {
    return print_duration(rest.delay) + (rest.from_start ? " after each start" : " after each run");
  }
  std::string operator()(const Manual& /*manual*/) const { return "manual"; }
};

std::string spell_bounds(const Rule& rule) {
  const bool implied = rule.foreign && std::holds_alternative<Every>(rule.head) && rule.from == Moment{};
  const std::string from = rule.from && !implied ? " from " + print(*rule.from) : "";
  const std::string until = rule.until ? " until " + print(*rule.until) : "";
  // `from TIME until TIME` would read back as a window.
  const bool two_times = rule.from && rule.until && !rule.from->date && rule.from->time && !rule.until->date;
  return two_times ? until + from : from + until;
}

}  // namespace

std::string print_duration(Duration duration) {
  constexpr std::array<std::pair<std::int64_t, std::string_view>, 3> units{
      {{3'600'000, "hour"}, {60'000, "minute"}, {1000, "second"}}};
  for (const auto& [size, unit] : units) {
    if (duration.count() % size == 0) return spell_count(duration.count() / size, unit);
  }
  return fmt::format("{} ms", duration.count());
}

std::string print_clock(Duration of_day) {
  const std::chrono::hh_mm_ss parts{of_day};
  std::string text = fmt::format("{:02}:{:02}", parts.hours().count(), parts.minutes().count());
  if (of_day % std::chrono::minutes{1} != Duration{}) text += fmt::format(":{:02}", parts.seconds().count());
  if (parts.subseconds() != Duration{}) text += fmt::format(".{:03}", parts.subseconds().count());
  return text;
}

std::string print(const Item& item) { return std::visit(ItemSpeller{}, item.value); }

std::string print(const Set& set) { return "[" + spell_items(set) + "]"; }

std::string print(const Moment& moment) {
  if (!moment.date) return moment.time ? print_clock(*moment.time) : "now";
  std::string text = spell_date(*moment.date);
  if (!moment.time) return text;
  text += (std::holds_alternative<CalendarDate>(*moment.date) ? "/" : " ") + print_clock(*moment.time);
  if (!moment.offset) return text;
  if (moment.offset->count() == 0) return text + "Z";
  return text + (moment.offset->count() < 0 ? "-" : "+") + print_clock(std::chrono::abs(*moment.offset));
}

std::string print(const Rule& rule) {
  std::string text = rule.foreign ? rule.foreign->text : std::visit(HeadSpeller{}, rule.head);
  for (const Set& set : rule.allowed) text += " on " + print(set);
  for (const Set& set : rule.forbidden) text += " not " + print(set);
  if (const auto& move = rule.otherwise) {
    text += fmt::format(" else {}{}{}", move->value == Else::next ? "next" : "previous",
                        move->business ? " business day" : "", move->within_month ? " within the month" : "");
  }
  if (!rule.at.empty()) text += " at " + join(rule.at, " and ", [](const auto& at) { return print_clock(at.value); });
  if (rule.offsets) {
    text += rule.offsets->unit == Offsets::Unit::minute ? " at minute " : " at second ";
    text += join(rule.offsets->values, " and ", [](int value) { return std::to_string(value); });
  }
  text += spell_bounds(rule);
  if (rule.lasting) text += " for " + spell_length(*rule.lasting);
  if (rule.times) text += " " + spell_count(rule.times->value, "time");
  if (rule.zone && !(rule.foreign && rule.foreign->zone == rule.zone->value))
    text += (rule.zone->value.ends_with(" time") ? " in " : " zone ") + rule.zone->value;
  if (!rule.preset.empty()) text += " with " + print_params(rule.preset);
  return text;
}

std::string print(const RuleList& schedule) {
  return join(schedule.rules, " also ", [](const Rule& rule) { return print(rule); });
}

}  // namespace sched::ast
