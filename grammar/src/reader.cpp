#include "reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "words.hpp"

namespace sched::grammar {
namespace {

bool is_curly_quote(std::string_view text) {
  constexpr std::string_view quotes = "“”„‘’«»";
  return text.size() > 1 && quotes.find(text) != std::string_view::npos;
}

}  // namespace

std::string Reader::quoted(Span span) const {
  constexpr std::size_t longest = 60;
  const std::string_view text = lexer.text_of(span);
  std::size_t size = std::min({text.size(), longest, text.find_first_of("\r\n")});
  while (size < text.size() && size > 0 && (text[size] & 0xc0) == 0x80) --size;
  return fmt::format("'{}{}'", printable(text.substr(0, size)), size < text.size() ? "…" : "");
}

void Reader::expected(std::string_view what, std::string hint) const {
  const Token& token = next();
  if (token.kind == Tok::end) refuse(token.span, fmt::format("expected {}, found the end", what), std::move(hint));
  Span span = token.span;
  std::string found = quoted(span);
  if (token.kind == Tok::stray && is_curly_quote(text_of(token))) {
    found = "the curly quote " + found;
    hint = "strings take straight quotes: \"like this\"";
  } else if (token.kind == Tok::string || token.kind == Tok::url) {
    // Either may hold a secret, and messages reach the log.
    found = token.kind == Tok::url ? "a URL" : "a string";
  }
  const bool in_action = std::any_of(lexer.tokens.data(), &token, [](const Token& t) { return t.kind == Tok::do_; });
  if (hint.empty() && in_action && (token.kind == Tok::dot || text_of(token) == "/" || text_of(token) == "~")) {
    hint = "a file is written with '%' before its path, as in '%/usr/bin/backup'";
  }
  // A misspelt keyword reads as a set's name, so the fault may show only at the token after it.
  for (const Token* suspect : {&token, &token == lexer.tokens.data() || in_action ? &token : &token - 1}) {
    if (hint.empty() && suspect->kind == Tok::name) hint = suggest_keyword(text_of(*suspect), in_action);
  }
  refuse(span, fmt::format("expected {}, found {}", what, found), std::move(hint));
}

const Token* Match::find(Tok kind) const {
  const auto found = std::ranges::find(tokens, kind, &Token::kind);
  return found == tokens.end() ? nullptr : &*found;
}

void Match::push(Piece piece) {
  std::vector<Piece>& stack = reader.stack;
  if (reader.place.height < stack.size()) {
    stack[reader.place.height] = std::move(piece);
  } else {
    if (stack.empty()) stack.reserve(8);
    stack.push_back(std::move(piece));
  }
  ++reader.place.height;
}

void Match::yield(Role role, decltype(Piece::value) value, unsigned traits) {
  clear();
  push({role, static_cast<std::uint16_t>(traits), span(), std::move(value)});
}

void Match::yield_item(decltype(ast::Item::value) item, unsigned traits) {
  yield(Role::item, ast::Item{std::move(item), span()}, traits);
}

}  // namespace sched::grammar
