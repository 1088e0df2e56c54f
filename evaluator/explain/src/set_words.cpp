#include "set_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>
#include <utility>

#include "sched/ast/print.hpp"
#include "sched/text/plural.hpp"

namespace sched::explaining {
namespace {

using std::chrono::weekday;

constexpr std::uint64_t monday_to_friday = 0x3e;
constexpr std::uint64_t saturday_and_sunday = 0x41;

/// The one range, of three or more, that `bits` make on a circle of `size` values from bit 0.
std::optional<ValueRange> single_range(std::uint64_t bits, int size) {
  const std::vector<ValueRange> ranges = ranges_of(bits);
  if (std::popcount(bits) < 3 || std::popcount(bits) == size) return {};
  if (ranges.size() == 1) return ranges[0];
  if (ranges.size() != 2 || ranges[0].first != 0 || ranges[1].last != size - 1) return {};
  return ValueRange{ranges[1].first, ranges[0].last};
}

std::string month_range_words(std::uint64_t months) {
  const auto range = single_range(months >> 1, 12);
  if (!range) return {};
  return fmt::format("from {} to {}", name_of(std::chrono::month(range->first + 1)),
                     name_of(std::chrono::month(range->last + 1)));
}

std::string in_months(std::uint64_t months) {
  if (months == 0 || months == all_months) return {};
  const std::string range = month_range_words(months);
  return range.empty() ? "in " + month_list(months) : range;
}

/// What follows `the 1st of`.
std::string of_months(std::uint64_t months, const Voice& voice) {
  if (months == 0 || months == all_months) return voice.each_month;
  const std::string range = month_range_words(months);
  return range.empty() || std::popcount(months) <= 4 ? month_list(months) : "every month " + range;
}

Phrases weekday_names(std::uint64_t weekdays, std::string_view ending) {
  Phrases names;
  // Sunday comes last, unless it leads into Monday.
  const unsigned first = (weekdays & (saturday_and_sunday | 2U)) == 3U ? 0 : 1;
  for (unsigned day = first; day < first + 7; ++day) {
    if ((weekdays >> day % 7 & 1) != 0) names.push_back(name_of(weekday{day}).append(ending));
  }
  return names;
}

std::string weekday_range(std::uint64_t weekdays) {
  const auto range = single_range(weekdays, 7);
  if (!range) return {};
  return name_of(weekday(range->first)) + " to " + name_of(weekday(range->last));
}

std::string weekday_words(std::uint64_t weekdays, bool singular) {
  if (weekdays == all_weekdays) return "every day of the week";
  if (weekdays == monday_to_friday && !singular) return "weekdays";
  const std::string range = weekday_range(weekdays);
  return range.empty() ? listed(weekday_names(weekdays, singular ? "" : "s")) : range;
}

/// `first and third`, with those counted from the end last.
std::string ranks_words(std::vector<int> ranks) {
  std::ranges::sort(ranks, {}, [](int rank) { return std::pair{rank < 0, rank}; });
  Phrases words;
  for (const int rank : ranks) add_once(words, rank_words(rank));
  return listed(words);
}

/// `the first and third Monday and the last Friday`
std::string ranked_words(const std::vector<ast::RankedWeekday>& ranked, std::string_view conjunction) {
  std::map<unsigned, std::vector<int>> ranks;
  for (const auto& day : ranked) ranks[day.weekday.iso_encoding()].push_back(day.rank);
  std::vector<std::pair<std::string, Phrases>> shared;
  for (const auto& [day, its_ranks] : ranks) {
    std::string words = ranks_words(its_ranks);
    if (shared.empty() || shared.back().first != words) shared.emplace_back(std::move(words), Phrases{});
    shared.back().second.push_back(name_of(weekday{day}));
  }
  Phrases phrases;
  for (const auto& [words, days] : shared)
    phrases.push_back(fmt::format("the {} {}", words, listed(days, conjunction)));
  return listed(phrases, conjunction);
}

std::string month_day_name(int day) { return day > 0 ? ordinal(day) : rank_words(day) + " day"; }

/// `the 1st to 7th, 15th and last day`
std::string month_days_words(const Block& block, std::string_view conjunction) {
  std::uint64_t plain = 0;
  Phrases from_end;
  for (const auto [first, last] : block.days) {
    if (first > 0 && last >= first) {
      plain |= (std::uint64_t{2} << last) - (std::uint64_t{1} << first);
    } else if (first == last) {
      add_once(from_end, month_day_name(first));
    } else if (first < 0 && last == -1) {
      add_once(from_end, "last " + counted(-first, "day"));
    } else if (last > 0) {
      plain |= (std::uint64_t{2} << last) - 2;
      add_once(from_end, first == -1 ? "last day" : month_day_name(first) + " to the last day");
    } else {
      add_once(from_end, month_day_name(first) + " to the " + month_day_name(last));
    }
  }
  Phrases days;
  const std::vector<int> values = values_of(plain);
  if (stride_of(plain) == 2 && values.front() <= 2 && values.back() >= 30) {
    days.emplace_back(values.front() == 1 ? "odd-numbered days" : "even-numbered days");
  } else {
    days = number_phrases(plain, ordinal);
  }
  days.insert(days.end(), from_end.begin(), from_end.end());

  Phrases phrases;
  if (!days.empty()) phrases.push_back("the " + listed(days, conjunction));
  for (const auto [day] : block.nearest) {
    add_once(phrases, day == -1 ? "the last weekday" : "the weekday nearest the " + month_day_name(day));
  }
  for (const bool business : {true, false}) {
    std::vector<int> ranks;
    for (const auto& day : block.business) {
      if (day.skips_holidays == business) ranks.push_back(day.rank);
    }
    if (!ranks.empty()) add_once(phrases, "the " + ranks_words(ranks) + (business ? " business day" : " weekday"));
  }
  return listed(phrases, conjunction);
}

bool is_one_day(const Block& block) {
  return block.days.size() == 1 && block.days[0].first == block.days[0].last && block.days[0].first > 0 &&
         block.nearest.empty() && block.business.empty();
}

/// `when that is a Monday or the last Friday`
std::string weekday_condition(const Block& block) {
  Phrases kinds;
  if (block.weekdays == monday_to_friday) {
    kinds.emplace_back(block.workdays ? "a business day" : "a weekday");
  } else if (block.weekdays != 0) {
    kinds.push_back("a " + listed(weekday_names(block.weekdays, ""), "or"));
  }
  if (!block.ranked.empty()) kinds.push_back(ranked_words(block.ranked, "or"));
  return "when that is " + listed(kinds, "or");
}

/// `in even weeks`, `in weeks 51 to 2`
std::string in_weeks(const Block& block, std::string_view conjunction) {
  Phrases weeks;
  for (const auto [first, last, step] : block.weeks) {
    add_once(weeks, step != 1       ? (first % 2 == 0 ? "even weeks" : "odd weeks")
                    : first == last ? fmt::format("week {}", first)
                                    : fmt::format("weeks {} to {}", first, last));
  }
  return weeks.empty() ? "" : "in " + listed(weeks, conjunction) + " of the year";
}

std::string kind_words(const Block& block, const Voice& voice) {
  const std::string months = in_months(block.months);
  const std::string scope = of_months(block.months, voice);
  const bool any_weekday = !block.has_weekdays() || block.weekdays == all_weekdays;
  if (any_weekday) {
    if (!block.has_month_days()) return months.empty() && block.has_weekdays() ? "on every day of the week" : months;
    if (is_one_day(block) && std::has_single_bit(block.months))
      return fmt::format("on {} {}", block.days[0].first, scope);
    return fmt::format("on {} of {}", month_days_words(block, "and"), scope);
  }
  if (!block.has_month_days()) {
    Phrases phrases;
    if (block.weekdays != 0) {
      const std::string days = block.workdays ? "business days" : weekday_words(block.weekdays, voice.singular);
      phrases.push_back(spaced((days == weekday_range(block.weekdays) ? "from " : "on ") + days, months));
    }
    if (!block.ranked.empty()) phrases.push_back(fmt::format("on {} of {}", ranked_words(block.ranked, "and"), scope));
    return listed(phrases);
  }
  if (is_one_day(block) && block.ranked.empty() && std::has_single_bit(block.weekdays)) {
    return spaced(fmt::format("on {} the {}", weekday_words(block.weekdays, true), ordinal(block.days[0].first)),
                  months);
  }
  return fmt::format("on {} of {} {}", month_days_words(block, "or"), scope, weekday_condition(block));
}

/// The days of the month, weekdays, weeks and months of a block, which must all hold.
std::string narrowed_words(const Block& block, const Voice& voice) {
  return spaced(kind_words(block, voice), in_weeks(block, "and"));
}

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
  const bool forwards = move.value == ast::Else::next;
  const std::string words = fmt::format("{} {}", forwards ? "next" : "previous",
                                        move.business ? "business day" : fmt::format("day that is not {}", barred));
  return spaced(words, move.within_month
                           ? fmt::format("in the month, or else to the {} one", forwards ? "previous" : "next")
                           : "");
}

std::string month_list(std::uint64_t months, std::string_view conjunction) {
  Phrases names;
  for (const int month : values_of(months)) names.push_back(name_of(std::chrono::month(month)));
  return listed(names, conjunction);
}

std::string weekday_range_words(const Block& block) {
  const bool more = block.has_month_days() || !block.ranked.empty() || block.months != 0 || block.has_dates() ||
                    block.workdays || !block.weeks.empty();
  return more || !block.groups.empty() ? "" : weekday_range(block.weekdays);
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
