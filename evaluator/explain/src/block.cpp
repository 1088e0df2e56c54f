#include "block.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace sched::explaining {
namespace {

struct BlockBuilder {
  Block block;
  std::set<const NamedSet*> expanded;

  void add(const ResolvedSet& set) {
    for (const Term& term : set.terms) std::visit(*this, term.value);
  }

  void operator()(const ast::Time& time) { block.times.push_back(time.of_day); }
  void operator()(const ast::Window& window) { block.windows.push_back(window); }
  void operator()(const ast::WeeklyWindow& window) { block.groups.push_back({.weekly = window}); }
  void operator()(const ast::MonthDays& days) { block.days.push_back(days); }
  void operator()(const ast::NearestWeekday& day) { block.nearest.push_back(day); }
  void operator()(const ast::BusinessDay& day) { block.business.push_back(day); }
  void operator()(const ast::RankedWeekday& day) { block.ranked.push_back(day); }
  void operator()(const ast::SingleDate& date) { block.dates.push_back(date); }
  void operator()(const ast::DateRange& range) { block.date_ranges.push_back(range); }
  void operator()(const ResolvedSet& group) { block.groups.push_back(gather(group)); }
  void operator()(const ast::IsoWeeks& weeks) { block.weeks.push_back(weeks); }
  void operator()(const ShiftedSet& shifted) { block.shifted.push_back(shifted); }
  void operator()(const SetDifference& difference) { block.groups.push_back({.difference = difference}); }
  void operator()(const ast::Weekdays& range) {
    // Beside other weekdays, they are said apart.
    if (range.business != block.workdays && block.weekdays != 0) {
      block.groups.push_back(gather(ResolvedSet{{{range}}, {}}));
      return;
    }
    block.workdays = range.business;
    block.weekdays |= wrapping_bits(range.first.c_encoding(), range.last.c_encoding(), 7);
  }
  void operator()(const ast::Months& range) {
    block.months |= wrapping_bits(unsigned{range.first} - 1, unsigned{range.last} - 1, 12) << 1;
  }
  void operator()(const SetReference& reference) {
    if (!expanded.insert(reference.target.get()).second) return;
    const ResolvedSet& set = reference.target->set;
    if (reference.name.starts_with('%') && set.own.has(trait::groups))
      return block.groups.push_back({.calendar = reference.name});
    const SetTraits traits = set.own.has(trait::differences) ? set.all : set.own;
    if (traits.has(trait::month_days | trait::weekdays | trait::months | trait::iso_weeks | trait::times |
                   trait::groups))
      return add(set);
    block.date_sets.push_back(reference);
  }
};

/// `[[a b]]` allows what `[a b]` does.
Block unwrapped(Block block) {
  while (block.groups.size() == 1 && !block.groups[0].weekly && block.groups[0].calendar.empty() &&
         !block.groups[0].difference && block.weeks.empty() && !block.has_days() && !block.has_times() &&
         block.months == 0) {
    Block inner = std::move(block.groups.front());
    block = std::move(inner);
  }
  return block;
}

/// Where both blocks have one window within a day and no other time, the part that the two share.
std::optional<ast::Window> shared_window(const Block& a, const Block& b) {
  for (const Block* block : {&a, &b}) {
    if (!block->times.empty() || block->windows.size() != 1 || block->windows[0].closes < block->windows[0].opens)
      return {};
  }
  const ast::Window shared{std::max(a.windows[0].opens, b.windows[0].opens),
                           std::min(a.windows[0].closes, b.windows[0].closes)};
  return shared.opens <= shared.closes ? std::optional{shared} : std::nullopt;
}

/// Makes `into` allow only what both do, if one block can say that.
bool narrow(Block& into, const Block& other) {
  const auto only_times = [](const Block& block) {
    return !block.has_days() && block.months == 0 && block.weeks.empty() && block.groups.empty();
  };
  const auto has_alternatives = [](const Block& block) { return block.has_dates() || !block.groups.empty(); };
  if (into.has_times() && other.has_times()) {
    const auto window = shared_window(into, other);
    if (!window) return false;
    Block narrowed = into;
    narrowed.windows = {*window};
    Block untimed = other;
    untimed.windows.clear();
    if (!only_times(untimed) && !narrow(narrowed, untimed)) return false;
    into = std::move(narrowed);
    return true;
  }
  if (only_times(into) || only_times(other)) {
    Block times = into.has_times() ? into : other;
    if (only_times(into)) into = other;
    into.times = std::move(times.times);
    into.windows = std::move(times.windows);
    return true;
  }
  if (has_alternatives(into) || has_alternatives(other)) return false;
  if (into.has_month_days() && other.has_month_days()) return false;
  if (!into.weeks.empty() && !other.weeks.empty()) return false;
  if ((into.workdays || other.workdays) && into.has_weekdays() && other.has_weekdays()) return false;
  const auto meet = [](std::uint64_t a, std::uint64_t b) { return a != 0 && b != 0 ? a & b : a | b; };
  const std::uint64_t weekdays = meet(into.weekdays, other.weekdays);
  const std::uint64_t months = meet(into.months, other.months);
  if (into.has_weekdays() && other.has_weekdays() && (weekdays == 0 || !into.ranked.empty() || !other.ranked.empty())) {
    return false;
  }
  if (months == 0 && into.months != 0) return false;

  const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
  append(into.times, other.times);
  append(into.windows, other.windows);
  append(into.days, other.days);
  append(into.nearest, other.nearest);
  append(into.business, other.business);
  append(into.ranked, other.ranked);
  append(into.weeks, other.weeks);
  into.workdays |= other.workdays;
  into.weekdays = weekdays;
  into.months = months;
  return true;
}

}  // namespace

Block gather(std::span<const ResolvedSet> sets) {
  BlockBuilder builder;
  for (const ResolvedSet& set : sets) builder.add(set);
  return std::move(builder.block);
}

Block gather(const ResolvedSet& set) { return gather(std::span{&set, 1}); }

bool layers_times(std::span<const Block> allowed) {
  const auto timed = [](const Block& block) { return any_block({&block, 1}, &Block::has_times); };
  const auto twice = [](const Block& block) { return block.has_times() && any_block(block.groups, &Block::has_times); };
  return std::ranges::count_if(allowed, timed) > 1 || any_block(allowed, twice);
}

std::vector<Block> allowed_blocks(std::span<const ResolvedSet> sets) {
  std::vector<Block> blocks;
  for (const ResolvedSet& set : sets) {
    Block block = unwrapped(gather(set));
    if (blocks.empty() || !narrow(blocks.front(), block)) blocks.push_back(std::move(block));
  }
  return blocks;
}

bool is_leap_day(const Block& block) {
  using std::chrono::February;
  if (!block.groups.empty() || !block.date_ranges.empty() || !block.date_sets.empty() || block.has_weekdays())
    return false;
  if (!block.nearest.empty() || !block.business.empty() || !block.shifted.empty() || !block.weeks.empty()) return false;
  if (block.dates.empty())
    return block.months == 1U << unsigned{February} && block.days == std::vector<ast::MonthDays>{{29, 29}};
  const ast::SingleDate leap_day{ast::CalendarDate{.month = February, .day = std::chrono::day{29}}};
  return block.months == 0 && block.days.empty() && block.dates == std::vector{leap_day};
}

bool falls_yearly(const Block& block) {
  if (is_leap_day(block) || (block.has_month_days() && block.has_weekdays())) return false;
  if (!block.shifted.empty() || !block.weeks.empty()) return false;
  if (!block.groups.empty() || !block.date_ranges.empty() || !block.date_sets.empty() || block.weekdays != 0)
    return false;
  if (block.dates.empty()) return block.has_days() && block.months != 0 && std::popcount(block.months) <= 2;
  const auto yearly = [](const ast::Date& date) { return recurs(date) && !std::holds_alternative<ast::YearDay>(date); };
  return !block.has_month_days() && block.ranked.empty() && block.months == 0 &&
         std::ranges::all_of(block.dates, yearly, &ast::SingleDate::date);
}

}  // namespace sched::explaining
