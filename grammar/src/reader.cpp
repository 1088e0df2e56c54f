#include "reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lookalikes.hpp"
#include "sched/text/clip.hpp"
#include "words.hpp"

namespace sched::grammar {
namespace {

bool begins_path(std::string_view text) { return text == "." || text == ".." || text == "/" || text == "~"; }

/// For habits from the shell, after `do`.
std::string_view action_hint(const Reader& reader) {
  const Tok kind = reader.next().kind;
  const Tok before = reader.kind_before(reader.next());
  const std::string_view text = reader.text_of(reader.next());
  if (begins_path(text)) return "a file is written with '%' before its path, as in '%/usr/bin/backup'";
  if (text == "'") return "strings take double quotes: \"like this\"";
  if (kind == Tok::ampersand && before == Tok::ampersand) return shell_hint;
  const bool step_is_due = before == Tok::then || before == Tok::ampersand || before == Tok::open_paren ||
                           before == Tok::open || before == Tok::comma;
  const bool in_params = before == Tok::open && reader.place.token[-2].kind == Tok::with;
  if (kind == Tok::string && step_is_due && !in_params)
    return "among other steps a command is written 'shell \"command\"'";
  return {};
}

/// For habits from cron, and parts of a job that are out of place, before `do`.
std::string_view schedule_hint(const Reader& reader) {
  const Tok kind = reader.next().kind;
  const Tok before = reader.kind_before(reader.next());
  const std::string_view text = reader.text_of(reader.next());
  if (text == "=") return "a variable is set as in: env NAME \"value\"; a crontab is read with --crontab";
  if (begins_path(text) && (before == Tok::cron || before == Tok::startup)) return command_hint;
  if (kind == Tok::path || kind == Tok::url) return "write 'do' before the action";
  if (kind >= Tok::timeout) return "options go after the action";
  if (kind == Tok::label && before == Tok::name) return "a name is one word, as in 'nightly-backup:'";
  if (before == Tok::zone_name && (kind == Tok::plus || kind == Tok::dash))
    return "name the zone, as in 'zone Europe/Paris'";
  return {};
}

}  // namespace

std::string Reader::quoted(Span span) const { return fmt::format("'{}'", printable(excerpt(span))); }

std::string Reader::excerpt(Span span) const {
  constexpr std::size_t longest = 60;
  const std::string_view text = lexer.text_of(span);
  return clipped(text, std::min(longest, text.find_first_of("\r\n")));
}

void Reader::complain(Span span, std::string_view complaint, std::string_view hint) const {
  refuse(span, fmt::format("{} {}", quoted(span), complaint), hint);
}

void Reader::expected(std::string_view what, std::string_view given_hint) const {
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
  const bool in_action = std::any_of(lexer.tokens.begin(), &token, [](const Token& t) { return t.kind == Tok::do_; });
  if (hint.empty()) hint = in_action ? action_hint(*this) : schedule_hint(*this);
  // A misspelt keyword reads as a set's name, so the fault may show only at the token after it.
  for (const Token* suspect : {&token, &token == lexer.tokens.begin() || in_action ? &token : &token - 1}) {
    if (hint.empty() && suspect->kind == Tok::name) hint = suggest_keyword(text_of(*suspect), in_action);
  }
  refuse(span, fmt::format("expected {}, found {}", what, found), hint);
}

}  // namespace sched::grammar
