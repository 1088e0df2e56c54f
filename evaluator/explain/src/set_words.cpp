#include "set_words.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <map>
#include <utility>

#include "sched/ast/print.hpp"

namespace sched::explaining {
namespace {

/// `the second business day before the 25th of the month`
std::string shifted_words(const ShiftedSet& shifted, const Voice& voice) {
  constexpr std::array<std::string_view, 3> units{"day", "business day", "weekday"};
  const auto [count, unit, named] = shifted.offset;
  const std::string noun = unit == ast::DayOffset::Unit::named_weekday
                               ? name_of(named)
                               : std::string{units.at(static_cast<std::size_t>(unit))};
  const std::string base = days_words(gather(*shifted.base), {.each_month = voice.each_month});
  return fmt::format("the {} {} {}", std::abs(count) == 1 ? noun : rank_words(std::abs(count)) + " " + noun,
                     count < 0 ? "before" : "after", base.starts_with("on ") ? base.substr(3) : "each day " + base);
}

std::string but_not(const SetDifference& difference) {
  return fmt::format("(but not {})", forbidden_words(gather(*difference.removed)));
}

std::string weekly_words(const ast::WeeklyWindow& window, const Voice& voice) {
  if (voice.times == Voice::Times::openings)
    return fmt::format("{} on {}", at_words({window.opens}),
                       weekday_words(1U << window.first.c_encoding(), voice.singular));
  return fmt::format(
      fmt::runtime(voice.times == Voice::Times::counted ? "from {} {} to {} {}" : "between {} {} and {} {}"),
      name_of(window.first), ast::print_clock(window.opens), name_of(window.last), ast::print_clock(window.closes));
}

std::string window_words(const ast::Window& window, const Voice& voice, bool on_days) {
  const bool overnight = window.closes < window.opens;
  Duration last = window.closes + (overnight ? one_day : Duration{});
  if (voice.times == Voice::Times::counted) {
    // 24:00 is the next day's, and no tick of this one.
    last -= (window.closes == one_day ? Duration{1} : Duration{});
    last -= (last - window.opens) % voice.period;
    if (last == window.opens) return "at " + ast::print_clock(last);
  }
  const bool next_day = overnight && last >= one_day;
  return fmt::format(fmt::runtime(voice.times == Voice::Times::counted ? "from {} to {}{}" : "between {} and {}{}"),
                     ast::print_clock(window.opens), ast::print_clock(next_day ? last - one_day : last),
                     next_day && on_days ? " the next day" : "");
}

/// With `on_days`, the words go on to name the days on which the windows open.
Phrases time_phrases(const Block& block, const Voice& voice, bool on_days) {
  Phrases phrases;
  std::vector<Duration> times = block.times;
  std::multimap<Duration, ast::Window> windows;
  for (const ast::Window& window : block.windows) windows.emplace(window.opens, window);
  for (const auto& [opens, window] : windows) {
    if (voice.times == Voice::Times::openings) {
      times.push_back(opens);
    } else {
      add_once(phrases, window_words(window, voice, on_days));
    }
  }
  if (!times.empty()) phrases.push_back(at_words(std::move(times)));
  return phrases;
}

std::string single_date_words(const ast::SingleDate& single) {
  constexpr std::array<const char*, 3> rules{"", " (and the nearest weekday if that is a weekend)",
                                             " (and the next free weekday if that is a weekend)"};
  return date_words(single.date) + rules.at(static_cast<std::size_t>(single.weekend));
}

std::string range_words(const ast::DateRange& range) {
  return date_words(range.first) + " to " + date_words(range.last);
}

/// `the first and second Monday of May`, if all the dates are ranked weekdays of one month.
std::optional<std::string> ranked_dates_words(const std::vector<ast::SingleDate>& dates) {
  std::vector<ast::RankedWeekday> ranked;
  std::optional<std::chrono::month> month;
  for (const ast::SingleDate& single : dates) {
    const auto* date = std::get_if<ast::RankedDate>(&single.date);
    if (date == nullptr || date->year || single.weekend != ast::WeekendRule::none) return {};
    if (std::exchange(month, date->month).value_or(date->month) != date->month) return {};
    ranked.push_back({date->rank, date->weekday});
  }
  return month ? std::optional{ranked_words(ranked, "and") + " of " + name_of(*month)} : std::nullopt;
}

void add_dates(const Block& block, Phrases& phrases, const Voice& voice = {}) {
  Phrases dates;
  if (auto ranked = ranked_dates_words(block.dates)) {
    dates.push_back(*std::move(ranked));
  } else {
    for (const ast::SingleDate& single : block.dates) dates.push_back(single_date_words(single));
  }
  for (const SetReference& set : block.date_sets) dates.push_back(set.name);
  for (const ShiftedSet& shifted : block.shifted) dates.push_back(shifted_words(shifted, voice));
  if (!dates.empty()) phrases.push_back("on " + listed(dates));
  for (const ast::DateRange& range : block.date_ranges) phrases.push_back("from " + range_words(range));
}

/// Here weekdays narrow the dates beside them.
std::string forbidden_group_words(const Block& group) {
  if (group.difference) return spaced(forbidden_words(gather(*group.difference->kept)), but_not(*group.difference));
  if (!group.has_dates() || !group.has_weekdays()) {
    if (group.groups.empty()) return allowed_words(group, {});
    // A group of groups only lists alternatives.
    return forbidden_words(group);
  }
  Phrases dates;
  add_dates(group, dates);
  Block others = group;
  others.weekdays = 0;
  others.ranked.clear();
  const std::string also = narrowed_words(others, {});
  return spaced(time_words(group, {}),
                listed(dates) + " " + weekday_condition(group) + (also.empty() ? "" : " and falls " + also));
}

}  // namespace

std::string step_words(const ResolvedRule& rule) {
  return every_words(rule.step().count, rule.counts_business_days() ? "business day" : name_of(rule.step().unit));
}

std::string move_words(const ast::Otherwise& move, std::string_view barred) {
  std::string words = fmt::format("{} {}", name_of(move.value),
                                  move.business ? "business day" : fmt::format("day that is not {}", barred));
  if (!move.within_month) return words;
  return fmt::format("{} in the month, or else to the {} one", words,
                     move.value == ast::Else::next ? "previous" : "next");
}

std::string time_words(const Block& block, const Voice& voice) {
  return listed(time_phrases(block, voice, block.has_days() || !block.groups.empty()));
}

std::string days_words(const Block& block, const Voice& voice) {
  Phrases alternatives;
  if (std::string narrowed = narrowed_words(block, voice); !narrowed.empty())
    alternatives.push_back(std::move(narrowed));
  add_dates(block, alternatives, voice);
  const bool mixed = !block.has_times() && any_block(block.groups, &Block::has_times);
  const auto untimed = [&](const std::string& days) { return mixed ? spaced(voice.untimed, days) : days; };
  if (mixed && !alternatives.empty()) alternatives = {untimed(listed(alternatives))};
  Voice inner = voice;
  if (block.has_times()) inner.times = Voice::Times::filter;
  for (const Block& group : block.groups) {
    const std::string words = allowed_words(group, inner);
    alternatives.push_back(group.has_times() ? words : untimed(words));
  }
  return listed(alternatives);
}

std::string fixed_days(const Block& block) {
  if (block.weekdays == all_weekdays && !block.has_month_days()) {
    Block any_weekday = block;
    any_weekday.weekdays = 0;
    any_weekday.ranked.clear();
    if (!block.has_dates() && block.groups.empty()) return fixed_days(any_weekday);
  }
  if (const std::string range = weekday_range_words(block); !range.empty()) return ", " + range;
  const bool whole_months =
      (block.months != 0 || !block.weeks.empty()) && !block.has_month_days() && !block.has_weekdays();
  const std::string days = days_words(block, {.each_month = "every month"});
  const bool daily = days.empty() || whole_months || (days.starts_with("from ") && !block.date_ranges.empty());
  return daily ? spaced("every day", days) : days;
}

std::string allowed_words(const Block& block, const Voice& voice) {
  if (block.difference)
    return spaced(allowed_words(gather(*block.difference->kept), voice), but_not(*block.difference));
  if (block.weekly) return weekly_words(*block.weekly, voice);
  if (!block.calendar.empty())
    return (voice.times == Voice::Times::openings ? "at the start of each event of " : "during the events of ") +
           block.calendar;
  const std::string times = time_words(block, voice);
  const std::string days = days_words(block, voice);
  // `from 09:00 to 17:00, Tuesday to Saturday`
  const std::string range = weekday_range_words(block);
  return !times.empty() && days == "from " + range ? times + ", " + range : spaced(times, days);
}

std::string forbidden_words(const Block& block) {
  const Voice voice;
  Phrases phrases;
  const auto add = [&](const Block& kind) {
    if (std::string words = narrowed_words(kind, voice); !words.empty()) phrases.push_back(std::move(words));
  };
  add({.weekdays = block.weekdays, .ranked = block.ranked, .workdays = block.workdays});
  add({.days = block.days, .nearest = block.nearest, .business = block.business});
  add({.months = block.months});
  if (!block.weeks.empty()) phrases.push_back(in_weeks(block, "or"));
  if (block.months == all_months) phrases.emplace_back("in every month");
  add_dates(block, phrases);
  for (std::string& phrase : time_phrases(block, voice, false)) phrases.push_back(std::move(phrase));
  for (const Block& group : block.groups) phrases.push_back(forbidden_group_words(group));
  // `and` would read as an addition to the schedule.
  return phrases.size() == 2 ? phrases[0] + " or " + phrases[1] : listed(phrases, "or");
}

Phrases date_list(const Block& block) {
  Phrases dates;
  for (const ast::SingleDate& single : block.dates) {
    constexpr std::array<const char*, 3> marks{"", " (observed)", " (substituted)"};
    dates.push_back(date_words(single.date) + marks.at(static_cast<std::size_t>(single.weekend)));
  }
  for (const ast::DateRange& range : block.date_ranges) dates.push_back(range_words(range));
  for (const SetReference& set : block.date_sets) dates.push_back(set.name);
  for (const ShiftedSet& shifted : block.shifted) dates.push_back(shifted_words(shifted, {}));
  for (const Block& group : block.groups) {
    if (group.difference)
      dates.push_back(spaced(listed(date_list(gather(*group.difference->kept))), but_not(*group.difference)));
  }
  return dates;
}

}  // namespace sched::explaining
