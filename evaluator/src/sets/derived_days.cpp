// Days that follow from other sets: business days, offsets and differences.
#include <bit>
#include <cstdlib>
#include <utility>

#include "sets/compiled_set.hpp"

namespace sched::evaluation {
namespace {

/// An offset looks no further, however few business days there are.
constexpr int most_offset_months = 25;

DayMask days_counted_by(const ast::DayOffset& offset, const Month& month, const DayContext& context) {
  switch (offset.unit) {
    case ast::DayOffset::Unit::business_day:
      return context.business_days(month);
    case ast::DayOffset::Unit::weekday:
      return month.on(working_week);
    case ast::DayOffset::Unit::named_weekday:
      return month.on(1U << offset.named.c_encoding());
    default:
      return month.all();
  }
}

}  // namespace

// Neither `workdays` nor a holiday can depend on itself: within them, business days have their plain meaning.

DayMask DayContext::working_days(const Month& month) const {
  return workdays != nullptr ? workdays->allowed_days(month, {.today = today}) : month.on(working_week);
}

DayMask DayContext::business_days(const Month& month) const {
  DayMask days = working_days(month);
  for (const SharedMasks& set : forbidden) days &= ~set->holidays(month, {.today = today, .workdays = workdays});
  return days;
}

DayMask ShiftedMasks::days(const Month& month, const DayContext& context) const {
  const bool forwards = offset.count > 0;
  const int count = std::abs(offset.count);
  const DayMask targets = days_counted_by(offset, month, context);
  std::uint32_t ranks = 0;  // Among `targets`, from the end of the month at which the offset comes in.
  Month source = month;
  DayMask counted = targets;
  // `outside` is how many counted days lie from the far end of `source` to that end of `month`.
  for (int outside = 0, months = 0; months < most_offset_months; ++months) {
    if (count - outside <= std::popcount(targets)) {
      each_bit(base->allowed_days(source, context), [&](int day) {
        const int rank = count - outside + std::popcount(counted & (forwards ? bits(0, day) : bits(day, 31)));
        if (rank >= 1 && rank <= 31) ranks |= 1U << (rank - 1);
      });
    }
    if (outside >= count) break;
    source = source.next(forwards ? -1 : 1);
    counted = days_counted_by(offset, source, context);
    outside += std::popcount(counted);
  }
  return forwards ? pick_lowest(targets, ranks) : pick_highest(targets, ranks);
}

DayMask MaskDifference::rest_of(DayMask days, const Month& month, DayContext context) const {
  context.counted = nullptr;
  return days == 0 ? 0 : days & ~removed->forbidden_days(month, context);
}

std::vector<TimeRange> MaskDifference::rest_of(std::vector<TimeRange> windows, Day day, DayContext context) const {
  const Month month = Month::of(day);
  if (windows.empty() || rest_of(month.between(day, day), month, context) == 0) return {};
  context.counted = nullptr;
  for (int later = -1; later <= 1 && removed->traits.has(trait::times); ++later) {
    std::vector<TimeRange> gaps = removed->times;
    removed->add_forbidden_windows(Month::of(day + later), day + later, context, gaps);
    for (const TimeRange& gap : gaps) {
      const TimeOfDay opens = gap.opens + later * day_length;
      const TimeOfDay closes = gap.closes + later * day_length;
      for (const TimeRange& window : std::exchange(windows, {})) {
        if (window.opens < opens) windows.push_back({window.opens, std::min(window.closes, opens - 1), window.cut});
        const TimeOfDay resumes = std::max(window.opens, closes + 1);
        if (resumes <= window.closes) windows.push_back({resumes, window.closes, window.cut + resumes - window.opens});
      }
    }
  }
  return windows;
}

}  // namespace sched::evaluation
