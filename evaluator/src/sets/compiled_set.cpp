#include "sets/compiled_set.hpp"

#include <algorithm>

#include "lists.hpp"

namespace sched::evaluation {
namespace {

/// A block's own times hold on every day, so also on those before and after its group's.
void add_overlaps(std::span<const TimeRange> of_group, std::span<const TimeRange> of_block,
                  std::vector<TimeRange>& windows) {
  for (const TimeRange& inner : of_group) {
    for (const TimeRange& outer : of_block) {
      for (const TimeOfDay shift : {-day_length, 0, day_length}) {
        const TimeRange both{std::max(inner.opens, outer.opens + shift), std::min(inner.closes, outer.closes + shift)};
        if (both.opens <= both.closes) windows.push_back(both);
      }
    }
  }
}

}  // namespace

void CompiledSet::seal() {
  dates.seal();
  groups.seal();
  sort_distinct(times);

  if (!kinds.empty() || dates.empty()) extent_ = Extent::every_year(kinds.months());
  for (const auto& part : dates) extent_ |= part->extent();
}

DayMask CompiledSet::holidays(const Month& month, const DayContext& context) const {
  DayMask days = 0;
  if (kinds.needs_holidays()) {
    for (const SharedMasks& set : context.forbidden) days |= Dates::days(set->dates, month, context.today);
  }
  return days;
}

/// Those that it allows without its groups.
DayMask CompiledSet::own_days(const Month& month, const DayContext& context) const {
  if (!has_own_days()) return groups.empty() && !times.empty() ? month.all() : 0;
  const DayMask days = kinds.empty() ? 0 : kinds.all_hold(month, holidays(month, context));
  return dates.empty() ? days : days | Dates::days(dates, month, context.today);
}

/// Those of a forbidden group, in which weekdays narrow the dates beside them.
DayMask CompiledSet::narrowed_days(const Month& month, const DayContext& context) const {
  if (dates.empty() || !kinds.names_weekdays()) return own_days(month, context);
  return kinds.all_hold(month, holidays(month, context)) & Dates::days(dates, month, context.today);
}

DayMask CompiledSet::allowed_days(const Month& month, const DayContext& context) const {
  DayMask days = own_days(month, context);
  groups.each_near(Extent::of(month), [&](const CompiledSet& group) { days |= group.own_days(month, context); });
  return days;
}

MonthMask CompiledSet::possible_months(bool leap) const {
  if (!has_own_days() && groups.empty()) return all_months;
  MonthMask months = kinds.empty() ? 0 : kinds.possible_months(leap);
  for (const auto& part : dates) months |= part->extent().months;
  for (const SharedMasks& group : groups) months |= group->possible_months(leap);
  return months;
}

void CompiledSet::add_allowed_windows(const Month& month, Day day, const DayContext& context, TimeRange untimed,
                                      std::vector<TimeRange>& windows) const {
  const auto holds = [&](const CompiledSet& set) { return has_bit(set.own_days(month, context), day - month.first); };
  bool whole_day = holds(*this);
  groups.each_near(Extent::of(month, day), [&](const CompiledSet& group) {
    if (!holds(group)) return;
    if (group.times.empty()) {
      whole_day = true;
    } else if (times.empty()) {
      append(windows, group.times);
    } else {
      add_overlaps(group.times, times, windows);
    }
  });
  if (!whole_day) return;
  if (times.empty()) windows.push_back(untimed);
  append(windows, times);
}

DayMask CompiledSet::forbidden_days(const Month& month, const DayContext& context) const {
  DayMask days = kinds.empty() ? 0 : kinds.any_holds(month, holidays(month, context));
  if (!dates.empty()) days |= Dates::days(dates, month, context.today);
  groups.each_near(Extent::of(month), [&](const CompiledSet& group) {
    if (group.times.empty() || group.fills_day) days |= group.narrowed_days(month, context);
  });
  return days;
}

void CompiledSet::add_forbidden_windows(const Month& month, Day day, const DayContext& context,
                                        std::vector<TimeRange>& windows) const {
  groups.each_near(Extent::of(month, day), [&](const CompiledSet& group) {
    if (!group.times.empty() && has_bit(group.narrowed_days(month, context), day - month.first))
      append(windows, group.times);
  });
}

void CompiledSet::add_dates(std::vector<const Dates*>& all) const {
  for (const auto& part : dates) all.push_back(part.get());
  for (const SharedMasks& group : groups) group->add_dates(all);
}

}  // namespace sched::evaluation
