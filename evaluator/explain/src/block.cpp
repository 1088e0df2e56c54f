#include "block.hpp"

#include <algorithm>
#include <set>

namespace sched::explaining {
namespace {

using SeenSets = std::set<const ast::Set*>;

bool only_dates(const ast::Set& set, const SetLibrary& library, SeenSets& seen) {
  if (!seen.insert(&set).second) return true;
  return std::ranges::all_of(set.items, [&](const ast::Item& item) {
    if (const auto* name = std::get_if<ast::SetName>(&item.value)) {
      const ast::Set* named = library.find(name->name);
      return named != nullptr && only_dates(*named, library, seen);
    }
    return std::holds_alternative<ast::SingleDate>(item.value) || std::holds_alternative<ast::DateRange>(item.value);
  });
}

struct Gatherer {
  const SetLibrary* library = nullptr;
  Block block;
  SeenSets expanded;

  void add(const ast::Set& set) {
    for (const ast::Item& item : set.items) std::visit(*this, item.value);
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
  void operator()(const ast::Set& group) { block.groups.push_back(gather({&group, 1}, library)); }
  void operator()(const ast::Weekdays& range) {
    for (auto day = range.first; day != range.last; ++day) block.weekdays |= 1U << day.c_encoding();
    block.weekdays |= 1U << range.last.c_encoding();
  }
  void operator()(const ast::Months& range) {
    for (auto month = range.first; month != range.last; ++month) block.months |= 1U << unsigned{month};
    block.months |= 1U << unsigned{range.last};
  }
  void operator()(const ast::SetName& name) {
    const ast::Set* set = library != nullptr ? library->find(name.name) : nullptr;
    if (set == nullptr || !expanded.insert(set).second) return;
    if (SeenSets seen; only_dates(*set, *library, seen)) {
      block.date_sets.push_back(name.name);
    } else {
      add(*set);
    }
  }
};

/// `[[a b]]` allows what `[a b]` does.
Block unwrapped(Block block) {
  while (block.groups.size() == 1 && !block.groups[0].weekly && !block.has_days() && !block.has_times() &&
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
    return !block.has_days() && block.months == 0 && block.groups.empty();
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
  into.weekdays = weekdays;
  into.months = months;
  return true;
}

constexpr std::uint64_t all_month_days = 0xffff'fffe;

}  // namespace

Block gather(std::span<const ast::Set> sets, const SetLibrary* library) {
  Gatherer gatherer{library};
  for (const ast::Set& set : sets) gatherer.add(set);
  return std::move(gatherer.block);
}

std::vector<Block> allowed_blocks(const ast::Rule& rule, const SetLibrary* library) {
  std::vector<Block> blocks;
  for (const ast::Set& set : rule.allowed) {
    Block block = unwrapped(gather({&set, 1}, library));
    if (blocks.empty() || !narrow(blocks.front(), block)) blocks.push_back(std::move(block));
  }
  return blocks;
}

bool is_leap_day(const Block& block) {
  using std::chrono::February;
  if (!block.groups.empty() || !block.date_ranges.empty() || !block.date_sets.empty() || block.has_weekdays())
    return false;
  if (!block.nearest.empty() || !block.business.empty()) return false;
  if (block.dates.empty())
    return block.months == 1U << unsigned{February} && block.days == std::vector<ast::MonthDays>{{29, 29}};
  const ast::SingleDate leap_day{ast::CalendarDate{.month = February, .day = std::chrono::day{29}}};
  return block.months == 0 && block.days.empty() && block.dates == std::vector{leap_day};
}

ast::Set cron_days(const ast::Cron& cron) {
  using std::chrono::month;
  using std::chrono::weekday;
  ast::Set set;
  const auto add = [&](auto value) { set.items.push_back({value}); };
  const bool every_day = cron.day.values == all_month_days;
  const bool every_weekday = cron.weekday.values == all_weekdays;
  if (!every_day && !(cron.either_day() && every_weekday)) {
    for (const Stretch days : stretches_of(cron.day.values)) add(ast::MonthDays{days.first, days.last});
    for (const int n : values_of(cron.days_before_last)) add(ast::MonthDays{-1 - n, -1 - n});
    for (const int n : values_of(cron.nearest_weekdays)) add(ast::NearestWeekday{n == 0 ? -1 : n});
  }
  if (!every_weekday && !(cron.either_day() && every_day)) {
    for (const Stretch days : stretches_of(cron.weekday.values)) {
      add(ast::Weekdays{weekday(days.first), weekday(days.last)});
    }
    for (const int n : values_of(cron.ranked_weekdays)) add(ast::RankedWeekday{n < 8 ? -1 : n / 8, weekday(n % 8)});
  }
  if (cron.month.values != all_months) {
    for (const Stretch months : stretches_of(cron.month.values)) {
      add(ast::Months{month(months.first), month(months.last)});
    }
  }
  return set;
}

}  // namespace sched::explaining
