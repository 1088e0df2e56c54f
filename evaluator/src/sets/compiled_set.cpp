#include "sets/compiled_set.hpp"

#include <algorithm>
#include <utility>

#include "lists.hpp"
#include "rules/counted_units.hpp"

namespace sched::evaluation {
namespace {

/// A block's own times hold on every day, so also on those before and after its group's.
void add_overlaps(std::span<const TimeRange> of_group, std::span<const TimeRange> of_block,
                  std::vector<TimeRange>& windows) {
  for (const TimeRange& inner : of_group) {
    for (const TimeRange& outer : of_block) {
      for (const TimeOfDay shift : {-day_length, 0, day_length}) {
        TimeRange both{std::max(inner.opens, outer.opens + shift), std::min(inner.closes, outer.closes + shift)};
        if (inner.cut != 0) both.cut = both.opens - std::max(inner.opens - inner.cut, outer.opens + shift);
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
  if (!shifts.empty() || !differences.empty()) extent_ = Extent::every_year(all_months);
  for (const auto& part : dates) extent_ |= part->extent();
}

DayMask CompiledSet::holidays(const Month& month, const DayContext& context) const {
  DayMask days = dates.empty() ? 0 : Dates::days(dates, month, context.today);
  for (const ShiftedMasks& shift : shifts) {
    if (shift.offset.unit != ast::DayOffset::Unit::business_day && !shift.base->traits.has(trait::workdays))
      days |= shift.days(month, context);
  }
  for (const MaskDifference& rest : differences)
    days |= rest.rest_of(rest.kept->holidays(month, context), month, context);
  return days;
}

DayMask CompiledSet::date_days(const Month& month, const DayContext& context) const {
  DayMask days = dates.empty() ? 0 : Dates::days(dates, month, context.today);
  if (context.counted != nullptr) days &= context.counted->days(month);
  for (const ShiftedMasks& shift : shifts) days |= shift.days(month, context);
  return days;
}

/// Those that it allows without its groups and differences.
DayMask CompiledSet::listed_days(const Month& month, const DayContext& context) const {
  if (!has_own_days()) return groups.empty() && !times.empty() ? month.all() : 0;
  DayMask days = kinds.empty() ? 0 : kinds.all_hold(month, context);
  if (context.counted != nullptr) days &= context.counted->days(month);
  return has_dates() ? days | date_days(month, context) : days;
}

/// Those that it allows without its groups.
DayMask CompiledSet::own_days(const Month& month, const DayContext& context) const {
  DayMask days = listed_days(month, context);
  for (const MaskDifference& rest : differences)
    days |= rest.rest_of(rest.kept->allowed_days(month, context), month, context);
  return days;
}

/// Those of a forbidden group, in which weekdays narrow the dates beside them.
DayMask CompiledSet::narrowed_days(const Month& month, const DayContext& context) const {
  if (!has_dates() || !kinds.names_weekdays()) return own_days(month, context);
  return kinds.all_hold(month, context) & date_days(month, context);
}

DayMask CompiledSet::allowed_days(const Month& month, const DayContext& context) const {
  DayMask days = own_days(month, context);
  groups.each_near(Extent::of(month), [&](const CompiledSet& group) { days |= group.own_days(month, context); });
  return days;
}

MonthMask CompiledSet::possible_months(bool leap) const {
  if ((!has_own_days() && groups.empty()) || !shifts.empty()) return all_months;
  MonthMask months = kinds.empty() ? 0 : kinds.possible_months(leap);
  for (const auto& part : dates) months |= part->extent().months;
  for (const SharedMasks& group : groups) months |= group->possible_months(leap);
  for (const MaskDifference& rest : differences) months |= rest.kept->possible_months(leap);
  return months;
}

void CompiledSet::add_allowed_windows(const Month& month, Day day, const DayContext& context, TimeRange untimed,
                                      std::vector<TimeRange>& windows) const {
  const auto holds = [&](const CompiledSet& set) {
    return has_bit(set.listed_days(month, context), day - month.first);
  };
  bool whole_day = holds(*this);
  const auto narrow = [&](std::span<const TimeRange> inner) {
    times.empty() ? append(windows, inner) : add_overlaps(inner, times, windows);
  };
  const auto narrow_found = [&](std::vector<TimeRange> inner) {
    whole_day = std::erase(inner, untimed) > 0 || whole_day;
    narrow(inner);
  };
  const auto windows_of = [&](const CompiledSet& set) {
    std::vector<TimeRange> inner;
    set.add_allowed_windows(month, day, context, untimed, inner);
    return inner;
  };
  groups.each_near(Extent::of(month, day), [&](const CompiledSet& group) {
    if (!group.differences.empty()) return narrow_found(windows_of(group));
    if (!holds(group)) return;
    whole_day = whole_day || group.times.empty();
    narrow(group.times);
  });
  for (const MaskDifference& rest : differences) narrow_found(rest.rest_of(windows_of(*rest.kept), day, context));
  if (!whole_day) return;
  if (times.empty()) windows.push_back(untimed);
  append(windows, times);
}

DayMask CompiledSet::forbidden_days(const Month& month, const DayContext& context) const {
  DayMask days = kinds.empty() ? 0 : kinds.any_holds(month, context);
  if (has_dates()) days |= date_days(month, context);
  groups.each_near(Extent::of(month), [&](const CompiledSet& group) {
    if ((group.times.empty() || group.fills_day) && !group.has_timed_difference())
      days |= group.narrowed_days(month, context);
  });
  for (const MaskDifference& rest : differences) {
    if (!rest.removed->traits.has(trait::times))
      days |= rest.rest_of(rest.kept->forbidden_days(month, context), month, context);
  }
  return days;
}

void CompiledSet::add_forbidden_windows(const Month& month, Day day, const DayContext& context,
                                        std::vector<TimeRange>& windows) const {
  groups.each_near(Extent::of(month, day), [&](const CompiledSet& group) {
    if (group.has_timed_difference()) return group.add_allowed_windows(month, day, context, all_day, windows);
    if (!group.times.empty() && has_bit(group.narrowed_days(month, context), day - month.first))
      append(windows, group.times);
  });
  for (const MaskDifference& rest : differences) {
    std::vector<TimeRange> inner = rest.kept->times;
    rest.kept->add_forbidden_windows(month, day, context, inner);
    if (rest.removed->traits.has(trait::times) && has_bit(rest.kept->forbidden_days(month, context), day - month.first))
      inner.push_back(all_day);
    append(windows, rest.rest_of(std::move(inner), day, context));
  }
}

void CompiledSet::add_dates(std::vector<const Dates*>& all) const {
  for (const auto& part : dates) all.push_back(part.get());
  for (const SharedMasks& group : groups) group->add_dates(all);
  for (const ShiftedMasks& shift : shifts) shift.base->add_dates(all);
  for (const auto& [kept, removed] : differences) {
    kept->add_dates(all);
    removed->add_dates(all);
  }
}

}  // namespace sched::evaluation
