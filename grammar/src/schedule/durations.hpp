// Durations: `10 mn`, `1h30m`, `an hour and a half`.
#pragma once

#include <optional>

#include "parser/terminals.hpp"
#include "sched/ast/rule.hpp"

namespace sched::grammar {

struct Amount {
  /// Parts in a whole: six decimals and each fraction of single digits are a whole number of them.
  static constexpr std::int64_t one = 63'000'000;
  std::int64_t whole = 1;
  std::int64_t parts = 0;  ///< Negative for a decimal that is finer.
};

/// An amount of one unit.
struct Measure {
  Amount amount;
  Unit unit = Unit::second;
  bool glued = false;  ///< No space comes before the unit.
  Span span;
};

/// What a glued `5m` on its own means.
enum class LoneM : std::uint8_t { minutes, refused };

/// Adds up the measures of `match`, and leaves each `m` among them as minutes or months.
[[nodiscard]] ast::Length add_up(const Match& match, List<Measure>& measures, LoneM lone_m);
/// Elapsed time, for an option or an argument. A year is 365 days.
[[nodiscard]] Duration elapsed_of(const Match& match, List<Measure>& measures);
[[nodiscard]] Amount read_decimal(const Match& match);

inline Duration read_elapsed(const Match& match, List<Measure> measures) { return elapsed_of(match, measures); }
inline Amount read_integer(const Match& match) { return {match.first().value}; }
inline void add_half(Amount& amount) { amount.parts += Amount::one / 2; }
/// `3/4`
inline void add_fraction(const Match& match, Amount& amount) {
  const std::string_view text = match.text_of(match.last());
  amount.parts = (text[0] - '0') * Amount::one / (text[2] - '0');
}
inline void add_half_unit(Measure& measure) { add_half(measure.amount); }
inline Measure read_measure(const Match& match, std::optional<Amount> amount) {
  const Token& unit = match.last();
  return {amount.value_or(Amount{}), static_cast<Unit>(unit.value), unit.has(Token::glued), match.span()};
}

// clang-format off
namespace rules {

template <Unit Which> using the_unit = valued<Which, Which, T::unit>;
struct day_unit   : the_unit<Unit::day> {};
struct unit       : is<T::unit, T::second> {};
struct integer    : act<read_integer, is<T::number>> {};
struct decimal    : act<read_decimal, is<T::decimal>> {};
struct and_a_half : seq<is<T::and_>, is<T::a>, is<T::half>> {};
struct fraction   : sor<act<constant<Amount, 0, Amount::one / 2>, is<T::half>>, act<constant<Amount, 0, Amount::one / 4>, is<T::quarter>, opt<is<T::of>>>,
                        seq<at<is<T::fraction>>, act<constant<Amount, 0>>, act<add_fraction, is<T::fraction>>>> {};
struct amount     : sor<seq<integer, opt<sor<act<add_half, and_a_half>, act<add_fraction, opt<is<T::and_>>, is<T::fraction>>>>>, decimal, seq<opt<is<T::a>>, fraction, opt<is<T::a>>>, is<T::a>> {};
struct half_more  : opt<act<add_half_unit, and_a_half>> {};
struct measure    : seq<act<read_measure, amount, opt<tight_dash>, unit>, not_at<is<T::past>>, half_more> {};
struct shorter    : star<opt<joint>, not_at<is<T::number, T::a>, valued<Unit::day, Unit::fortnight, T::unit>, is<T::before, T::after>>,
                         not_at<is<T::number>, the_unit<Unit::hour>, flagged<Token::glued, 0, T::number>, not_at<unit>>, measure> {};
struct length     : seq<measure, shorter> {};
struct one_unit   : act<read_measure, unit> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
