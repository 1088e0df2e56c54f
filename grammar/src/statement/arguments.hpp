// Arguments and params, which steps, options and a rule's preset share.
#pragma once

#include "lexer/literals.hpp"
#include "sched/text/names.hpp"
#include "schedule/durations.hpp"

namespace sched::grammar {

using Name = ast::Clause<std::string>;

inline std::string string_of(const Match& match, const Token& token) {
  return unquote(match.text_of(token), token.span);
}

/// Of the `%path` that the match begins with.
inline std::string path_of(const Match& match) {
  const Span span = match.first().span;
  const std::string_view text = match.text_of(match.first()).substr(match.first().kind == Tok::path ? 1 : 0);
  if (text.starts_with("“")) refuse(span, "this path begins with a curly quote", "write %\"like this\"");
  std::string path = text.starts_with('"') || text.starts_with('{') ? unquote(text, span) : std::string{text};
  if (path.empty()) refuse(span, "expected a path after '%'");
  return path;
}

/// A word, or a label without its colon.
inline Name read_label(const Match& match) {
  const Token& token = match.first();
  const Span span{token.span.begin, token.span.end - (token.kind == Tok::label ? 1 : 0)};
  return {std::string{match.lexer.text_of(span)}, span};
}

/// Refuses the second of two params, or of two parameters of a function, that have one name.
void check_distinct(const auto& params) {
  if (params.size() < 2) return;
  NameMap<bool> seen;
  for (const auto& param : params) {
    if (std::exchange(seen[param.name], true))
      refuse(param.span, fmt::format("the param '{}' is named twice", param.name));
  }
}

inline void check_param_value(const ast::Value& value) {
  if (value.kind == ast::Value::Kind::param) refuse(value.span, "a param's value is a string, a number or a duration");
}

inline void check_params(const ast::Params& params) {
  check_distinct(params);
  for (const ast::Param& param : params) check_param_value(param.value);
}

inline ast::Value read_string(const Match& match) {
  return {.text = string_of(match, match.first()), .span = match.span()};
}

inline ast::Value read_path(const Match& match) { return {ast::Value::Kind::path, path_of(match), {}, match.span()}; }

inline ast::Value read_param_use(const Match& match) {
  return {ast::Value::Kind::param, std::string{match.text_of(match.first()).substr(1)}, {}, match.span()};
}

/// As it was typed, but with plain spaces and dashes.
inline ast::Value read_number(const Match& match) {
  ast::Value value{.kind = ast::Value::Kind::number, .span = match.span()};
  for (const Token& token : match.tokens) {
    if (&token != &match.first() && !token.has(Token::glued)) value.text += ' ';
    value.text += token.kind == Tok::dash ? "-" : match.text_of(token);
  }
  return value;
}

inline ast::Value read_timespan(const Match& match, List<Measure> measures) {
  return {ast::Value::Kind::duration, read_number(match).text, elapsed_of(match, measures), match.span()};
}

inline ast::Value read_env_value(const Match& match) {
  const std::string_view gap = match.lexer.text_of({match.tokens.data()[-1].span.end, match.span().begin});
  if (gap.find_first_of("\r\n") != std::string_view::npos && match.next().kind == Tok::string) {
    refuse(match.span(), "this line is ambiguous: it may set a variable, or pass two arguments",
           "to set it, put the line above the job, with no indent; to pass it, join the lines");
  }
  return {ast::Value::Kind::env, std::string{match.text_of(match.last())}, {}, match.span()};
}

inline ast::Param read_param(Name&& name, ast::Value&& value) {
  return {std::move(name.value), std::move(value), name.span};
}

// clang-format off
namespace rules {

struct any_word  : flagged<Token::spelled, 0> {};
struct label     : act<read_label, is<T::label>> {};
struct digits    : flagged<0, Token::spelled, T::number, T::decimal> {};
struct timespan  : act<read_timespan, plus<act<read_measure, at<digits, unit>, sor<integer, decimal>, unit>>> {};
struct number    : act<read_number, opt<is<T::dash>, at<flagged<Token::glued, 0>>>, digits> {};
struct literal   : sor<act<read_string, is<T::string>>, act<read_param_use, is<T::param>>, timespan, number> {};
struct runs_on   : seq<not_at<is<T::close, T::open_paren, T::close_paren, T::comma, T::plus, T::then, T::ampersand>>, flagged<Token::glued, 0>> {};
struct value     : sor<seq<literal, not_at<runs_on>>, refused<"this is neither a string, a number nor a duration", "put it in quotes, and part arguments with spaces",
                                                              sor<seq<literal, runs_on>, seq<is<T::dash>, digits>>>> {};
struct argument  : sor<value, act<read_env_value, is<T::env>, expect<any_word, "the name of a variable">>> {};
struct param     : act<read_param, label, expect<argument, "a string, a number or a duration">> {};
struct params    : seq<expect<is<T::open>, "'[' and params, as in 'with [days: 30]'">, star<param, opt<is<T::comma>>>,
                       expect<is<T::close>, "a param such as 'days: 30', or ']'">> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
