// Steps: files, shell commands, requests and calls, in turn or at once.
#pragma once

#include "sched/ast/action.hpp"
#include "statement/arguments.hpp"

namespace sched::grammar {

/// What a process gets as its standard input.
using StepInput = ast::Box<ast::Value>;

inline StepInput read_input(ast::Value&& value) { return std::move(value); }

inline ast::Step read_run_file(const Match& match, std::vector<ast::Value> arguments, std::optional<StepInput> input) {
  return {ast::RunFile{path_of(match), std::move(arguments), std::move(input).value_or(StepInput{})}, match.span()};
}

inline ast::Step read_command(const Match& match, ast::Value&& command, std::optional<StepInput> input) {
  return {ast::Shell{std::move(command), std::move(input).value_or(StepInput{})}, match.span()};
}

inline ast::Value read_url(const Match& match) {
  return {.text = std::string{match.text_of(match.first())}, .span = match.span()};
}
inline ast::Method read_method(const Match& match) { return static_cast<ast::Method>(match.first().value); }

inline ast::Header read_header(ast::Value&& name, ast::Value&& value) {
  const auto is_unfit = [](unsigned char c) {
    return c <= ' ' || c >= 0x7f ||
           std::string_view{"\"(),/:;<=>?@[\\]{}"}.find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (name.text.empty() || std::ranges::any_of(name.text, is_unfit))
    refuse(name.span, "this is not a header's name", "write name and value apart: header \"Accept\" \"text/html\"");
  if (value.text.find_first_of("\r\n") != std::string::npos)
    refuse(value.span, "a header's value cannot hold a line break");
  return {std::move(name.text), std::move(value)};
}

inline void check_url(const ast::Value& url) {
  const std::string_view text = url.text;
  const auto mark = text.find("://");
  const std::string_view scheme = text.substr(0, mark);
  if (mark == std::string_view::npos || !(same_name(scheme, "http") || same_name(scheme, "https")))
    refuse(url.span, "expected a URL that begins with 'http://' or 'https://'");
  if (text.size() == mark + 3 || text.find_first_of("/?#", mark + 3) == mark + 3)
    refuse(url.span, "this URL has no host");
  if (std::ranges::any_of(text, [](char c) { return static_cast<unsigned char>(c) <= ' '; }))
    refuse(url.span, "a URL cannot hold a space or a control character", "write a space as %20");
}

inline ast::Step read_request(const Match& match, std::optional<ast::Method> method, ast::Value&& url,
                              std::optional<ast::Value> body, std::vector<ast::Header> headers) {
  if (url.kind == ast::Value::Kind::string) check_url(url);
  return {ast::HttpRequest{method.value_or(ast::Method::get), std::move(url), std::move(body), std::move(headers)},
          match.span()};
}

inline ast::Step read_call(const Match& match, std::vector<ast::Value> arguments) {
  return {ast::Call{std::string{match.text_of(match.first())}, std::move(arguments)}, match.span()};
}

inline ast::Value read_webhook(const Match& match) {
  ast::Value url = read_url(match);
  check_url(url);
  url.kind = ast::Value::Kind::url;
  return url;
}

inline ast::Step read_try(const Match& match, ast::Step&& step) {
  if (std::holds_alternative<ast::Try>(step.value)) return std::move(step);
  ast::Try attempt;
  attempt.steps.push_back(std::move(step));
  return {std::move(attempt), match.span()};
}

inline ast::Step read_named_step(const Match& match, Name&& name, ast::Step&& step) {
  ast::NamedStep named{std::move(name.value)};
  named.steps.push_back(std::move(step));
  return {std::move(named), match.span()};
}

inline ast::Step read_empty_block(const Match& match) { return {ast::Sequence{}, match.span()}; }

/// Makes one step of `first` and the `steps` after it. Steps that are joined in the same way are spliced in.
template <class Joined>
void join_steps(const Match& match, ast::Step& first, std::vector<ast::Step> steps) {
  const Span span = joined(first.span, match.span());
  steps.insert(steps.begin(), std::move(first));
  Joined all;
  for (ast::Step& step : steps) {
    auto* same = std::get_if<Joined>(&step.value);
    std::ranges::move(same ? std::span{same->steps} : std::span{&step, 1}, std::back_inserter(all.steps));
  }
  first = all.steps.size() == 1 ? std::move(all.steps[0]) : ast::Step{std::move(all), span};
}

// clang-format off
namespace rules {

struct input        : opt<act<read_input, is<T::input>, expect<argument, "the input, as a string or a :param">>> {};
struct run_file     : act<read_run_file, is<T::path>, star<argument>, input> {};
struct command      : act<read_command, is<T::shell>, expect<at<is<T::string, T::param>>, "a command, as a string or a :param">, value, input> {};
struct bare_command : act<read_command, at<is<T::string>>, value, input> {};
struct url          : act<read_url, is<T::url>> {};
struct address      : expect<sor<url, seq<at<is<T::string, T::param, T::env>>, argument>>, "a URL"> {};
struct header       : act<read_header, is<T::header>, expect<act<read_string, is<T::string>>, "the header's name in quotes">, expect<argument, "the header's value">> {};
struct request      : act<read_request, sor<seq<act<read_method, is<T::method>>, address, opt<argument>>, url>, star<header>> {};
struct call         : act<read_call, not_at<is<T::header, T::input>>, flagged<Token::spelled, Token::reserved>, star<argument>> {};
struct notify       : act<read_call, cue<Cue::notify>, at<is<T::url>, not_at<is<T::header>>>, act<read_webhook, is<T::url>>> {};
struct wait_for     : act<read_call, cue<Cue::wait>, act<read_path, is<T::path>>> {};
struct steps;
struct block_step   : seq<steps, opt<is<T::comma>>> {};
struct step_block   : sor<act<read_empty_block, is<T::open>, is<T::close>>,
                          seq<is<T::open>, opt<block_step, opt<act<join_steps<ast::Sequence>, plus<block_step>>>>, expect<is<T::close>, "a step or ']'">>> {};
struct step_group   : seq<is<T::open_paren>, expect<steps, "a step">, expect<is<T::close_paren>, "'&', '>>' or ')'">> {};
struct plain_step   : sor<run_file, command, request, step_block, step_group, notify, wait_for, call> {};
struct try_word     : seq<cue<Cue::try_>, at<sor<is<T::path, T::url, T::open, T::open_paren, T::label>, flagged<Token::spelled, Token::reserved>>>> {};
template <class Step> using tried = sor<act<read_try, plus<try_word>, Step>, Step>;
struct named_step   : act<read_named_step, label, expect<tried<plain_step>, "a step, as in 'day: shell \"date\"'">> {};
struct one_step     : tried<sor<named_step, plain_step>> {};
struct chain        : seq<one_step, opt<act<join_steps<ast::Sequence>, plus<is<T::then>, expect<one_step, "a step">>>>> {};
struct steps        : seq<chain, opt<act<join_steps<ast::Parallel>, plus<is<T::ampersand>, expect<chain, "a step">>>>> {};
struct whole_action : expect<sor<bare_command, act<read_named_step, label, bare_command>, steps>, "a %file, a URL, a \"command\" or a function"> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
