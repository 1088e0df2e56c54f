// A statement's tokens as a PEGTL input, with the stack on which actions leave what they have read.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lexer.hpp"
#include "piece.hpp"

namespace sched::grammar {

inline constexpr std::string_view command_hint =
    "what to run goes after 'do', as in: do \"backup --all\"; a crontab is read with --crontab";
inline constexpr std::string_view shell_hint =
    "a line for the shell goes in quotes or braces, as in: do {a && b > log}";

class Reader {
 public:
  /// A place holds the stack's height too, so backtracking takes back what a failed alternative pushed.
  struct Place {
    const Token* token;
    std::size_t height;
  };

  explicit Reader(const Lexer& source) : lexer(source) {}
  void restart() { place = {lexer.tokens.data(), 0}; }

  [[nodiscard]] const Token& next() const { return *place.token; }
  [[nodiscard]] std::string_view text_of(const Token& token) const { return lexer.text_of(token.span); }
  /// The text at `span` in quotes, for a message.
  [[nodiscard]] std::string quoted(Span span) const;

  /// Refuses the next token: `expected WHAT, found …`.
  [[noreturn]] void expected(std::string_view what, std::string hint = {}) const;

  const Lexer& lexer;
  Place place{};
  std::vector<Piece> stack;  ///< Entries from `place.height` on are dead.
};

/// What an action is given: the tokens that its rule matched, and the pieces that its sub-rules pushed.
class Match {
 public:
  Match(Reader& source, Reader::Place begin)
      : reader(source), tokens(begin.token, source.place.token), base_(begin.height) {}

  [[nodiscard]] Span span() const { return {tokens.front().span.begin, tokens.back().span.end}; }
  [[nodiscard]] std::string text() const { return reader.quoted(span()); }
  [[nodiscard]] std::span<Piece> pieces() const {
    return std::span{reader.stack}.subspan(base_, reader.place.height - base_);
  }
  /// The kind of the token before the match, or `end`.
  [[nodiscard]] Tok follows() const {
    return tokens.data() == reader.lexer.tokens.data() ? Tok::end : tokens.data()[-1].kind;
  }
  /// The first token of that kind, or null.
  [[nodiscard]] const Token* find(Tok kind) const;

  void push(Piece piece);
  void clear() { reader.place.height = base_; }
  /// Puts one piece in place of all the sub-rules' pieces.
  void yield(Role role, decltype(Piece::value) value = {}, unsigned traits = 0);
  void yield_item(decltype(ast::Item::value) item, unsigned traits = 0);

  Reader& reader;
  std::span<const Token> tokens;

 private:
  std::size_t base_;
};

}  // namespace sched::grammar
