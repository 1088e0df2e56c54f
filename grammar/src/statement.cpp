// The actions of the statement grammar. It never backtracks over one, so they build the tree as they go.
#include "statement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "arguments.hpp"
#include "literals.hpp"
#include "phrase.hpp"
#include "phrase_actions.hpp"
#include "rule_builder.hpp"
#include "sched/ast/limits.hpp"
#include "sched/text/names.hpp"
#include "statement_rules.hpp"
#include "words.hpp"

namespace sched::grammar {
namespace {

/// The statement being read, and the parts that wait for the rule that holds them to end.
struct Draft : Arguments {
  explicit Draft(ast::Statement& target) : statement(target) {}

  ast::Job& job() { return std::get<ast::Job>(statement); }
  ast::Options& options() { return job().action->options; }

  ast::Statement& statement;
  ast::Box<ast::Value> input;
  std::vector<ast::Header> headers;
  SmallVector<ast::Step, 4> steps;
  std::vector<ast::Parameter> parameters;
  std::optional<Duration> elapsed;
  std::uint32_t options_seen = 0;
};

/// The one token that `word` makes in a schedule, or an `end` if it makes several.
Token as_token(std::string_view word) {
  Lexer lexer{word};
  lexer.read_all(0);
  return lexer.tokens.size() == 1 && lexer.tokens[0].size() == word.size() ? lexer.tokens[0] : Token{};
}

[[noreturn]] void refuse_name(const Reader& reader, Span span, std::string_view what) {
  reader.complain(span, fmt::format("reads as a keyword, so it cannot name {}", what), "choose another name");
}

void take_name(const Match& match, Draft& draft) {
  const auto& name = draft.job().name.emplace(label_of(match.reader, match.tokens[0]));
  if (!may_name_a_job(name.value)) refuse_name(match.reader, name.span, "anything");
}

void take_url(const Match& match, Draft& draft) {
  draft.values.add(ast::Value{.text = std::string{match.reader.text_of(match.tokens[0])}, .span = match.span()});
}

void take_input(const Match& /*match*/, Draft& draft) { draft.input = draft.values.take_last(); }

void take_parameter(const Match& match, Draft& draft) {
  auto [name, span] = label_of(match.reader, match.tokens[0]);
  std::optional<ast::Value> fallback;
  check_params(match, draft);
  if (!draft.params.empty()) fallback = draft.params.take_last().value;
  draft.parameters.push_back({std::move(name), std::move(fallback), span});
}

void take_file(const Match& match, Draft& draft) {
  const Token& token = match.tokens[0];
  const std::string_view text = match.reader.text_of(token).substr(1);
  if (text.starts_with("“")) refuse(token.span, "this path begins with a curly quote", "write %\"like this\"");
  std::string path = text.starts_with('"') || text.starts_with('{') ? unquote(text, token.span) : std::string{text};
  if (path.empty()) refuse(token.span, "expected a path after '%'");
  draft.steps.add(ast::RunFile{std::move(path), draft.values.take_all(), std::move(draft.input)}, match.span());
}

void take_command(const Match& match, Draft& draft) {
  draft.steps.add(ast::Shell{draft.values.take_last(), std::move(draft.input)}, match.span());
}

void take_header(const Match& match, Draft& draft) {
  const ast::Header& header =
      draft.headers.emplace_back(ast::Header{string_of(match.reader, match.tokens[1]), draft.values.take_last()});
  const auto is_unfit = [](unsigned char c) {
    return c <= ' ' || c >= 0x7f ||
           std::string_view{"\"(),/:;<=>?@[\\]{}"}.find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (header.name.empty() || std::ranges::any_of(header.name, is_unfit)) {
    refuse(match.tokens[1].span, "this is not a header's name",
           "write name and value apart: header \"Accept\" \"text/html\"");
  }
  if (header.value.text.find_first_of("\r\n") != std::string::npos)
    refuse(header.value.span, "a header's value cannot hold a line break");
}

void check_url(const ast::Value& url) {
  const std::string_view text = url.text;
  const auto mark = text.find("://");
  const std::string_view scheme = text.substr(0, mark);
  if (mark == std::string_view::npos || !(same_name(scheme, "http") || same_name(scheme, "https"))) {
    refuse(url.span, "expected a URL that begins with 'http://' or 'https://'");
  }
  if (text.size() == mark + 3 || text.find_first_of("/?#", mark + 3) == mark + 3)
    refuse(url.span, "this URL has no host");
  if (std::ranges::any_of(text, [](char c) { return static_cast<unsigned char>(c) <= ' '; })) {
    refuse(url.span, "a URL cannot hold a space or a control character", "write a space as %20");
  }
}

void take_request(const Match& match, Draft& draft) {
  ast::Request request{.headers = std::exchange(draft.headers, {})};
  if (match.tokens[0].kind == Tok::method) request.method = static_cast<ast::Method>(match.tokens[0].value);
  if (draft.values.size() == 2) request.body = draft.values.take_last();
  request.url = draft.values.take_last();
  if (request.url.kind == ast::Value::Kind::string) check_url(request.url);
  draft.steps.add(std::move(request), match.span());
}

void take_call(const Match& match, Draft& draft) {
  ast::Step& step = draft.steps.add();
  step.span = match.span();
  auto& call = std::get<ast::Call>(step.value);
  call.name.append(match.reader.text_of(match.tokens[0]));
  call.arguments = draft.values.take_all();
}

/// Puts one step in place of those from `first` on. Steps joined in the same way are spliced in.
template <class Joined>
[[gnu::noinline]] void splice_steps(ast::Step* first, Span span, Draft& draft) {
  Joined joined;
  for (ast::Step& step : std::span{first, draft.steps.end()}) {
    if (auto* same = std::get_if<Joined>(&step.value)) {
      std::ranges::move(same->steps, std::back_inserter(joined.steps));
    } else {
      joined.steps.push_back(std::move(step));
    }
  }
  draft.steps.cut(first);
  draft.steps.add(joined.steps.size() == 1 ? std::move(joined.steps[0]) : ast::Step{std::move(joined), span});
}

/// Joins the steps of the match, unless there is just one.
template <class Joined>
void join_steps(const Match& match, Draft& draft) {
  ast::Step* first = draft.steps.end();
  while (first != draft.steps.begin() && first[-1].span.begin >= match.span().begin) --first;
  if (first + 1 != draft.steps.end()) splice_steps<Joined>(first, match.span(), draft);
}

void take_main_step(const Match& /*match*/, Draft& draft) {
  draft.job().action.emplace(std::move(draft.steps.back()));
  draft.steps.clear();
}
void take_elapsed(const Match& match, Draft& draft) { draft.elapsed = measure_elapsed(match); }

template <class Choice, std::size_t Size>
Choice choose(const Match& match, const std::array<std::string_view, Size>& names, std::string_view expected) {
  const std::string_view word = match.reader.text_of(match.tokens[1]);
  const auto found = std::ranges::find_if(names, [&](std::string_view name) { return same_name(name, word); });
  if (found != names.end()) return static_cast<Choice>(found - names.begin());
  refuse(match.tokens[1].span,
         fmt::format("expected {}, found {}", expected, match.reader.quoted(match.tokens[1].span)),
         did_you_mean(word, names));
}

void take_option(const Match& match, Draft& draft) {
  const Token& word = match.tokens[0];
  const std::uint32_t bit =
      word.kind == Tok::with ? 1 : 1U << (static_cast<int>(word.kind) - static_cast<int>(Tok::do_));
  if ((draft.options_seen & bit) != 0)
    refuse(word.span, fmt::format("this job already has the option {}", match.reader.quoted(word.span)));
  draft.options_seen |= bit;
  ast::Options& options = draft.options();
  const std::optional<Duration> elapsed = std::exchange(draft.elapsed, {});
  switch (word.kind) {
    case Tok::with:
      options.params = draft.params.take_all();
      break;
    case Tok::timeout:
      if (elapsed == Duration{})
        refuse(match.span(), "a timeout of 0 would stop every run at once", "leave the option out for no timeout");
      options.timeout = elapsed;
      break;
    case Tok::retry:
      if (match.tokens[1].value > limits::times)
        refuse(match.tokens[1].span, fmt::format("this is over the limit of {} retries", limits::times));
      options.retry = {static_cast<std::uint32_t>(match.tokens[1].value), elapsed.value_or(options.retry.after)};
      break;
    case Tok::overlap:
      options.overlap = choose<ast::Overlap, 4>(match, {"skip", "queue", "allow", "replace"},
                                                "'skip', 'queue', 'allow' or 'replace'");
      break;
    case Tok::missed:
      options.missed = choose<ast::Missed, 3>(match, {"skip", "once", "all"}, "'skip', 'once' or 'all'");
      break;
    case Tok::jitter:
      options.jitter = *elapsed;
      break;
    default:
      (word.kind == Tok::on_failure ? options.on_failure : options.on_success) = draft.steps.take_last();
  }
}

/// Says why the token after an action does not belong there, where that can be told.
void end_action(const Match& match, Draft& draft) {
  draft.job().action->span = match.span();
  const Token& next = match.reader.next();
  if (next.kind == Tok::end) return;
  std::string_view hint;
  if (next.kind == Tok::with || (next.kind >= Tok::timeout && next.kind <= Tok::jitter)) {
    hint = "'on-failure' and 'on-success' are written last";
  } else if (next.kind == Tok::on && (same_name(match.reader.text_of((&next)[1]), "failure") ||
                                      same_name(match.reader.text_of((&next)[1]), "success"))) {
    hint = "write 'on-failure' or 'on-success', as one word";
  } else if (next.kind == Tok::stray &&
             std::string_view{"|<>$*"}.find(match.reader.text_of(next)) != std::string_view::npos) {
    hint = shell_hint;
  } else if (next.has(Token::spelled) && next.kind != Tok::name && next.kind < Tok::do_) {
    hint = "the schedule's clauses go before 'do'";
  } else if (next.kind == Tok::then || next.kind == Tok::ampersand) {
    hint = "among other steps a command is written 'shell \"command\"', and options go after the last step";
  } else if (next.kind != Tok::name || suggest_keyword(match.reader.text_of(next), true).empty()) {
    hint = "put an argument in quotes, and '>>' between steps";
  }
  match.reader.expected("an option or the end of the job", hint);
}

void take_job(const Match& match, Draft& draft) {
  draft.job().span = {match.reader.lexer.tokens[0].span.begin, match.span().end};
}

void take_function(const Match& match, Draft& draft) {
  ast::Clause<std::string> name = *draft.job().name;
  if (const Tok kind = look_up(name.value).kind; kind >= Tok::shell) refuse_name(match.reader, name.span, "a function");
  check_distinct(draft.parameters);
  draft.statement = ast::FunctionDefinition{std::move(name), std::move(draft.parameters), draft.steps.take_last()};
}

void take_zone_line(const Match& match, Draft& draft) {
  draft.statement = ast::ZoneStatement{{zone_name(match.reader, match.tokens[1]), match.tokens[1].span}};
}

void take_env_line(const Match& match, Draft& draft) {
  draft.statement = ast::EnvStatement{std::string{match.reader.text_of(match.tokens[1])},
                                      string_of(match.reader, match.tokens[2]), match.span()};
}

void take_folder_line(const Match& match, Draft& draft) {
  std::string path = string_of(match.reader, match.tokens[1]);
  if (path.empty()) refuse(match.tokens[1].span, "this path is empty");
  draft.statement = ast::FolderStatement{{std::move(path), match.tokens[1].span}};
}

void take_schedule(TokenInput& in, Draft& draft) { read_schedule(in, draft.job().schedule); }

void take_set(TokenInput& in, Draft& draft) {
  ast::Clause<std::string> name = *draft.job().name;
  const Token token = as_token(name.value);
  if (token.kind != Tok::name && !token.has(Token::soft)) refuse_name(in, name.span, "a set");
  draft.statement = ast::SetDefinition{std::move(name), read_set(in)};
}

template <class Rule>
struct StatementAction : ArgumentAction<Rule> {};

// clang-format off
template <> struct StatementAction<rules::url>          : Calls<take_url> {};
template <> struct StatementAction<rules::input>        : Calls<take_input> {};
template <> struct StatementAction<rules::parameter>    : Calls<take_parameter> {};
template <> struct StatementAction<rules::run_file>     : Calls<take_file> {};
template <> struct StatementAction<rules::command>      : Calls<take_command> {};
template <> struct StatementAction<rules::bare_command> : Calls<take_command> {};
template <> struct StatementAction<rules::header>       : Calls<take_header> {};
template <> struct StatementAction<rules::request>      : Calls<take_request> {};
template <> struct StatementAction<rules::call>         : Calls<take_call> {};
template <> struct StatementAction<rules::step_block>   : Calls<join_steps<ast::Sequence>> {};
template <> struct StatementAction<rules::chain>        : Calls<join_steps<ast::Sequence>> {};
template <> struct StatementAction<rules::steps>        : Calls<join_steps<ast::Parallel>> {};
template <> struct StatementAction<rules::main_step>    : Calls<take_main_step> {};
template <> struct StatementAction<rules::elapsed>      : Calls<take_elapsed> {};
template <> struct StatementAction<rules::option>       : Calls<take_option> {};
template <> struct StatementAction<rules::handler>      : Calls<take_option> {};
template <> struct StatementAction<rules::action>       : Calls<end_action> {};
template <> struct StatementAction<rules::name>         : Calls<take_name> {};
template <> struct StatementAction<rules::job>          : Calls<take_job> {};
template <> struct StatementAction<rules::function>     : Calls<take_function> {};
template <> struct StatementAction<rules::zone_line>    : Calls<take_zone_line> {};
template <> struct StatementAction<rules::env_line>     : Calls<take_env_line> {};
template <> struct StatementAction<rules::folder_line>  : Calls<take_folder_line> {};
template <> struct StatementAction<rules::job_schedule> : Elsewhere<take_schedule> {};
template <> struct StatementAction<rules::set_block>    : Elsewhere<take_set> {};
// clang-format on

template <class Rule>
void read_draft(const Lexer& lexer, Draft& draft) {
  TokenInput in{lexer};
  run_grammar<Rule, StatementAction>(in, draft);
}

}  // namespace

void read_statement(const Lexer& lexer, ast::Statement& statement) {
  Draft draft{statement};
  read_draft<rules::statement>(lexer, draft);
}

Duration read_whole_duration(const Lexer& lexer) {
  ast::Statement unused;
  Draft draft{unused};
  read_draft<rules::whole_elapsed>(lexer, draft);
  return *draft.elapsed;
}

bool may_name_a_job(std::string_view word) {
  if ((look_up(word).flags & Token::reserved) != 0) return false;
  const auto dash = word.find('-');
  if (dash == std::string_view::npos) return true;
  const Tok lead = look_up(word.substr(0, dash)).kind;
  return (lead != Tok::weekday && lead != Tok::month) || as_token(word).kind == Tok::name;
}

}  // namespace sched::grammar
