// Running a grammar without trying the rules that the next symbol (a byte, or a token's kind) rules out.
// The symbols that open each rule are worked out from the grammar as it compiles, so nothing that it reads can change.
#pragma once

#include <array>
#include <cstdint>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/rules.hpp>
#include <type_traits>

namespace sched::grammar {

struct Symbols {
  std::array<std::uint64_t, 4> words{};

  static constexpr Symbols all() { return {{~0ULL, ~0ULL, ~0ULL, ~0ULL}}; }
  static constexpr Symbols of(auto... symbols) {
    Symbols set;
    ((set.words[static_cast<std::uint8_t>(symbols) / 64] |= 1ULL << (static_cast<std::uint8_t>(symbols) % 64)), ...);
    return set;
  }

  [[nodiscard]] constexpr bool has(unsigned symbol) const { return ((words[symbol / 64] >> (symbol % 64)) & 1U) != 0; }
  constexpr Symbols operator|(Symbols other) const {
    for (std::size_t at = 0; at < words.size(); ++at) other.words[at] |= words[at];
    return other;
  }
  constexpr Symbols operator&(Symbols other) const {
    for (std::size_t at = 0; at < words.size(); ++at) other.words[at] &= words[at];
    return other;
  }
  constexpr bool operator==(const Symbols&) const = default;
};

/// What a rule may do at each symbol. At any other it fails, with no effect.
struct Opening {
  Symbols takes;   ///< It may consume the symbol, or refuse the text.
  Symbols passes;  ///< It may match and consume nothing.

  [[nodiscard]] constexpr Symbols either() const { return takes | passes; }
};

namespace predicting {

namespace peg = tao::pegtl::internal;

/// Has the `value` of each PEGTL `rule_t`. A rule that is not known here is always tried.
template <class Shape>
struct ShapeOpening {
  static constexpr Opening value{Symbols::all()};
};

/// A terminal of ours states its own, as `opening`.
template <class Rule>
constexpr Opening opening_of() {
  if constexpr (requires { Rule::opening; }) {
    return Rule::opening;
  } else {
    return ShapeOpening<typename Rule::rule_t>::value;
  }
}

/// Looks no further than the first rule that consumes, which also ends a grammar's recursion.
template <class First, class... Rest>
constexpr Opening sequence_opening() {
  constexpr Opening first = opening_of<First>();
  if constexpr (sizeof...(Rest) == 0 || first.passes == Symbols{}) {
    return first;
  } else {
    constexpr Opening rest = sequence_opening<Rest...>();
    return {first.takes | (first.passes & rest.takes), first.passes & rest.passes};
  }
}

/// A class of bytes: `one`, `range` and the like.
template <class Class>
  requires std::is_same_v<typename Class::peek_t, peg::peek_char> &&
           requires { typename std::bool_constant<Class::test('a')>; }
struct ShapeOpening<Class> {
  static constexpr Opening value = [] {
    Symbols bytes;
    for (int byte = 0; byte < 256; ++byte) {
      if (Class::test(static_cast<char>(byte))) bytes.words[byte / 64] |= 1ULL << (byte % 64);
    }
    return Opening{bytes};
  }();
};

// clang-format off
template <char First, char... Rest> struct ShapeOpening<peg::string<First, Rest...>>  { static constexpr Opening value{Symbols::of(First)}; };
template <char First, char... Rest> struct ShapeOpening<peg::istring<First, Rest...>> { static constexpr Opening value{Symbols::of(First, First ^ 0x20)}; };
template <class... Rules> struct ShapeOpening<peg::seq<Rules...>> { static constexpr Opening value = sequence_opening<Rules...>(); };
template <class... Rules> struct ShapeOpening<peg::sor<Rules...>> { static constexpr Opening value{(opening_of<Rules>().takes | ...), (opening_of<Rules>().passes | ...)}; };
template <class Rule> struct ShapeOpening<peg::plus<Rule>>   { static constexpr Opening value = opening_of<Rule>(); };
template <class Rule> struct ShapeOpening<peg::star<Rule>>   { static constexpr Opening value{opening_of<Rule>().takes, Symbols::all()}; };
template <class Rule> struct ShapeOpening<peg::opt<Rule>>    { static constexpr Opening value{opening_of<Rule>().takes, Symbols::all()}; };
template <class Rule> struct ShapeOpening<peg::at<Rule>>     { static constexpr Opening value{{}, opening_of<Rule>().either()}; };
template <class Rule> struct ShapeOpening<peg::not_at<Rule>> { static constexpr Opening value{{}, Symbols::all()}; };
template <>           struct ShapeOpening<peg::success>      { static constexpr Opening value{{}, Symbols::all()}; };
template <>           struct ShapeOpening<peg::eof>          { static constexpr Opening value{}; };
// clang-format on

/// Rules that open alike share one. It takes words, since GCC 12 mistakes one Symbols argument for another.
template <std::uint64_t... Words>
inline constexpr auto table = [] {
  std::array<bool, 256> holds{};
  for (unsigned symbol = 0; symbol < holds.size(); ++symbol) holds[symbol] = Symbols{{Words...}}.has(symbol);
  return holds;
}();

template <class Rule>
struct Control : tao::pegtl::normal<Rule> {
  template <tao::pegtl::apply_mode Apply, tao::pegtl::rewind_mode Rewind, template <class...> class Action,
            template <class...> class Self>
  static bool match(auto& in, auto&... states) {
    // A rule is apt to fail where a rewind is required, and in a look-ahead. A terminal is its own test.
    if constexpr ((Rewind == tao::pegtl::rewind_mode::required || Apply == tao::pegtl::apply_mode::nothing) &&
                  !std::is_same_v<typename Rule::subs_t, tao::pegtl::empty_list>) {
      constexpr Symbols opens = opening_of<Rule>().either();
      if constexpr (opens != Symbols::all()) {
        if (!in.empty() && !table<opens.words[0], opens.words[1], opens.words[2], opens.words[3]>[in.peek_uint8()])
          return false;
      }
    }
    return tao::pegtl::normal<Rule>::template match<Apply, Rewind, Action, Self>(in, states...);
  }
};

}  // namespace predicting

/// What an input's `mark` returns.
template <class Place, tao::pegtl::rewind_mode Mode>
using Marker = tao::pegtl::internal::marker<Place, Mode>;

/// Whether `Rule` matches at the input's place, which it leaves after the match or else as it was.
template <class Rule, template <class...> class Action = tao::pegtl::nothing>
bool run_grammar(auto& in, auto&... states) {
  return tao::pegtl::parse<Rule, Action, predicting::Control, tao::pegtl::apply_mode::action,
                           tao::pegtl::rewind_mode::required>(in, states...);
}

}  // namespace sched::grammar
