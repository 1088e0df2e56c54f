// The lexical grammar of a line, and the tokens that can only open a rule.
#pragma once

#include "foreign/foreign.hpp"
#include "lexer/value_rules.hpp"

namespace sched::grammar::token_rules {

/// Reads the first line of `rest`, and returns its size.
[[gnu::noinline]] std::size_t lex_line(Lexer& lexer, std::string_view rest);

/// A clause ends the fields.
inline bool add_cron_field(Lexer& lexer, std::string_view part) {
  if (static_cast<unsigned char>(part[0]) >= 'A' && look_up(part).group != WordGroup::value) return false;
  lexer.push(Tok::cron_field, part);
  return true;
}

inline bool add_scheduler(Lexer& lexer, std::string_view part) {
  const std::optional<ast::Notation> home = notation_named(part);
  if (home) lexer.push(Tok::foreign, part, static_cast<std::int64_t>(*home), Token::spelled);
  return home.has_value();
}

/// Lexes the string that `part` ends with where it stands, so that spans point into it, and adds its closing quote.
[[gnu::noinline]] inline void add_quoted(Lexer& lexer, std::string_view part, Tok close) {
  const std::string_view quotes = part.substr(part.find_first_of("\"{"));
  lexer.guarded([&] { (void)unquote(quotes, lexer.span_of(quotes)); });
  if (!lexer.fault) {
    const bool outer = std::exchange(lexer.in_quotes, true);
    lexer.rule_may_begin = true;
    for (auto rest = quotes.substr(1, quotes.size() - 2); !rest.empty();) rest.remove_prefix(lex_line(lexer, rest));
    lexer.in_quotes = outer;
  }
  lexer.push(close, part.substr(part.size() - 1));
}

inline void add_quoted_cron(Lexer& lexer, std::string_view part) {
  lexer.push(Tok::cron_open, part.substr(0, 4));
  if (part.back() == '}') return lexer.note_fault(lexer.span_of(part), "expected cron fields in \"quotes\"");
  add_quoted(lexer, part, Tok::cron_close);
}

inline void add_set_schedule(Lexer& lexer, std::string_view part) {
  if (lexer.in_quotes) return lexer.note_fault(lexer.span_of(part), "'set schedule' cannot hold another");
  lexer.push(Tok::schedule_open, part.substr(0, part.find_first_of("\"{") + 1));
  add_quoted(lexer, part, Tok::schedule_close);
}

/// `TZ=Europe/Paris` may stand before cron fields.
inline void end_zone_variable(Lexer& lexer, std::string_view /*zone*/) { lexer.rule_may_begin = true; }

inline bool rule_may_begin(const Lexer& lexer, std::string_view /*rest*/) { return lexer.rule_may_begin; }

inline bool zone_follows(const Lexer& lexer, std::string_view /*rest*/) {
  return lexer.previous.kind == Tok::zone && !lexer.in_action && !lexer.in_brackets();
}

inline bool variable_follows(const Lexer& lexer, std::string_view /*rest*/) { return lexer.previous.kind == Tok::env; }

inline bool opens_comment(const Lexer& lexer, std::string_view rest) {
  if (rest[0] == '\'') return lexer.previous.kind == Tok::schedule_close;
  const std::uint32_t begin = lexer.span_of(rest).begin;
  if (lexer.previous.kind != Tok::end && lexer.previous.span.end == begin) return false;
  return (begin == lexer.line_begin && !lexer.in_brackets()) || !run_grammar<month_day>(rest);
}

// clang-format off
// Cron is told from English by a star among the first fields, or by three fields of bare numbers.
struct cron_number   : seq<digit, star<sor<ranges<'/', '9', '*', '-'>, hyphen>>> {};
struct wild          : one<'*', '?'> {};
struct cron_numbers  : seq<cron_number, gaps, sor<wild, seq<cron_number, gaps, sor<wild, one<'L', 'l'>, seq<cron_number, opt<one<'W', 'w'>>, not_at<one<':'>>>>>>> {};
struct cron_word     : plus<ranges<'*', '9', 'A', 'Z', 'a', 'z'>> {};
struct late_star     : seq<cron_word, gaps, sor<wild, seq<cron_word, gaps, wild>>> {};
struct picking       : seq<sor<digit, one<'*', 'H', '~'>>, star<sor<ranges<'(', '9'>, one<'H', '~'>>>, at<gap>> {};
struct picks         : sor<seq<star<ranges<'*', '9'>>, one<'~'>, star<not_at<gap>, any>, gaps, picking>, seq<picking, gaps, picking, gaps, sor<picking, one<'?', 'L'>>>> {};
struct count_word    : sor<istring<'t', 'i', 'm', 'e'>, istring<'o', 'c', 'c', 'u', 'r'>, istring<'r', 'u', 'n', 's'>, one<'x', 'X'>> {};
struct in_field      : sor<range<'#', '~'>, one<'!'>, wide<seq<not_at<gap>, any>>> {};
struct field         : seq<not_at<digits, star<gap>, at<alpha>, count_word>, plus<in_field>> {};
// A comment ends the fields. Past the fifth, so does a path, or any word but a weekday.
struct below_letters : range<'!', '@'> {};
template <class Lead> using late_field = seq<gaps, at<Lead>, not_at<one<';', '#', '/', '.', '%'>>, plain<Tok::cron_field, field>>;
struct cron_line     : seq<at<sor<wild, cron_numbers, late_star, picks>>, plain<Tok::cron_field, field>,
                           rep_opt<4, gaps, not_at<one<';', '#'>>, act<add_cron_field, field>>,
                           opt<late_field<sor<below_letters, short_day, seq<one<'L'>, not_at<in_field>>>>, opt<late_field<below_letters>>>> {};
using shorthand      = plain<Tok::cron_shorthand, one<'@'>, star<in_word>>;

// iCalendar, in a string or bare. As it is pasted, its quotes may hold line ends, and its bare properties follow each other.
struct rrule_word    : istring<'r', 'r', 'u', 'l', 'e'> {};
struct pasted        : seq<one<'"'>, star<sor<not_one<'"', '\\'>, seq<one<'\\'>, any>>>, one<'"'>> {};
struct content_word  : plus<not_at<gap>, not_one<'\r', '\n'>> {};
struct start_lead    : seq<istring<'d', 't', 's', 't', 'a', 'r', 't'>, one<':', ';'>, alnum> {};
struct later_lead    : seq<sor<one<'r', 'R'>, istring<'e', 'x'>>, sor<istring<'r', 'u', 'l', 'e'>, istring<'d', 'a', 't', 'e'>>, one<':', ';'>, alnum> {};
struct recur_part    : seq<letters, one<'='>> {};
struct frequency     : istring<'f', 'r', 'e', 'q', '='> {};
struct recur_lead    : sor<seq<rrule_word, one<':'>, recur_part>, seq<star<not_at<frequency>, recur_part, star<sor<alnum, one<',', '+', '-'>>>, one<';'>>, frequency>> {};
struct bare_series   : sor<seq<at<start_lead>, content_word, star<plus<sor<gap, line_end>>, at<later_lead>, content_word>>,
                           seq<at<recur_lead>, content_word, star<gaps, at<sor<start_lead, later_lead>>, content_word>>> {};
using series         = checked<Tok::series, at<alpha>, sor<seq<rrule_word, star<gap>, sor<pasted, literal>>, seq<opt<rrule_word, gaps>, bare_series>>>;

// What opens a rule
struct quoted_cron   : act<add_quoted_cron, istring<'c', 'r', 'o', 'n'>, star<gap>, literal> {};
struct set_schedule  : act<add_set_schedule, istring<'s', 'e', 't'>, gaps, istring<'s', 'c', 'h', 'e', 'd', 'u', 'l', 'e'>, star<gap>, literal> {};
struct scheduler     : act<add_scheduler, letters, at<star<gap>, sor<one<'"', '{', '='>, wild, cron_numbers, late_star>>> {};
struct aws_call      : act<add_checked<Tok::foreign, ast::Notation::aws>,
                           sor<seq<sor<istring<'c', 'r', 'o', 'n'>, istring<'r', 'a', 't', 'e'>>, one<'('>, not_at<star<gap>, alpha>>, seq<istring<'a', 't', '('>, at<year_first>>>,
                           star<not_one<')', '"', '\r', '\n'>>, opt<one<')'>>> {};
using at_every       = plain<Tok::at_every, whole_word<'@', 'e', 'v', 'e', 'r', 'y'>>;
using at_reboot      = plain<Tok::startup, whole_word<'@', 'r', 'e', 'b', 'o', 'o', 't'>>;
using zone_variable  = plain<Tok::zone, opt<string<'C', 'R', 'O', 'N', '_'>>, string<'T', 'Z', '='>, at<content_word, gaps, not_one<'\r', '\n', ';', '#'>>>;
struct other_opener  : sor<seq<at<one<'@', 'c', 'C', 's', 'S'>>, sor<at_every, at_reboot, shorthand, quoted_cron, set_schedule>>,
                           seq<zone_variable, opt<act<end_zone_variable, sor<fixed_zone, zone_word>>>>, series, aws_call, scheduler> {};
struct rule_opener   : seq<when<rule_may_begin>, sor<act<add_label, letter, word_rest, label_colon>, apart<cron_line>, apart<other_opener>>> {};

// A line
struct other_break   : wide<utf8::one<0x85, 0x2028, 0x2029>> {};  // Shown as a line end, so no comment may hide what follows.
struct remark        : star<not_at<other_break>, not_one<'\r', '\n', '\0'>> {};
struct comment       : seq<at<one<';', '#', '\''>>, when<opens_comment>, any, remark> {};
struct idle_line     : seq<remark, sor<line_end, eof>> {};
using stray          = checked<Tok::stray, sor<wide<utf8::any>, not_one<'\r', '\n'>>>;
struct lettered      : sor<fixed_zone, seq<when<zone_follows>, zone_word>, dotted_am_pm, oclock, word, url> {};
struct variable      : seq<when<variable_follows>, act<add_word, one<'_'>, word_rest>> {};
struct other_token   : sor<comment, month_day, sign, text, path, past_hour, param, variable, stray> {};
struct token         : sor<rule_opener, seq<at<letter>, lettered>, seq<at<digit>, numeric>, apart<other_token>> {};
struct line          : seq<star<gap>, until<sor<line_end, eof>, token, star<gap>>> {};
// clang-format on

}  // namespace sched::grammar::token_rules
