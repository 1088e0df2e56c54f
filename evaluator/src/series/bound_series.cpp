#include "series/bound_series.hpp"

#include <bit>
#include <ranges>

#include "lists.hpp"
#include "sched/evaluator/resolved_rule.hpp"

namespace sched {
namespace evaluation {
namespace {

ast::SeriesTime start_of(const ast::Series& series, WallTime anchor) {
  return series.start.value_or({std::chrono::floor<std::chrono::seconds>(anchor)});
}

ast::RRule full_rule(const ast::Series& series, const ast::SeriesTime& start) {
  return with_defaults(series.rules.empty() ? ast::RRule{} : series.rules.front(), start);
}

/// For a time that has been resolved, and so is in the rule's zone or in UTC.
Instant instant_of(const ast::SeriesTime& time, const Zone& zone) {
  return time.zone.empty() ? series_instant(time.wall, zone) : to_instant(time.wall, {});
}

}  // namespace

Instant series_instant(WallTime wall, const Zone& zone) {
  const Zone::Resolution found = zone.resolve(wall);
  if (found.kind != Zone::Resolution::Kind::gap) return found.first;
  return to_instant(wall, zone.table().era_at(found.first).previous_offset);
}

BoundSeries::BoundSeries(const ast::RRule& rule, WallTime start)
    : times(rule, start),
      days(rule, day_of(start), times.size()),
      narrows_days_(days.has_table() || times.skips_days()) {}

BoundSeries::BoundSeries(const ast::Series& series, const Zone& zone, WallTime anchor,
                         std::optional<WallTime> counts_from)
    : BoundSeries(full_rule(series, start_of(series, anchor)), start_of(series, anchor).wall) {
  const ast::SeriesTime start = start_of(series, anchor);
  add_dates(series, zone, start);
  if (series.rules.empty()) {
    last = min_instant;
    return;
  }
  const ast::RRule& rule = series.rules.front();
  // With nothing to say where it begins, it reaches back as other rules do.
  if (!counts_from || rule.count) {
    first_wall = std::max<WallTime>(start.wall, counts_from.value_or(WallTime::min()));
    first = in_range(series_instant(first_wall, zone));
  }
  if (rule.until) last = in_range(last_instant(*rule.until, zone));
  if (rule.count && !has_no_times()) end_after(rule.count->value, first_wall, zone);
}

void BoundSeries::add_dates(const ast::Series& series, const Zone& zone, const ast::SeriesTime& start) {
  for (const ast::SeriesTime& time : series.excluded) {
    const Instant at = time.is_date ? zone.resolve(time.wall).first : instant_of(time, zone);
    excluded_.push_back({at, last_instant(time, zone), time.span});
  }
  join_ranges(excluded_, &Exclusion::first, &Exclusion::last);

  if (series.start && series.rules.empty()) added.push_back(series_instant(start.wall, zone));
  for (const ast::SeriesTime& time : series.added)
    added.push_back(time.is_date ? series_instant(time.wall + (start.wall - start.day()), zone)
                                 : instant_of(time, zone));
  sort_distinct(added);
  std::erase_if(added, [this](Instant at) { return exclusion_of(at) != nullptr; });
}

std::int64_t BoundSeries::count_on(Day day, TimeOfDay from, TimeOfDay to) const {
  std::int64_t count = 0;
  each_span(day, [&](TimeOfDay begin, TimeOfDay end, TimeOfDay origin) {
    begin = std::max(begin, from);
    end = std::min(end, to);
    if (begin <= end) count += times.ticks().count(begin - origin, end - origin);
  });
  return count;
}

/// COUNT is about the rule's own wall times, whatever EXDATE, `not` or the clocks make of them.
void BoundSeries::end_after(std::int64_t count, WallTime from, const Zone& zone) {
  const Day first_day = day_of(from);
  const std::int64_t daily = varies() ? 0 : times.count(first_day);
  const auto days_of = [&](const Month& month) -> DayMask {
    const DayMask plain = days.kinds().all_hold(month) & days.counted().days(month);
    return plain == 0 ? 0 : plain & narrowed_days(month) & month.between(first_day, final_day);
  };
  for (Month month = Month::of(first_day); month.first <= final_day; month = month.next()) {
    DayMask left = days_of(month);
    if (const std::int64_t all = daily * std::popcount(left); !varies() && all < count && month.first > first_day) {
      count -= all;
      continue;
    }
    for (; left != 0; left &= left - 1) {
      const Day day = month.first + std::countr_zero(left);
      const TimeOfDay begin = day == first_day ? time_of(from) : 0;
      const std::int64_t found = begin != 0 || days.picks_times() ? count_on(day, begin, day_length)
                                 : varies()                       ? times.count(day)
                                                                  : daily;
      if (found < count) {
        count -= found;
        continue;
      }
      const auto too_early = [&](int second) { return count_on(day, begin, second * second_length) < count; };
      const auto seconds = std::views::iota(0, day_length / second_length);
      last_wall = midnight_of(day) + std::chrono::seconds{*std::ranges::partition_point(seconds, too_early)};
      last = in_range(series_instant(last_wall, zone));
      last = std::max(last, end_of_shifted_times(zone.table().era_at(last)) - Duration{1});
      return;
    }
  }
}

}  // namespace evaluation

Instant last_instant(const ast::SeriesTime& time, const Zone& zone) {
  if (!time.is_date) return evaluation::instant_of(time, zone);
  return zone.resolve(time.day() + std::chrono::days{1}).first - Duration{1};
}

}  // namespace sched
