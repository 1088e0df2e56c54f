// The days, weeks, months or years that `every N` counts.
#pragma once

#include <cstdint>

#include "civil.hpp"
#include "sched/ast/rule.hpp"

namespace sched::evaluation {

/// Of every `span` days or months, counted both ways from an origin, the first `width`.
class CountedUnits {
 public:
  /// Counts every day.
  CountedUnits() = default;

  /// Counts from the unit that holds `day`.
  CountedUnits(ast::CalendarStep step, Day day, std::chrono::weekday week_start = std::chrono::Monday)
      : in_months_(step.unit == ast::CalendarUnit::month || step.unit == ast::CalendarUnit::year) {
    if (step.unit == ast::CalendarUnit::week) width_ = 7;
    if (step.unit == ast::CalendarUnit::year) width_ = 12;
    // Any longer, and the second unit would still lie beyond the calendar.
    span_ = width_ * std::clamp(step.count, 1, 4'000'000);
    // Day 0 was a Thursday.
    origin_ = in_months_ ? Month::of(day).index() : day;
    origin_ -= static_cast<int>(
        modulo(in_months_ ? origin_ : origin_ + 4 - static_cast<int>(week_start.c_encoding()), width_));
    comb_ = 0;
    for (int unit = 0; unit < 32; unit += span_) comb_ |= bits(0, width_ - 1) << unit;
  }

  [[nodiscard]] bool counts_all() const { return span_ == width_; }

  /// How far into a span `month` begins.
  [[nodiscard]] int phase(const Month& month) const { return into(in_months_ ? month.index() : month.first); }

  [[nodiscard]] DayMask days(const Month& month) const {
    const int at = phase(month);
    if (in_months_) return at < width_ ? month.all() : 0;
    const DayMask rest_of_this = at < width_ ? bits(0, width_ - at - 1) : 0;
    return (rest_of_this | (span_ - at < 32 ? comb_ << (span_ - at) : 0)) & month.all();
  }

  /// The first counted day on or after `day`; beyond `final_day` if there is none.
  [[nodiscard]] Day next(Day day) const {
    const int position = in_months_ ? Month::of(day).index() : day;
    const int at = into(position);
    if (at < width_) return day;
    const int found = position + span_ - at;
    return in_months_ ? first_day_of(std::min(found / 12, limits::last_year + 2), found % 12 + 1) : found;
  }

 private:
  [[nodiscard]] int into(int position) const { return static_cast<int>(modulo(position - origin_, span_)); }

  DayMask comb_ = ~DayMask{0};  ///< The counted days from the beginning of a span.
  int span_ = 1;
  int origin_ = 0;
  std::uint8_t width_ = 1;
  bool in_months_ = false;
};

}  // namespace sched::evaluation
