// Lists of names: the jobs that one is `after`, and the pools that it `uses`.
#pragma once

#include "statement/arguments.hpp"

namespace sched::grammar {

/// Adds each name after the match's first word to `names`, unless it is among those `seen`.
inline void add_names(const Match& match, NameMap<bool>& seen, ast::BoxedList<ast::Clause<std::string>>& names) {
  const std::span<const Token> tokens = match.tokens.subspan(1);
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (token->kind != Tok::string && (!token->has(Token::spelled) || token->kind == Tok::and_)) continue;
    Span span = token->span;
    // The lexer makes several keywords of `first-day`.
    while (token + 1 != tokens.end() && match.lexer.text[token->span.end] == '-') span.end = (++token)->span.end;
    std::string name = token->kind == Tok::string ? string_of(match, *token) : std::string{match.lexer.text_of(span)};
    if (seen.emplace(name, true).second) names.push_back({std::move(name), span});
  }
}

// clang-format off
namespace rules {

struct given_name : sor<flagged<Token::spelled, Token::reserved>, is<T::string>> {};
struct name_block : seq<is<T::open>, star<sor<given_name, is<T::comma, T::and_>, flagged<Token::inner, 0>>>, is<T::close>> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
