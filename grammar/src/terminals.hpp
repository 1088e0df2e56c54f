// The terminals of the grammars that read tokens, and what PEGTL needs to run them.
#pragma once

#include <algorithm>

#include "prediction.hpp"
#include "reader.hpp"

namespace sched::grammar {

/// A Reader in the shape of a PEGTL input. Its symbols are the kinds of its tokens, of which `end` is the last.
struct TokenInput : Reader {
  using Reader::Reader;
  using iterator_t = Place;

  struct action_t : Match {
    // PEGTL hands actions a constant input, but ours push pieces.
    action_t(const Place& begin, const TokenInput& in) : Match(const_cast<TokenInput&>(in), begin) {}
  };

  template <tao::pegtl::rewind_mode Mode>
  [[nodiscard]] Marker<Place, Mode> mark() {
    return Marker<Place, Mode>{place};
  }
  static constexpr bool empty() { return false; }
  [[nodiscard]] std::uint8_t peek_uint8() const { return static_cast<std::uint8_t>(next().kind); }
};

/// Binds a rule to a function of its Match, and of the parse's state if it takes that. One that returns false fails
/// the rule.
template <auto Function>
struct Calls {
  static auto apply(const Match& match, auto&... states) {
    if constexpr (requires { Function(match); }) {
      return Function(match);
    } else {
      return Function(match, states...);
    }
  }
};

/// Binds a rule to the function that reads it with another source file's actions, or refuses it.
template <auto Function>
struct Elsewhere : tao::pegtl::maybe_nothing {
  template <class, tao::pegtl::apply_mode, tao::pegtl::rewind_mode, template <class...> class,
            template <class...> class>
  static bool match(TokenInput& in, auto&... states) {
    Function(in, states...);
    return true;
  }
};

namespace rules {

using tao::pegtl::at;
using tao::pegtl::list;
using tao::pegtl::not_at;
using tao::pegtl::opt;
using tao::pegtl::plus;
using tao::pegtl::seq;
using tao::pegtl::sor;
using tao::pegtl::star;
using T = Tok;

/// One token that passes `Test` and is of one of these kinds, or with none given, of any but `end`.
/// It takes its traits from `any`, so grammar analysis knows that it consumes.
template <class Test, Tok... Kinds>
struct token_if : tao::pegtl::any {
  static constexpr Opening opening{sizeof...(Kinds) == 0 ? Symbols::all() : Symbols::of(Kinds...)};

  [[gnu::always_inline]] static bool match(TokenInput& in) {
    const Token& token = in.next();
    const bool of_kind = sizeof...(Kinds) == 0 ? token.kind != Tok::end : ((token.kind == Kinds) || ...);
    if (!of_kind || !Test::passes(token)) return false;
    ++in.place.token;
    return true;
  }

 private:
  token_if() = default;
  friend Test;
};

/// One token of any of these kinds.
template <Tok... Kinds>
struct is : token_if<is<Kinds...>, Kinds...> {
  static bool passes(const Token& /*token*/) { return true; }
};

/// The same, with all of the flags `With` and none of `Without`.
template <unsigned With, unsigned Without, Tok... Kinds>
struct flagged : token_if<flagged<With, Without, Kinds...>, Kinds...> {
  static bool passes(const Token& token) { return (token.flags & (With | Without)) == With; }
};

/// The same, with a value from `Low` to `High`.
template <auto Low, auto High, Tok... Kinds>
struct valued : token_if<valued<Low, High, Kinds...>, Kinds...> {
  static bool passes(const Token& token) {
    return token.value >= static_cast<std::int64_t>(Low) && token.value <= static_cast<std::int64_t>(High);
  }
};

/// A number written with that many digits; one in letters counts as two.
template <unsigned Least, unsigned Most>
struct figures : token_if<figures<Least, Most>, Tok::number> {
  static bool passes(const Token& token) {
    const std::uint32_t size = token.has(Token::spelled) ? 2 : token.size();
    return size >= Least && size <= Most;
  }
};

template <std::size_t Size>
struct Words {
  char text[Size]{};
  constexpr Words(const char (&literal)[Size]) { std::copy_n(literal, Size, text); }
};

/// Refuses the statement: `expected WHAT, found …`.
template <Words What>
struct missing : tao::pegtl::any {
  static constexpr Opening opening{Symbols::all()};

  template <tao::pegtl::apply_mode Apply, tao::pegtl::rewind_mode, template <class...> class, template <class...> class>
  [[noreturn]] static bool match(TokenInput& in, auto&... /*states*/) {
    static_assert(Apply == tao::pegtl::apply_mode::action, "prediction counts on look-aheads to refuse nothing");
    in.expected(What.text);
  }
};

template <class Rule, Words What>
struct expect : sor<Rule, missing<What>> {};

}  // namespace rules
}  // namespace sched::grammar
