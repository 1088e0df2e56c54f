// Lists of names: the jobs that one is `after`, and the pools that it `uses`.
#pragma once

#include "statement/arguments.hpp"

namespace sched::grammar {

/// A string's content, or else the matched text.
inline Name read_given_name(const Match& match) {
  const bool quoted = match.tokens.size() == 1 && match.first().kind == Tok::string;
  return {quoted ? string_of(match, match.first()) : std::string{match.lexer.text_of(match.span())}, match.span()};
}

/// Adds each of those `given` to `names`, unless it is among those `seen`.
inline void add_names(List<Name>& given, NameMap<bool>& seen, std::vector<Name>& names) {
  for (Name& name : given) {
    if (seen.emplace(name.value, true).second) names.push_back(std::move(name));
  }
}

// clang-format off
namespace rules {

struct name_word  : sor<flagged<Token::spelled, Token::reserved>, is<T::string>> {};
struct given_name : act<read_given_name, name_word> {};
// The lexer makes several keywords of `first-day`.
struct whole_name : act<read_given_name, name_word, star<opt<flagged<Token::inner, 0, T::dash>>, flagged<Token::hyphenated, 0>>> {};
struct name_block : seq<is<T::open>, star<sor<whole_name, is<T::comma, T::and_>, flagged<Token::inner, 0>>>, is<T::close>> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
