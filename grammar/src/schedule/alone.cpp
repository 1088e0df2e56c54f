// A schedule that comes by itself, from somebody who may say when a job runs and nothing more.
#include "parser/parser.hpp"
#include "refusal.hpp"

namespace sched::grammar {
namespace {

constexpr std::string_view schedule_examples = "say only when, as in 'tomorrow at 9am' or 'every monday at 18:30'";

[[noreturn]] void refuse_as_no_schedule(const Lexer& lexer, Span span) {
  refuse(span, shown(lexer.text_of(span)) + " is no part of a schedule", schedule_examples);
}

/// A comment would silently drop what its author took for a part of the phrase.
void refuse_foreign_tokens(const Lexer& lexer) {
  std::uint32_t read = 0;
  for (const Token& token : lexer.tokens) {
    const std::size_t begin = token.kind == Tok::end ? lexer.text.size() : token.span.begin;
    // A sign that touches the token before it opens no comment.
    const std::size_t sign = lexer.text.substr(0, begin).find_first_of(";#", read == 0 ? 0 : read + 1);
    if (sign != std::string_view::npos) refuse_as_no_schedule(lexer, span_in(lexer.text, lexer.text.substr(sign, 1)));
    if (token.kind == Tok::label || token.kind == Tok::do_ || token.kind == Tok::path || token.kind == Tok::url ||
        token.kind == Tok::with || token.kind == Tok::env || token.kind == Tok::folder) {
      refuse_as_no_schedule(lexer, token.span);
    }
    read = std::max(read, token.span.end);
  }
}

void leave_out_actions(Diagnostic& fault) {
  constexpr std::string_view or_action = "a clause or 'do'";
  if (const std::size_t at = fault.message.find(or_action); at != std::string::npos)
    fault.message.replace(at, or_action.size(), "a day, a time or the end");
  const auto mentions = [&fault](std::string_view word) { return fault.hint.find(word) != std::string::npos; };
  if (fault.hint.empty() || mentions("'do'") || mentions("action")) fault.hint = schedule_examples;
}

}  // namespace

ast::Job read_schedule_alone(const Lexer& lexer) {
  refuse_foreign_tokens(lexer);
  ast::Statement statement;
  try {
    read_statement(lexer, statement);
  } catch (Refusal& refusal) {
    leave_out_actions(refusal.diagnostic);
    throw;
  }
  auto* job = std::get_if<ast::Job>(&statement);
  if (job == nullptr || job->name || job->action) refuse_as_no_schedule(lexer, lexer.tokens[0].span);
  if (!job->upstreams.empty()) refuse_as_no_schedule(lexer, job->upstreams.begin()->span);
  for (const ast::Rule& rule : job->schedule.rules) {
    const bool names_no_time =
        std::holds_alternative<ast::Manual>(rule.head) || std::holds_alternative<ast::AtStartup>(rule.head);
    if (!rule.preset.empty() || names_no_time) refuse_as_no_schedule(lexer, rule.span);
  }
  return std::move(*job);
}

}  // namespace sched::grammar
