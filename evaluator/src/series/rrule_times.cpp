#include "series/rrule_times.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "lists.hpp"

namespace sched::evaluation {

std::vector<int> picked_places(std::span<const int> positions, int size) {
  std::vector<int> places;
  for (const int position : positions) {
    if (const int place = position > 0 ? position - 1 : size + position; place >= 0 && place < size)
      places.push_back(place);
  }
  sort_distinct(places);
  return places;
}

RRuleTimes::RRuleTimes(const ast::RRule& rule, WallTime start) : unit_(static_cast<TimeOfDay>(rule.unit().count())) {
  if (unit_ == day_length && rule.positions.empty()) unit_ = hour_length;
  ticks_.period = std::int64_t{unit_} * (rule.frequency < ast::Frequency::daily ? rule.interval : 1);
  origin_ = start - Duration{time_of(start) % unit_};

  const auto take = [this](const std::vector<int>& given, TimeOfDay unit, std::vector<int>& within,
                           std::uint64_t& chosen) {
    if (given.empty()) return;
    if (unit < unit_) {
      within = given;
    } else {
      chosen = ast::bits_of(given);
      grain_ = unit;
    }
  };
  take(rule.hours, hour_length, hours_, chosen_hours_);
  take(rule.minutes, minute_length, minutes_, chosen_minutes_);
  take(rule.seconds, second_length, seconds_, chosen_seconds_);

  if (!rule.positions.empty() && rule.frequency <= ast::Frequency::daily) {
    for (const int place : picked_places(rule.positions, size())) offsets_.push_back(time_at(place));
  } else if (size() == 1) {
    offsets_ = {time_at(0)};
  } else if (rule.positions.empty()) {
    offsets_ = {0};
    ticks_.minutes = ast::bits_of(minutes_);
    ticks_.seconds = ast::bits_of(seconds_);
  }

  if (!drifts() || grain_ == day_length) return;
  chosen_by_phase_.resize(static_cast<std::size_t>(std::min<std::int64_t>(ticks_.period, day_length) / unit_));
  std::size_t place = 0;
  for (TimeOfDay time = 0; time < day_length; time += unit_) {
    if (is_chosen(time)) ++chosen_by_phase_[place];
    if (++place == chosen_by_phase_.size()) place = 0;
  }
}

TimeOfDay RRuleTimes::time_at(int place) const {
  const auto index = static_cast<std::size_t>(place);
  return hours_[index / seconds_.size() / minutes_.size()] * hour_length +
         minutes_[index / seconds_.size() % minutes_.size()] * minute_length +
         seconds_[index % seconds_.size()] * second_length;
}

std::int64_t RRuleTimes::chosen_periods(std::int64_t its_phase) const {
  if (its_phase >= day_length) return 0;
  if (!chosen_by_phase_.empty()) return chosen_by_phase_[static_cast<std::size_t>(its_phase / unit_)];
  std::int64_t periods = 0;
  each_window(its_phase, [&](TimeOfDay first, TimeOfDay last) { periods += (last - first) / ticks_.period + 1; });
  return periods;
}

bool RRuleTimes::is_empty() const {
  if (offsets_.empty()) return true;
  // The phases of any two days differ by a multiple of this.
  const std::int64_t step = std::gcd<std::int64_t>(ticks_.period, day_length);
  for (std::int64_t one = phase(0) % step; one < std::min<std::int64_t>(ticks_.period, day_length); one += step) {
    if (chosen_periods(one) != 0) return false;
  }
  return true;
}

std::int64_t RRuleTimes::count(Day day) const {
  return chosen_periods(phase(day)) * std::ssize(offsets_) * std::popcount(ticks_.minutes) *
         std::popcount(ticks_.seconds);
}

DayMask RRuleTimes::days(const Month& month) const {
  const std::int64_t daily_loss = day_length % ticks_.period;
  std::int64_t its_phase = phase(month.first);
  DayMask found = 0;
  for (int day = 0; day < month.length; ++day) {
    if (its_phase < day_length && (chosen_by_phase_.empty() || chosen_periods(its_phase) != 0)) found |= 1U << day;
    its_phase += (its_phase < daily_loss ? ticks_.period : 0) - daily_loss;
  }
  return found;
}

}  // namespace sched::evaluation
