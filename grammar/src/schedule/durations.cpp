#include "schedule/durations.hpp"

#include <array>

#include "sched/ast/limits.hpp"

namespace sched::grammar {
namespace {

constexpr Duration one_day = std::chrono::days{1};
constexpr std::int64_t longest_years = limits::last_year - limits::first_year + 1;

[[noreturn]] void refuse_length(const Match& match, std::int64_t most_years) {
  match.complain(fmt::format("is longer than the limit of {} years", most_years));
}

[[noreturn]] void refuse_fraction(const Match& match) {
  match.complain("is no whole number of months, days or milliseconds", "write it in a shorter unit");
}

/// `m` is months, unless its neighbours or its place leave only minutes.
Unit meaning_of_m(const Match& match, const List<Measure>& measures, std::size_t at, LoneM lone_m) {
  if (at > 0) return measures[at - 1].unit == Unit::year ? Unit::month : Unit::minute;
  if (!measures[0].glued) return Unit::month;
  if (measures.size() > 1) return measures[1].unit < Unit::minute ? Unit::minute : Unit::month;
  if (lone_m == LoneM::minutes) return Unit::minute;
  const Span span = measures[0].span;
  match.complain(span, "is ambiguous: it may be minutes or months",
                 fmt::format("write '{0}mn' or '{0}mo'", match.excerpt({span.begin, span.end - 1})));
}

void add_measure(const Match& match, const Measure& measure, ast::Length& length) {
  constexpr std::int64_t day = one_day.count();
  constexpr std::array<std::int64_t, 11> sizes{0, 1, 1000, 60'000, 3'600'000, day, 7 * day, 14 * day, 1, 1, 12};
  const auto [whole, parts] = measure.amount;
  const std::int64_t size = sizes.at(static_cast<std::size_t>(measure.unit));
  const bool in_months = measure.unit >= Unit::month;
  if (whole > longest_years * (in_months ? 12 : 366 * day) / size) refuse_length(match, longest_years);
  if (parts * size % Amount::one != 0) refuse_fraction(match);
  const std::int64_t total = whole * size + parts * size / Amount::one;
  if (in_months) {
    length.months += std::chrono::months{total};
  } else if (measure.unit >= Unit::day) {
    length.days += std::chrono::days{total / day};
    length.elapsed += Duration{total % day};
  } else {
    length.elapsed += Duration{total};
  }
}

}  // namespace

Amount read_decimal(const Match& match) {
  const std::string_view text = match.text_of(match.first());
  std::string digits{text.substr(text.find('.') + 1)};
  // No unit divides so finely, and add_up says so if a unit follows.
  const bool too_fine = digits.find_first_not_of('0', 6) != std::string::npos;
  digits.resize(6, '0');
  return {match.first().value, too_fine ? -1 : leading_number(digits) * (Amount::one / 1'000'000)};
}

ast::Length add_up(const Match& match, List<Measure>& measures, LoneM lone_m) {
  ast::Length sum{.span = match.span()};
  for (std::size_t at = 0; at < measures.size(); ++at) {
    Measure& measure = measures[at];
    if (measure.amount.parts < 0) refuse_fraction(match);
    if (measure.unit == Unit::m) {
      measure.unit = meaning_of_m(match, measures, at, lone_m);
      sum.bare_m = at == 0 && measure.unit == Unit::month;
    }
    if (at > 0 && measure.unit >= measures[at - 1].unit)
      refuse(match.span(), fmt::format("the units of {} must go from longest to shortest", match.quoted()));
    add_measure(match, measure, sum);
  }
  if (sum.months > std::chrono::years{longest_years} ||
      std::max<Duration>(sum.days, sum.elapsed) > longest_years * 366 * one_day) {
    refuse_length(match, longest_years);
  }
  return sum;
}

Duration elapsed_of(const Match& match, List<Measure>& measures) {
  constexpr std::chrono::years longest{100};
  const ast::Length sum = add_up(match, measures, LoneM::minutes);
  if (sum.months.count() != 0 && std::ranges::count(measures, Unit::month, &Measure::unit) > 0) {
    match.complain("counts months, which have no fixed length",
                   sum.bare_m ? "minutes are written 'mn'" : "write it in days");
  }
  const Duration elapsed = sum.months.count() * 365 * one_day / 12 + sum.days + sum.elapsed;
  if (elapsed > longest) refuse_length(match, longest.count());
  return elapsed;
}

}  // namespace sched::grammar
