// What an action sees of the text: the tokens that its rule matched, and ways to refuse them.
#pragma once

#include <fmt/core.h>

#include <boost/container/small_vector.hpp>
#include <span>
#include <string>
#include <string_view>

#include "lexer/lexer.hpp"
#include "refusal.hpp"

namespace sched::grammar {

inline constexpr std::string_view command_hint =
    "what to run goes after 'do', as in: do \"backup --all\"; a crontab is read with --crontab";
inline constexpr std::string_view shell_hint =
    "a line for the shell goes in quotes or braces, as in: do {a && b > log}";

/// A working list. These are nearly always short, and allocating them would take longer than the parse.
template <class T>
using List = boost::container::small_vector<T, 4>;

constexpr Span joined(Span first, Span last) { return {first.begin, last.end}; }

struct Match {
  const Lexer& lexer;
  std::span<const Token> tokens;  ///< Empty if the rule consumed nothing; it then has no span.

  [[nodiscard]] Span span() const { return joined(first().span, last().span); }
  [[nodiscard]] const Token& first() const { return tokens.front(); }
  [[nodiscard]] const Token& last() const { return tokens.back(); }
  /// The token after the match.
  [[nodiscard]] const Token& next() const { return tokens.data()[tokens.size()]; }
  /// The kind of the token before the match, or `end`.
  [[nodiscard]] Tok follows() const { return tokens.data() == lexer.tokens.data() ? Tok::end : tokens.data()[-1].kind; }

  [[nodiscard]] std::string_view text_of(const Token& token) const { return lexer.text_of(token.span); }
  /// The text at `span`, cut to a length that suits a message.
  [[nodiscard]] std::string excerpt(Span span) const;
  /// The same in quotes.
  [[nodiscard]] std::string quoted(Span span) const;
  [[nodiscard]] std::string quoted() const { return quoted(span()); }

  /// Refuses the text at `span`, or the whole match: `'TEXT' COMPLAINT`.
  [[noreturn, gnu::cold]] void complain(Span span, std::string_view complaint, std::string_view hint = {}) const;
  [[noreturn, gnu::cold]] void complain(std::string_view complaint, std::string_view hint = {}) const;
  /// Refuses the whole match, whose text replaces a `{}` in the message and in the hint.
  [[noreturn, gnu::cold]] void refuse_as(std::string_view message, std::string_view hint) const;
  /// Refuses the whole match: `expected WHAT, found 'TEXT'`.
  [[noreturn, gnu::cold]] void instead(std::string_view what, std::string_view hint = {}) const;
  /// Refuses the next token: `expected WHAT, found …`.
  [[noreturn, gnu::cold]] void expected(std::string_view what, std::string_view hint = {}) const;
};

/// Why the token after a whole action does not belong there, where that can be told.
[[nodiscard]] std::string_view hint_after_action(const Match& match);

}  // namespace sched::grammar
