// The kinds of token that can open each rule, worked out as the grammar compiles, so that no other rule is tried.
#pragma once

#include <cstdint>
#include <tao/pegtl/rules.hpp>

#include "lexer/token.hpp"

namespace sched::grammar {

struct Kinds {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static constexpr Kinds all() { return {~0ULL, ~0ULL}; }
  static constexpr Kinds of(auto... kinds) {
    Kinds set;
    (((static_cast<int>(kinds) < 64 ? set.low : set.high) |= 1ULL << (static_cast<int>(kinds) % 64)), ...);
    return set;
  }

  [[nodiscard]] constexpr bool has(Tok kind) const {
    return (((static_cast<int>(kind) < 64 ? low : high) >> (static_cast<int>(kind) % 64)) & 1U) != 0;
  }
  constexpr Kinds operator|(Kinds other) const { return {low | other.low, high | other.high}; }
  constexpr Kinds operator&(Kinds other) const { return {low & other.low, high & other.high}; }
  constexpr bool operator==(const Kinds&) const = default;
};
static_assert(static_cast<int>(Tok::on_success) < 128);

/// What a rule may do at each kind of token. At any other it fails, with no effect.
struct Opening {
  Kinds takes;   ///< It may consume the token, or refuse the text.
  Kinds passes;  ///< It may match and consume nothing.

  [[nodiscard]] constexpr Kinds either() const { return takes | passes; }
};

template <class Rule>
constexpr Opening find_opening();

template <class Rule>
inline constexpr Opening opening_of = find_opening<Rule>();

/// Looks no further than the first rule that consumes, which also ends a grammar's recursion.
template <class First = void, class... Rest>
constexpr Opening sequence_opening() {
  if constexpr (std::is_void_v<First>) {
    return {{}, Kinds::all()};
  } else if constexpr (constexpr Opening first = opening_of<First>; first.passes == Kinds{}) {
    return first;
  } else {
    constexpr Opening rest = sequence_opening<Rest...>();
    return {first.takes | (first.passes & rest.takes), first.passes & rest.passes};
  }
}

// Overloads find the combinator that a rule derives from. A rule of any other shape is always tried.
// clang-format off
constexpr Opening shape_opening(const void*) { return {Kinds::all(), {}}; }
template <class... R> constexpr Opening shape_opening(const tao::pegtl::seq<R...>*)    { return sequence_opening<R...>(); }
template <class... R> constexpr Opening shape_opening(const tao::pegtl::plus<R...>*)   { return sequence_opening<R...>(); }
template <class... R> constexpr Opening shape_opening(const tao::pegtl::sor<R...>*)    { return {(opening_of<R>.takes | ...), (opening_of<R>.passes | ...)}; }
template <class... R> constexpr Opening shape_opening(const tao::pegtl::opt<R...>*)    { return {sequence_opening<R...>().takes, Kinds::all()}; }
template <class... R> constexpr Opening shape_opening(const tao::pegtl::star<R...>*)   { return {sequence_opening<R...>().takes, Kinds::all()}; }
template <class... R> constexpr Opening shape_opening(const tao::pegtl::at<R...>*)     { return {{}, sequence_opening<R...>().either()}; }
template <class... R> constexpr Opening shape_opening(const tao::pegtl::not_at<R...>*) { return {{}, Kinds::all()}; }
// clang-format on

/// A terminal states its own, as `opening`.
template <class Rule>
constexpr Opening find_opening() {
  if constexpr (requires { Rule::opening; }) {
    return Rule::opening;
  } else {
    return shape_opening(static_cast<const Rule*>(nullptr));
  }
}

}  // namespace sched::grammar
