#include "arguments.hpp"

#include "literals.hpp"
#include "phrase_actions.hpp"

namespace sched::grammar {

std::string string_of(const Reader& reader, const Token& token) { return unquote(reader.text_of(token), token.span); }

ast::Clause<std::string> label_of(const Reader& reader, const Token& token) {
  const Span span{token.span.begin, token.span.end - (token.kind == Tok::label ? 1 : 0)};
  return {std::string{reader.text_of(span)}, span};
}

void take_value(const Match& match, Arguments& read) {
  const Token& first = match.tokens[0];
  const Token& after = match.reader.next();
  const bool runs_on =
      after.has(Token::glued) && (after.kind < Tok::close || after.kind == Tok::dash || after.kind == Tok::dot ||
                                  after.kind == Tok::dots || after.has(Token::spelled));
  if (runs_on || (first.kind == Tok::dash && !match.tokens[1].has(Token::glued))) {
    const Span span{first.span.begin, runs_on ? after.span.end : match.span().end};
    refuse(span, "this is neither a string, a number nor a duration",
           "put it in quotes, and part arguments with spaces");
  }
  ast::Value& value = read.values.add();
  value.span = match.span();
  if (first.kind == Tok::string) {
    value.text = string_of(match.reader, first);
  } else if (first.kind == Tok::param) {
    value.kind = ast::Value::Kind::param;
    value.text = match.reader.text_of(first).substr(1);
  } else {
    const bool timed = match.tokens.back().has(Token::spelled);
    value.kind = timed ? ast::Value::Kind::duration : ast::Value::Kind::number;
    if (timed) value.duration = measure_elapsed(match);
    for (const Token& token : match.tokens) {
      if (&token != &first && !token.has(Token::glued)) value.text += ' ';
      value.text += token.kind == Tok::dash ? "-" : match.reader.text_of(token);
    }
  }
}

void take_env_value(const Match& match, Arguments& read) {
  const std::string_view gap = match.reader.text_of({match.tokens.data()[-1].span.end, match.span().begin});
  if (gap.find_first_of("\r\n") != std::string_view::npos && match.reader.next().kind == Tok::string) {
    refuse(match.span(), "this line is ambiguous: it may set a variable, or pass two arguments",
           "to set it, put the line above the job, with no indent; to pass it, join the lines");
  }
  read.values.add(ast::Value::Kind::env, std::string{match.reader.text_of(match.tokens[1])}, Duration{}, match.span());
}

void take_param(const Match& match, Arguments& read) {
  auto [name, span] = label_of(match.reader, match.tokens[0]);
  read.params.add(std::move(name), read.values.take_last(), span);
}

void check_params(const Match& /*match*/, Arguments& read) {
  check_distinct(read.params);
  for (const ast::Param& param : read.params) {
    if (param.value.kind != ast::Value::Kind::param) continue;
    refuse(param.value.span, "a param's value is a string, a number or a duration");
  }
}

ast::Params read_params(TokenInput& in) {
  Arguments read;
  run_grammar<rules::params, ArgumentAction>(in, read);
  return read.params.take_all();
}

}  // namespace sched::grammar
