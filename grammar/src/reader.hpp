// A place in a statement's tokens, with the stack on which actions leave what they have read.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "lexer.hpp"
#include "piece.hpp"
#include "refusal.hpp"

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

  /// Reads the statement that `source` has ended.
  explicit Reader(const Lexer& source) : lexer(source), place{source.tokens.begin(), 0} {}

  [[nodiscard]] const Token& next() const { return *place.token; }
  /// The kind of the token before `token`, or `end`.
  [[nodiscard]] Tok kind_before(const Token& token) const {
    return &token == lexer.tokens.begin() ? Tok::end : (&token)[-1].kind;
  }
  [[nodiscard]] std::string_view text_of(Span span) const { return lexer.text_of(span); }
  [[nodiscard]] std::string_view text_of(const Token& token) const { return text_of(token.span); }
  /// The text at `span` in quotes, for a message.
  [[nodiscard]] std::string quoted(Span span) const;
  /// The same words, with no quotes.
  [[nodiscard]] std::string excerpt(Span span) const;

  /// Refuses the text at `span`: `'TEXT' COMPLAINT`.
  [[noreturn, gnu::cold]] void complain(Span span, std::string_view complaint, std::string_view hint = {}) const;
  /// Refuses the next token: `expected WHAT, found …`.
  [[noreturn, gnu::cold]] void expected(std::string_view what, std::string_view hint = {}) const;

  const Lexer& lexer;
  Place place;
  SmallVector<Piece, 16> stack;  ///< Entries from `place.height` on are dead.
};

/// What an action is given: the tokens that its rule matched, and the pieces that its sub-rules pushed.
class Match {
 public:
  Match(Reader& source, Reader::Place begin)
      : reader(source), tokens(begin.token, source.place.token), base_(begin.height) {}

  [[nodiscard]] Span span() const { return {tokens.front().span.begin, tokens.back().span.end}; }
  [[nodiscard]] std::string quoted() const { return reader.quoted(span()); }
  [[noreturn]] void complain(std::string_view complaint, std::string_view hint = {}) const {
    reader.complain(span(), complaint, hint);
  }

  [[nodiscard]] std::span<Piece> pieces() const { return {reader.stack.begin() + base_, reader.place.height - base_}; }
  /// The kind of the token before the match, or `end`.
  [[nodiscard]] Tok follows() const { return reader.kind_before(tokens.front()); }
  /// The first token of that kind, or null.
  [[nodiscard]] const Token* find(Tok kind) const {
    for (const Token& token : tokens) {
      if (token.kind == kind) return &token;
    }
    return nullptr;
  }

  /// Drops the sub-rules' pieces.
  void clear() const { reader.place.height = base_; }
  /// Adds a piece that spans the match.
  template <class Value = std::int64_t>
  Piece& push(Role role, Value value = 0, unsigned traits = 0) const {
    Piece& piece = next_piece(role, traits);
    piece.value.emplace<Value>(std::move(value));
    return piece;
  }
  template <class Sort>
  void push_item(Sort sort, unsigned traits = 0) const {
    next_piece(std::is_same_v<Sort, ast::Set> ? Role::block : Role::item, traits).hold_item(std::move(sort));
  }

  /// Puts one piece in place of all the sub-rules' pieces.
  template <class Value = std::int64_t>
  void yield(Role role, Value value = 0, unsigned traits = 0) const {
    clear();
    push(role, std::move(value), traits);
  }
  template <class Sort>
  void yield_item(Sort sort, unsigned traits = 0) const {
    clear();
    push_item(std::move(sort), traits);
  }

  Reader& reader;
  std::span<const Token> tokens;

 private:
  /// Its value is left to the caller.
  [[nodiscard]] Piece& next_piece(Role role, unsigned traits) const {
    const std::size_t at = reader.place.height++;
    Piece& piece = at < reader.stack.size() ? reader.stack[at] : reader.stack.add();
    piece.role = role;
    piece.traits = static_cast<std::uint16_t>(traits);
    piece.span = span();
    return piece;
  }

  std::size_t base_;
};

}  // namespace sched::grammar
