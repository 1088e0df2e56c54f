#include "lexer/lexer.hpp"

#include <fmt/core.h>

#include "lexer/token_rules.hpp"
#include "sched/ast/limits.hpp"

namespace sched::grammar {
namespace {

/// For a part that is longer than a rule may be.
[[gnu::cold, gnu::noinline]] void check_part_size(Lexer& lexer, std::size_t size) {
  const std::uint32_t at = lexer.part_begin;
  if (!lexer.in_action && !lexer.in_definition) lexer.guarded([&] { refuse_long_rule(at); });
  if (lexer.in_action && size > limits::action_bytes && !lexer.fault)
    lexer.note_fault({at, at + 1}, fmt::format("this action is over the limit of {} MiB", limits::action_bytes >> 20));
}

}  // namespace

std::size_t token_rules::lex_line(Lexer& lexer, std::string_view rest) { return apart<line>::size_in(rest, lexer); }

void Lexer::push(Tok kind, std::string_view part, std::int64_t value, unsigned flags) {
  const Span span = span_of(part);
  if (previous.kind == Tok::end) {
    part_begin = span.begin;
  } else if (previous.span.end == span.begin) {
    flags |= Token::glued;
  }
  if (in_brackets()) flags |= Token::bracketed;
  if (in_quotes) flags |= Token::in_quotes;
  rule_may_begin = false;
  if (span.end - part_begin > limits::rule_bytes) check_part_size(*this, span.end - part_begin);
  previous = {kind, static_cast<std::uint16_t>(flags), span, value};
  // Not a copy of `previous`: to read whole what was just written in parts stalls the processor.
  if (!fault) tokens.emplace_back(kind, previous.flags, span, value);
}

void Lexer::note_fault(Span span, std::string_view message, std::string_view hint) {
  if (!fault) fault = {span, std::string{message}, std::string{hint}};
}

void Lexer::note_unclosed_bracket() {
  const std::uint32_t at = open_brackets.back();
  note_fault({at, at + 1}, fmt::format("this '{}' is never closed", text[at]));
  open_brackets.clear();
}

void Lexer::begin_statement() {
  tokens.clear();
  fault.reset();
  open_brackets.clear();
  previous = {};
  rule_may_begin = true;
  in_action = in_definition = in_between = ran_over = false;
}

std::size_t Lexer::read_line(std::size_t offset) {
  line_begin = offset;
  return offset + token_rules::lex_line(*this, text.substr(offset));
}

void Lexer::read_all(std::size_t offset) {
  while (offset < text.size() && !fault) offset = read_line(offset);
}

void Lexer::end_statement() {
  if (in_brackets()) note_unclosed_bracket();
  if (fault) throw Refusal{*std::move(fault)};
  tokens.push_back(Token{.span = {previous.span.end, previous.span.end}});
}

Token as_token(std::string_view word) {
  Lexer lexer{word};
  lexer.read_all(0);
  return lexer.tokens.size() == 1 && lexer.tokens[0].size() == word.size() ? lexer.tokens[0] : Token{};
}

bool may_name_a_job(std::string_view word) {
  if ((look_up(word).flags & Token::reserved) != 0) return false;
  const auto dash = word.find('-');
  if (dash == std::string_view::npos) return true;
  const Tok lead = look_up(word.substr(0, dash)).kind;
  return (lead != Tok::weekday && lead != Tok::month) || as_token(word).kind == Tok::name;
}

void refuse_long_rule(std::uint32_t begin) {
  refuse({begin, begin + 1}, fmt::format("this rule is longer than the limit of {} KiB", limits::rule_bytes >> 10),
         "give a long set a name of its own, as in 'closed: [...]'");
}

}  // namespace sched::grammar
