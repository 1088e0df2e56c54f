#include "parser/match.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lexer/literals.hpp"
#include "lexer/words.hpp"
#include "sched/text/names.hpp"
#include "sched/text/printable.hpp"

namespace sched::grammar {
namespace {

bool is_option(Tok kind) {
  return kind == Tok::timeout || kind == Tok::retry || kind == Tok::overlap || kind == Tok::missed ||
         kind == Tok::jitter;
}
bool begins_path(std::string_view text) { return text == "." || text == ".." || text == "/" || text == "~"; }

/// For habits from the shell, after `do`. The next token has that `kind` and `text`, and follows a `before`.
std::string_view action_hint(const Match& match, Tok before, Tok kind, std::string_view text) {
  if (begins_path(text)) return "a file is written with '%' before its path, as in '%/usr/bin/backup'";
  if (text == "'") return "strings take double quotes: \"like this\"";
  if (kind == Tok::ampersand && before == Tok::ampersand) return shell_hint;
  const bool step_is_due = before == Tok::then || before == Tok::ampersand || before == Tok::open_paren ||
                           before == Tok::open || before == Tok::comma;
  const bool in_params = before == Tok::open && (&match.next())[-2].kind == Tok::with;
  if (kind == Tok::string && step_is_due && !in_params)
    return "among other steps a command is written 'shell \"command\"'";
  return {};
}

/// For habits from cron, and parts of a job that are out of place, before `do`.
std::string_view schedule_hint(const Match& match, Tok before, Tok kind, std::string_view text) {
  if (before == Tok::foreign && match.text_of((&match.next())[-1]).back() != ')')
    return R"(as in: oncalendar "Mon 09:00", or quartz "0 0 9 ? * MON")";
  if (text == "=") return "a variable is set as in: env NAME \"value\"; a crontab is read with --crontab";
  if (begins_path(text) && (before == Tok::cron_field || before == Tok::cron_shorthand || before == Tok::startup))
    return command_hint;
  if (kind == Tok::path && before == Tok::label)
    return "a job is written 'NAME: SCHEDULE do %file', and a set from a file 'NAME: [%file]'";
  if (kind == Tok::path || kind == Tok::url) return "write 'do' before the action";
  if (is_option(kind) || kind == Tok::on_failure || kind == Tok::on_success) return "options go after the action";
  if (kind == Tok::label && before == Tok::name) return "a name is one word, as in 'nightly-backup:'";
  if (before == Tok::zone_name && (kind == Tok::plus || kind == Tok::dash))
    return "name the zone, as in 'zone Europe/Paris'";
  return {};
}

}  // namespace

std::string Match::quoted(Span span) const { return fmt::format("'{}'", printable(excerpt(span))); }

std::string Match::excerpt(Span span) const {
  const std::string_view text = lexer.text_of(span);
  return clipped(text, std::min(longest_excerpt, text.find_first_of("\r\n")));
}

void Match::complain(Span span, std::string_view complaint, std::string_view hint) const {
  refuse(span, fmt::format("{} {}", quoted(span), complaint), hint);
}

void Match::complain(std::string_view complaint, std::string_view hint) const { complain(span(), complaint, hint); }

void Match::refuse_as(std::string_view message, std::string_view hint) const {
  const std::string text = printable(excerpt(span()));
  refuse(span(), fmt::format(fmt::runtime(message), text), fmt::format(fmt::runtime(hint), text));
}

void Match::instead(std::string_view what, std::string_view hint) const {
  refuse(span(), fmt::format("expected {}, found {}", what, quoted()), hint);
}

std::string_view hint_after_action(const Match& match) {
  const Token& next = match.next();
  const std::string_view text = match.text_of(next);
  if (next.kind == Tok::with || is_option(next.kind) || next.is(Cue::overdue) || next.is(Cue::uses))
    return "'on-failure' and 'on-success' are written last";
  if (next.kind == Tok::on &&
      (same_name(match.text_of((&next)[1]), "failure") || same_name(match.text_of((&next)[1]), "success")))
    return "write 'on-failure' or 'on-success', as one word";
  if (next.kind == Tok::stray && std::string_view{"|<>$*"}.find(text) != std::string_view::npos) return shell_hint;
  if (next.has(Token::spelled) && next.kind != Tok::name && next.kind != Tok::do_ &&
      look_up(text).group != WordGroup::action)
    return "the schedule's clauses go before 'do'";
  if (next.kind == Tok::then || next.kind == Tok::ampersand)
    return "among other steps a command is written 'shell \"command\"', and options go after the last step";
  return next.kind == Tok::name && !suggest_keyword(text, true).empty()
             ? ""
             : "put an argument in quotes, and '>>' between steps";
}

void Match::expected(std::string_view what, std::string_view given_hint) const {
  std::string hint{given_hint};
  const Token& token = next();
  if (token.kind == Tok::end) refuse(token.span, fmt::format("expected {}, found the end", what), hint);
  const Span span = token.span;
  std::string found = quoted(span);
  if (auto lookalike = token.kind == Tok::stray ? find_lookalike(text_of(token), span.begin) : std::nullopt) {
    found = std::move(lookalike->message);
    hint = std::move(lookalike->hint);
  } else if (token.kind == Tok::string || token.kind == Tok::url) {
    // Either may hold a secret, and messages reach the log.
    found = token.kind == Tok::url ? "a URL" : "a string";
  }
  const bool in_action = std::any_of(lexer.tokens.data(), &token, [](const Token& t) { return t.kind == Tok::do_; });
  const Tok before = tokens.empty() ? follows() : last().kind;
  if (hint.empty()) hint = (in_action ? action_hint : schedule_hint)(*this, before, token.kind, text_of(token));
  // A misspelt keyword reads as a set's name, so the fault may show only at the token after it.
  for (const Token* suspect : {&token, &token == lexer.tokens.data() || in_action ? &token : &token - 1}) {
    if (hint.empty() && suspect->kind == Tok::name) hint = suggest_keyword(text_of(*suspect), in_action);
  }
  refuse(span, fmt::format("expected {}, found {}", what, found), hint);
}

}  // namespace sched::grammar
