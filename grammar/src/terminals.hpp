// The terminals of the grammars that read tokens, and what PEGTL needs to run them.
#pragma once

#include <algorithm>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/rules.hpp>

#include "reader.hpp"

namespace sched::grammar {

/// A Reader in the shape of a PEGTL input.
struct TokenInput {
  using iterator_t = Reader::Place;

  struct action_t : Match {
    action_t(const iterator_t& begin, const TokenInput& in) : Match(in.reader, begin) {}
  };

  template <tao::pegtl::rewind_mode Mode>
  struct Marker {
    static constexpr bool rewinds = Mode == tao::pegtl::rewind_mode::required;
    static constexpr auto next_rewind_mode = rewinds ? tao::pegtl::rewind_mode::active : Mode;

    Reader* reader;
    iterator_t saved;

    Marker(Reader& source) : reader(&source), saved(source.place) {}
    Marker(const Marker&) = delete;
    Marker& operator=(const Marker&) = delete;
    ~Marker() {
      if (rewinds && reader) reader->place = saved;
    }
    bool operator()(bool matched) {
      if (matched) reader = nullptr;
      return matched;
    }
    [[nodiscard]] const iterator_t& iterator() const { return saved; }
  };

  template <tao::pegtl::rewind_mode Mode>
  [[nodiscard]] Marker<Mode> mark() const {
    return {reader};
  }

  Reader& reader;
};

/// Binds a rule to a function of its Match. One that returns false fails the rule.
template <auto Function>
struct Calls {
  static auto apply(Match match, auto&... states) { return Function(match, states...); }
};

/// Binds a rule to the function that reads it with another source file's actions, or refuses it.
template <auto Function>
struct Elsewhere : tao::pegtl::maybe_nothing {
  template <class, tao::pegtl::apply_mode, tao::pegtl::rewind_mode, template <class...> class,
            template <class...> class>
  static bool match(TokenInput& in, auto&... states) {
    Function(in.reader, states...);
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

/// One token that passes `Test`. It takes its traits from `any`, so grammar analysis knows that it consumes.
template <class Test>
struct token_if : tao::pegtl::any {
  static bool match(TokenInput& in) {
    if (!Test::passes(in.reader.next())) return false;
    ++in.reader.place.token;
    return true;
  }

 private:
  token_if() = default;
  friend Test;
};

/// One token of any of these kinds.
template <Tok... Kinds>
struct is : token_if<is<Kinds...>> {
  static bool passes(const Token& token) { return ((token.kind == Kinds) || ...); }
};

/// The same, with all of the flags `With` and none of `Without`.
template <unsigned With, unsigned Without, Tok... Kinds>
struct flagged : token_if<flagged<With, Without, Kinds...>> {
  static bool passes(const Token& token) {
    return (token.flags & (With | Without)) == With && token.kind != Tok::end &&
           (sizeof...(Kinds) == 0 || is<Kinds...>::passes(token));
  }
};

/// The same, with a value from `Low` to `High`.
template <auto Low, auto High, Tok... Kinds>
struct valued : token_if<valued<Low, High, Kinds...>> {
  static bool passes(const Token& token) {
    return is<Kinds...>::passes(token) && token.value >= static_cast<std::int64_t>(Low) &&
           token.value <= static_cast<std::int64_t>(High);
  }
};

/// A number written with that many digits; one in letters counts as two.
template <unsigned Least, unsigned Most>
struct figures : token_if<figures<Least, Most>> {
  static bool passes(const Token& token) {
    const std::uint32_t size = token.has(Token::spelled) ? 2 : token.size();
    return token.kind == Tok::number && size >= Least && size <= Most;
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
  [[noreturn]] static bool match(TokenInput& in) { in.reader.expected(What.text); }
};

template <class Rule, Words What>
struct expect : sor<Rule, missing<What>> {};

}  // namespace rules
}  // namespace sched::grammar
