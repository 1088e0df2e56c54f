#include "sets/compiled_set.hpp"

namespace sched::evaluation {

SetTraits& SetTraits::operator|=(const SetTraits& other) {
  days |= other.days;
  months |= other.months;
  times |= other.times;
  windows |= other.windows;
  overnight |= other.overnight;
  timed_groups |= other.timed_groups;
  easter |= other.easter;
  far_from_easter |= other.far_from_easter;
  relative |= other.relative;
  return *this;
}

DayMask CompiledSet::holidays(const Month& month, const DayContext& context) const {
  DayMask days = 0;
  if (kinds.needs_holidays()) {
    for (const SharedSet& set : context.forbidden) days |= Dates::days(set->dates, month, context.today);
  }
  return days;
}

/// Those that it allows without its groups.
DayMask CompiledSet::own_days(const Month& month, const DayContext& context) const {
  if (kinds.empty() && dates.empty()) return groups.empty() && !times.empty() ? month.all() : 0;
  const DayMask days = kinds.empty() ? 0 : kinds.all_hold(month, holidays(month, context));
  return dates.empty() ? days : days | Dates::days(dates, month, context.today);
}

DayMask CompiledSet::allowed_days(const Month& month, const DayContext& context) const {
  DayMask days = own_days(month, context);
  for (const SharedSet& group : groups) days |= group->own_days(month, context);
  return days;
}

MonthMask CompiledSet::possible_months(bool leap) const {
  if (kinds.empty() && dates.empty() && groups.empty()) return all_months;
  MonthMask months = kinds.empty() ? 0 : kinds.possible_months(leap);
  for (const Dates::Shared& part : dates) months |= part->months();
  for (const SharedSet& group : groups) months |= group->possible_months(leap);
  return months;
}

void CompiledSet::add_allowed_windows(const Month& month, Day day, const DayContext& context, Window untimed,
                                      std::vector<Window>& windows) const {
  const auto holds = [&](const CompiledSet& set) { return has_bit(set.own_days(month, context), day - month.first); };
  bool whole_day = holds(*this);
  for (const SharedSet& group : groups) {
    if (!holds(*group)) continue;
    if (group->times.empty()) {
      whole_day = true;
    } else if (times.empty()) {
      windows.insert(windows.end(), group->times.begin(), group->times.end());
    } else {
      // The block's own times hold on every day, so also on those before and after the group's.
      for (const Window& inner : group->times) {
        for (const Window& outer : times) {
          for (const TimeOfDay shift : {-day_length, 0, day_length}) {
            const Window both{std::max(inner.opens, outer.opens + shift), std::min(inner.closes, outer.closes + shift)};
            if (both.opens <= both.closes) windows.push_back(both);
          }
        }
      }
    }
  }
  if (!whole_day) return;
  if (times.empty()) windows.push_back(untimed);
  windows.insert(windows.end(), times.begin(), times.end());
}

DayMask CompiledSet::forbidden_days(const Month& month, const DayContext& context) const {
  DayMask days = kinds.empty() ? 0 : kinds.any_holds(month, holidays(month, context));
  if (!dates.empty()) days |= Dates::days(dates, month, context.today);
  for (const SharedSet& group : groups) {
    if (group->times.empty()) days |= group->own_days(month, context);
  }
  return days;
}

void CompiledSet::add_forbidden_windows(const Month& month, Day day, const DayContext& context,
                                        std::vector<Window>& windows) const {
  for (const SharedSet& group : groups) {
    if (!group->times.empty()) group->add_allowed_windows(month, day, context, {}, windows);
  }
}

void CompiledSet::add_landmarks(std::vector<int>& years) const {
  for (const Dates::Shared& part : dates) part->add_landmarks(years);
  for (const SharedSet& group : groups) group->add_landmarks(years);
}

}  // namespace sched::evaluation
