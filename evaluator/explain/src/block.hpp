// A set's items sorted by kind, which is how its wording goes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sched/evaluator/resolved_rule.hpp"
#include "words.hpp"

namespace sched::explaining {

inline constexpr std::uint64_t all_weekdays = 0x7f;
inline constexpr std::uint64_t monday_to_friday = 0x3e;
inline constexpr std::uint64_t all_month_days = 0xffff'fffe;
inline constexpr std::uint64_t all_months = 0x1ffe;

struct Block {
  std::vector<Duration> times;
  std::vector<ast::Window> windows;
  std::vector<ast::MonthDays> days;
  std::vector<ast::NearestWeekday> nearest;
  std::vector<ast::BusinessDay> business;
  std::uint64_t weekdays = 0;  ///< Sunday is bit 0.
  std::vector<ast::RankedWeekday> ranked;
  std::uint64_t months = 0;  ///< January is bit 1.
  std::vector<ast::SingleDate> dates;
  std::vector<ast::DateRange> date_ranges;
  std::vector<SetReference> date_sets;  ///< Names that stand for dates alone. Other names are replaced by their items.
  std::vector<Block> groups;
  std::optional<ast::WeeklyWindow> weekly;  ///< Only as all that a group holds.
  std::vector<ast::IsoWeeks> weeks;
  std::vector<ShiftedSet> shifted;
  std::optional<SetDifference> difference;  ///< Only as all that a group holds.
  std::string calendar;   ///< A file with timed events, which are too many to list. Only as all that a group holds.
  bool workdays = false;  ///< `weekdays` stands for the business days.

  [[nodiscard]] bool has_times() const {
    return !times.empty() || !windows.empty() || weekly || !calendar.empty() ||
           (difference && difference->kept->all.has(trait::times));
  }
  [[nodiscard]] bool has_month_days() const { return !days.empty() || !nearest.empty() || !business.empty(); }
  [[nodiscard]] bool has_weekdays() const { return weekdays != 0 || !ranked.empty(); }
  [[nodiscard]] bool has_dates() const {
    return !dates.empty() || !date_ranges.empty() || !date_sets.empty() || !shifted.empty();
  }
  /// Whether it names days itself; months are not days.
  [[nodiscard]] bool has_days() const {
    return has_month_days() || has_weekdays() || has_dates() || weekly || difference || !calendar.empty();
  }
};

/// Whether `test` holds for one of the blocks or of their groups.
template <class Test>
bool any_block(std::span<const Block> blocks, const Test& test) {
  for (const Block& block : blocks) {
    if (std::invoke(test, block) || any_block(block.groups, test)) return true;
  }
  return false;
}

/// The items of all the sets, as one block.
Block gather(std::span<const ResolvedSet> sets);
Block gather(const ResolvedSet& set);

/// The allowed clauses in as few blocks as say the same. All must hold.
std::vector<Block> allowed_blocks(std::span<const ResolvedSet> sets);

/// Whether several of their windows must hold at once, so that none of them alone says where they open.
bool layers_times(std::span<const Block> allowed);

/// Whether a block's only day is 29 February.
bool is_leap_day(const Block& block);
/// Whether its days are dates that come back each year, and its words do not say so.
bool falls_yearly(const Block& block);

}  // namespace sched::explaining
