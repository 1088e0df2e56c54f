// When within a day a rule fires: an endless pattern of ticks, and the spans of the day in which they count.
#pragma once

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <cstdint>

#include "civil.hpp"

namespace sched::evaluation {

/// Ticks that are `step` apart, for as long as `length` from the first of them.
struct EvenTicks {
  std::int64_t step = 1;
  std::int64_t length = 0;
};

/// The same for the bits of `mask`, from its lowest on.
inline EvenTicks even_bits(std::uint64_t mask) {
  mask >>= std::countr_zero(mask);
  if (mask == 1) return {};
  const int step = 1 + std::countr_zero(mask >> 1);
  return {step, std::countr_zero(mask ^ mask >> step) + step - 1};
}

/// A tick at `k * period + minute + second` for every whole k and every chosen minute and second, which together are
/// less than the period. Times are milliseconds from the pattern's origin.
struct Ticks {
  std::int64_t period = day_length;
  std::uint64_t minutes = 1;
  std::uint64_t seconds = 1;

  /// One tick to a period, at its beginning.
  [[nodiscard]] bool plain() const { return (minutes | seconds) == 1; }

  /// The first at or after `time`.
  [[nodiscard]] std::int64_t next(std::int64_t time) const {
    const std::int64_t into = modulo(time, period);
    if (plain()) return into == 0 ? time : time - into + period;
    return time - into + next_within(into);
  }

  /// The last at or before `time`.
  [[nodiscard]] std::int64_t previous(std::int64_t time) const {
    const std::int64_t into = modulo(time, period);
    if (plain()) return time - into;
    const auto passed = static_cast<int>(std::min<std::int64_t>(into, hour_length - 1)) / second_length;
    const int minute = passed / 60;
    const std::uint64_t so_far = seconds & ((std::uint64_t{2} << passed % 60) - 1);
    if (has_bit(minutes, minute) && so_far != 0) return time - into + offset(minute, highest(so_far));
    const std::uint64_t earlier = minutes & ((std::uint64_t{1} << minute) - 1);
    return time - into - (earlier != 0 ? 0 : period) +
           offset(highest(earlier != 0 ? earlier : minutes), highest(seconds));
  }

  /// Those that follow evenly on the tick at `time`, within a day.
  [[nodiscard]] EvenTicks even_from(std::int64_t time) const {
    if (plain()) return {period, day_length};
    const int second = whole_seconds(modulo(time, period));
    const bool by_minute = !has_several_bits(seconds);
    const auto [step, length] = even_bits(by_minute ? minutes >> second / 60 : seconds >> second % 60);
    const TimeOfDay unit = by_minute ? minute_length : second_length;
    return {step * unit, length * unit};
  }

  /// How many lie from `first` to `last`.
  [[nodiscard]] std::int64_t count(std::int64_t first, std::int64_t last) const {
    return before(last + 1) - before(first);
  }

 private:
  static std::int64_t offset(int minute, int second) { return minute * minute_length + second * second_length; }

  /// `time` in whole seconds, rounded up; an hour at most.
  static int whole_seconds(std::int64_t time) {
    return static_cast<int>(std::min<std::int64_t>(time, hour_length) + second_length - 1) / second_length;
  }

  [[nodiscard]] std::int64_t next_within(std::int64_t into) const {
    const int minute = whole_seconds(into) / 60;
    const int second = whole_seconds(into) % 60;
    if (has_bit(minutes, minute) && seconds >> second != 0) {
      return offset(minute, second + std::countr_zero(seconds >> second));
    }
    const std::uint64_t later = minutes >> (minute + 1);
    return later != 0 ? offset(minute + 1 + std::countr_zero(later), std::countr_zero(seconds))
                      : period + offset(std::countr_zero(minutes), std::countr_zero(seconds));
  }

  /// Counted from the origin, so negative before it.
  [[nodiscard]] std::int64_t before(std::int64_t time) const {
    const std::int64_t into = modulo(time, period);
    const std::int64_t periods = (time - into) / period;
    if (plain()) return periods + (into > 0 ? 1 : 0);
    const auto below = [](std::uint64_t mask, int bit) {
      return std::popcount(mask & ((std::uint64_t{1} << bit) - 1));
    };
    const int minute = whole_seconds(into) / 60;
    return (periods * std::popcount(minutes) + below(minutes, minute)) * std::popcount(seconds) +
           (has_bit(minutes, minute) ? below(seconds, whole_seconds(into) % 60) : 0);
  }
};

/// A part of one day, both ends included. A day's spans are in order of `first`; they may overlap, but never
/// share a tick. On the wall clock `first` is itself a tick.
struct TickSpan {
  TimeOfDay first = 0;
  TimeOfDay last = 0;
  TimeOfDay origin = 0;  ///< Of its ticks, unless they count elapsed time.
  TimeOfDay reach = 0;   ///< The greatest `last` up to here, for a binary search.
};

using TickSpans = boost::container::small_vector<TickSpan, 1>;

/// The ticks of a pattern between two instants, both included.
struct TickRun {
  Instant first;
  Instant last;
  Instant origin;
  Ticks ticks;

  [[nodiscard]] std::uint64_t count() const {
    return static_cast<std::uint64_t>(ticks.count((first - origin).count(), (last - origin).count()));
  }
};

using TickRuns = boost::container::small_vector<TickRun, 8>;

}  // namespace sched::evaluation
