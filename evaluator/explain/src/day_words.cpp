// Days of the month, weekdays, weeks and months in English.
#include <fmt/format.h>

#include <bit>
#include <map>
#include <utility>

#include "set_words.hpp"

namespace sched::explaining {
namespace {

using std::chrono::weekday;

constexpr std::uint64_t saturday_and_sunday = 0x41;

/// `Monday to Friday`, if `values` are one range of three or more on a circle of `size` from bit 0. Else empty.
std::string circle_range(std::uint64_t values, int size, const auto& name) {
  const std::uint64_t firsts = values & ~(values << 1 | values >> (size - 1));
  if (std::popcount(values) < 3 || !std::has_single_bit(firsts)) return {};
  return name(lowest(firsts)) + " to " + name((lowest(firsts) + std::popcount(values) - 1) % size);
}

std::string weekday_range(std::uint64_t weekdays) {
  return circle_range(weekdays, 7, [](unsigned day) { return name_of(weekday{day}); });
}

std::string month_range(std::uint64_t months) {
  return circle_range(months >> 1, 12, [](unsigned month) { return name_of(std::chrono::month{month + 1}); });
}

std::string in_months(std::uint64_t months) {
  if (months == 0 || months == all_months) return {};
  const std::string range = month_range(months);
  return range.empty() ? "in " + month_list(months) : "from " + range;
}

/// What follows `the 1st of`.
std::string of_months(std::uint64_t months, const Voice& voice) {
  if (months == 0 || months == all_months) return voice.each_month;
  const std::string range = month_range(months);
  return range.empty() || std::popcount(months) <= 4 ? month_list(months) : "every month from " + range;
}

Phrases weekday_names(std::uint64_t weekdays, std::string_view ending) {
  Phrases names;
  // Sunday comes last, unless it leads into Monday.
  const unsigned first = (weekdays & (saturday_and_sunday | 2U)) == 3U ? 0 : 1;
  for (unsigned day = first; day < first + 7; ++day) {
    if (has_bit(weekdays, day % 7)) names.push_back(name_of(weekday{day}).append(ending));
  }
  return names;
}

std::string month_day_name(int day) { return day > 0 ? ordinal(day) : rank_words(day) + " day"; }

/// `the 1st to 7th, 15th and last day`
std::string month_days_words(const Block& block, std::string_view conjunction) {
  std::uint64_t plain = 0;
  Phrases from_end;
  for (const auto [first, last] : block.days) {
    if (first > 0 && last >= first) {
      plain |= bits(first, last);
    } else if (first == last) {
      add_once(from_end, month_day_name(first));
    } else if (first < 0 && last == -1) {
      add_once(from_end, "last " + counted(-first, "day"));
    } else if (last > 0) {
      plain |= bits(1, last);
      add_once(from_end, first == -1 ? "last day" : month_day_name(first) + " to the last day");
    } else {
      add_once(from_end, month_day_name(first) + " to the " + month_day_name(last));
    }
  }
  Phrases days;
  if (stride_of(plain) == 2 && lowest(plain) <= 2 && highest(plain) >= 30) {
    days.emplace_back(lowest(plain) == 1 ? "odd-numbered days" : "even-numbered days");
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

}  // namespace

std::string weekday_words(std::uint64_t weekdays, bool singular) {
  if (weekdays == all_weekdays) return "every day of the week";
  if (weekdays == monday_to_friday && !singular) return "weekdays";
  const std::string range = weekday_range(weekdays);
  return range.empty() ? listed(weekday_names(weekdays, singular ? "" : "s")) : range;
}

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

std::string in_weeks(const Block& block, std::string_view conjunction) {
  Phrases weeks;
  for (const auto [first, last, step] : block.weeks) {
    add_once(weeks, step != 1       ? (first % 2 == 0 ? "even weeks" : "odd weeks")
                    : first == last ? fmt::format("week {}", first)
                                    : fmt::format("weeks {} to {}", first, last));
  }
  return weeks.empty() ? "" : "in " + listed(weeks, conjunction) + " of the year";
}

std::string narrowed_words(const Block& block, const Voice& voice) {
  return spaced(kind_words(block, voice), in_weeks(block, "and"));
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

}  // namespace sched::explaining
