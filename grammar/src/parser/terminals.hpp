// The vocabulary in which the grammars of schedules and statements are written: PEGTL's combinators, terminals that
// read tokens, and rules that name an action. engine.hpp runs them.
#pragma once

#include <tao/pegtl/ascii.hpp>

#include "parser/match.hpp"
#include "parser/prediction.hpp"

namespace sched::grammar::rules {

using tao::pegtl::at;
using tao::pegtl::not_at;
using tao::pegtl::opt;
using tao::pegtl::plus;
using tao::pegtl::seq;
using tao::pegtl::sor;
using tao::pegtl::star;
using T = Tok;

template <class Rule, class Separator>
using list = seq<Rule, star<Separator, Rule>>;

/// One token that passes `Test` and is of one of these kinds, or with none given, of any but `end`.
/// It takes its traits from `any`, so grammar analysis knows that it consumes.
template <bool (*Test)(const Token&), Tok... Allowed>
struct token_if : tao::pegtl::any {
  static constexpr Opening opening{sizeof...(Allowed) == 0 ? Kinds::all() : Kinds::of(Allowed...)};

  static bool passes(const Token& token) {
    return (sizeof...(Allowed) == 0 ? token.kind != Tok::end : ((token.kind == Allowed) || ...)) && Test(token);
  }
};

constexpr bool any_token(const Token& /*token*/) { return true; }
template <unsigned With, unsigned Without>
constexpr bool has_flags(const Token& token) {
  return (token.flags & (With | Without)) == With;
}
template <auto Low, auto High>
constexpr bool has_value(const Token& token) {
  return token.value >= static_cast<std::int64_t>(Low) && token.value <= static_cast<std::int64_t>(High);
}
template <unsigned Least, unsigned Most>
bool has_digits(const Token& token) {
  const std::uint32_t size = token.has(Token::spelled) ? 2 : token.size();
  return size >= Least && size <= Most;
}

template <Tok... Allowed>
using is = token_if<any_token, Allowed...>;
/// With all of the flags `With`, and none of `Without`.
template <unsigned With, unsigned Without, Tok... Allowed>
using flagged = token_if<has_flags<With, Without>, Allowed...>;
template <auto Low, auto High, Tok... Allowed>
using valued = token_if<has_value<Low, High>, Allowed...>;
template <Cue Word>
using cue = valued<Word, Word, Tok::name>;
template <Filler Word>
using filler = valued<Word, Word, Tok::filler>;
/// A number written with that many digits; one in letters counts as two.
template <unsigned Least, unsigned Most>
using figures = token_if<has_digits<Least, Most>, Tok::number>;

/// Looks back: the token before this place matches `Terminal`.
template <class Terminal>
struct after : seq<> {
  using behind = Terminal;
};

/// `Rules`, and then `Action`, whose parameters say what it is given:
///   `const Match&`                  the tokens that the rules matched;
///   `T` or `T&&`                    the next value that their own actions returned;
///   `std::optional<T>`              that value, if it is a T;
///   `List<T>` or `std::vector<T>`   all the next values that are, also by const reference;
///   `T&` or `const T&`              the state of that type, or else the last value before the match.
/// What it returns takes the place of those values; `false` or an empty optional fails the rule. Backtracking takes
/// back values, but not changes to a `T&`. In a look-ahead no action runs.
template <auto Action, class... Rules>
struct act : seq<Rules...> {
  static constexpr auto action = Action;
};

/// Runs `Rules` with what `Make` returns, for actions that take a reference to it. States of one type do not nest.
template <auto Make, class... Rules>
struct with_state : seq<Rules...> {
  static constexpr auto make = Make;
};

/// `Body` again and again, until `Stop` matches or neither does.
template <class Stop, class Body>
struct repeat : seq<star<Body>, opt<Stop>> {
  using stop = Stop;
  using body = Body;
};

template <class Value, auto... Parts>
Value constant() {
  return Value{Parts...};
}
inline Token first_token(const Match& match) { return match.first(); }

/// Refuses the statement: `expected WHAT, found …`.
template <StaticText What>
struct missing : tao::pegtl::any {
  static void action(const Match& match) { match.expected(What.letters); }
  static constexpr bool refuses = true;
};

template <StaticText Message, StaticText Hint>
void refuse_match(const Match& match) {
  match.refuse_as(Message.letters, Hint.letters);
}

// clang-format off
/// Refuses the text that `Rules` match, for which a `{}` stands in the message and in the hint.
template <StaticText Message, StaticText Hint, class... Rules> using refused = act<refuse_match<Message, Hint>, Rules...>;
template <auto Value, class... Rules> using as     = act<constant<decltype(Value), Value>, Rules...>;
template <class... Rules>             using keep   = act<first_token, Rules...>;
template <auto Test>                  using when   = act<Test>;
template <class Rule, StaticText What>      using expect = sor<Rule, missing<What>>;
/// For a rule whose first actions may refuse words that turn out to belong to another.
template <class Rule>                 using whole  = seq<at<Rule>, Rule>;

struct the         : opt<is<T::the>> {};
struct and_joint   : seq<opt<is<T::comma>>, is<T::and_>> {};
struct comma       : sor<is<T::comma>, seq<is<T::slash>, at<is<T::weekday, T::month, T::number, T::ordinal, T::second, T::last, T::weekend>>>> {};
struct joint       : sor<and_joint, comma> {};
struct range_word  : is<T::dash, T::dots, T::to, T::through> {};
struct tight_dash  : flagged<Token::glued, 0, T::dash> {};
struct in_the_open : at<flagged<0, Token::bracketed>> {};
// clang-format on

}  // namespace sched::grammar::rules
