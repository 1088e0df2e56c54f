#include "sched/ast/series.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "print_parts.hpp"

namespace sched::ast {
namespace {

std::string spell_series_time(const SeriesTime& time) {
  const std::chrono::year_month_day date{time.day()};
  std::string day = fmt::format("{:04}{:02}{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
  if (time.is_date) return day;
  const std::chrono::hh_mm_ss clock{time.wall - time.day()};
  return fmt::format("{}T{:02}{:02}{:02}{}", day, clock.hours().count(), clock.minutes().count(),
                     clock.seconds().count(), time.zone == "UTC" ? "Z" : "");
}

/// A property's name and parameters, to its colon.
std::string spell_property(std::string_view name, const SeriesTime& time) {
  std::string text{name};
  if (time.is_date) text += ";VALUE=DATE";
  if (!time.zone.empty() && (time.is_date || time.zone != "UTC"))
    text += fmt::format(";TZID={0}{1}{0}", time.zone.find_first_of(":;,") == std::string::npos ? "" : "\"", time.zone);
  return text + ':';
}

void add_dates(std::string_view name, const std::vector<SeriesTime>& times, std::vector<std::string>& properties) {
  const SeriesTime* before = nullptr;
  for (const SeriesTime& time : times) {
    if (before != nullptr && before->is_date == time.is_date && before->zone == time.zone) {
      properties.back() += ',';
    } else {
      properties.push_back(spell_property(name, time));
    }
    before = &time;
    properties.back() += spell_series_time(time);
  }
}

std::string spell_rrule(const RRule& rule) {
  std::string text = fmt::format("RRULE:FREQ={}", rrule_frequencies.at(static_cast<std::size_t>(rule.frequency)));
  if (rule.interval != 1) text += fmt::format(";INTERVAL={}", rule.interval);
  if (rule.count) text += fmt::format(";COUNT={}", rule.count->value);
  if (rule.until) text += ";UNTIL=" + spell_series_time(*rule.until);
  const auto spell_day = [](const RRuleDay& day) {
    return (day.rank == 0 ? "" : std::to_string(day.rank)).append(rrule_weekdays.at(day.weekday));
  };
  for (const RRuleList& list : rrule_lists) {
    if (list.values == &RRule::hours && !rule.days.empty()) text += ";BYDAY=" + join(rule.days, ",", spell_day);
    if (!(rule.*list.values).empty()) text += fmt::format(";{}={}", list.name, fmt::join(rule.*list.values, ","));
  }
  if (rule.week_start != std::chrono::Monday)
    text += fmt::format(";WKST={}", rrule_weekdays.at(rule.week_start.c_encoding()));
  return text;
}

}  // namespace

bool RRule::ranks_in_year() const {
  return frequency == Frequency::yearly && months.empty() &&
         std::ranges::any_of(days, [](const RRuleDay& day) { return day.rank != 0; });
}

Duration RRule::unit() const {
  constexpr std::array<int, 4> lengths{1, 60, 3600, 86'400};
  return std::chrono::seconds{lengths.at(static_cast<std::size_t>(std::min(frequency, Frequency::daily)))};
}

bool Series::has_end() const {
  return std::ranges::all_of(rules, [](const RRule& rule) { return rule.count || rule.until; });
}

RRule with_defaults(RRule rule, const SeriesTime& start) {
  const std::chrono::year_month_day date{start.day()};
  if (!rule.names_days()) {
    if (rule.frequency == Frequency::weekly) rule.days = {{0, std::chrono::weekday{start.day()}.c_encoding()}};
    if (rule.frequency >= Frequency::monthly) rule.month_days = {static_cast<int>(unsigned{date.day()})};
    if (rule.frequency == Frequency::yearly && rule.months.empty())
      rule.months = {static_cast<int>(unsigned{date.month()})};
  }
  const auto imply = [&](std::vector<int>& values, Frequency frequency, auto value) {
    // The RFC has a series of dates ignore the times that its rule names.
    if (rule.frequency > frequency && (values.empty() || (start.is_date && rule.frequency >= Frequency::daily)))
      values = {static_cast<int>(value.count())};
  };
  const std::chrono::hh_mm_ss clock{start.wall - start.day()};
  imply(rule.hours, Frequency::hourly, clock.hours());
  imply(rule.minutes, Frequency::minutely, clock.minutes());
  imply(rule.seconds, Frequency::secondly, clock.seconds());
  return rule;
}

std::uint64_t bits_of(const std::vector<int>& values) {
  std::uint64_t mask = 0;
  for (const int value : values) mask |= std::uint64_t{1} << value;
  return mask;
}

std::string print(const Series& series) {
  std::vector<std::string> properties;
  if (series.start) add_dates("DTSTART", {*series.start}, properties);
  for (const RRule& rule : series.rules) properties.push_back(spell_rrule(rule));
  add_dates("RDATE", series.added, properties);
  add_dates("EXDATE", series.excluded, properties);
  return join(properties, " ", std::identity{});
}

}  // namespace sched::ast
