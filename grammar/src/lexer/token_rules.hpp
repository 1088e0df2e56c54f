// The lexical grammar: characters to tokens. Its actions are in lexer.cpp.
#pragma once

#include "lexer/character_rules.hpp"
#include "lexer/token.hpp"

// clang-format off
namespace sched::grammar::token_rules {
using namespace characters;

template <unsigned Least, unsigned Most> struct figures : rep_min_max<Least, Most, digit> {};

/// Makes a token that has no value. A checked one may hold any bytes, which must be UTF-8.
template <Tok Kind, class... Rules> struct plain   : seq<Rules...> {};
template <Tok Kind, class... Rules> struct checked : seq<Rules...> {};
/// Consumes nothing: its action decides whether the rule goes on.
struct condition : success {};
/// Its action measures what a PEG cannot count.
struct measured : any {};

// Words
struct word_rest     : star<sor<in_word, seq<one<'-', '.'>, in_word>>> {};
struct scheme_end    : seq<one<':'>, one<'/'>, one<'/'>> {};
struct label_colon   : seq<one<':'>, at<sor<gap, one<'[', '"', '{', '\r', '\n'>, eof>>> {};
struct zone_tail     : seq<one<'/'>, alpha, star<sor<identifier_other, one<'/', '+', '-'>>>> {};
using zone_word      = plain<Tok::zone_name, letter, star<sor<in_word, one<'/', '+', '-'>, seq<one<'.'>, in_word>>>>;
struct dotted_am_pm  : seq<one<'a', 'A', 'p', 'P'>, one<'.'>, one<'m', 'M'>, not_at<in_word>, opt<one<'.'>>> {};
using oclock         = plain<Tok::oclock, one<'o', 'O'>, utf8::one<'\'', 0x2019>, istring<'c', 'l', 'o', 'c', 'k'>>;
struct word          : seq<sor<seq<letters, not_at<scheme_end>>, accented>, word_rest, opt<sor<label_colon, zone_tail>>> {};

// Numbers, times and dates
struct suffix        : letters {};
struct number        : seq<digits, opt<one<'.'>, digits>> {};
struct clock         : seq<digits, one<':'>, digits, opt<one<':'>, digits, opt<one<'.'>, digits>>> {};
struct offset_size   : seq<rep<2, digit>, opt<opt<one<':'>>, rep<2, digit>>, not_at<digit>> {};
struct utc_offset    : sor<whole_word<'z'>, seq<sor<one<'+'>, hyphen>, offset_size>> {};
struct date_mark     : sor<one<'/', '.'>, hyphen> {};
struct year_first    : seq<figures<4, 5>, date_mark, figures<1, 2>, date_mark, figures<1, 2>> {};
struct year_last     : seq<figures<1, 2>, sor<seq<date_mark, figures<1, 2>, date_mark, figures<4, 5>>, seq<one<'/'>, figures<1, 2>, not_at<one<'/'>>>>> {};
struct month_named   : seq<figures<1, 2>, sor<one<'/'>, hyphen>, letters, opt<sor<one<'/'>, hyphen>, figures<4, 5>>> {};
struct date          : sor<year_first, year_last, month_named> {};
struct date_and_time : seq<one<'/', 'T', 't'>, clock, opt<utc_offset>> {};
// After a space, `09:00-17:00` is a window, so an offset with `-` needs the seconds before it.
struct plain_window  : seq<digits, one<':'>, digits, star<gap>, hyphen> {};
struct spaced_time   : seq<gaps, not_at<plain_window>, clock, opt<sor<utc_offset, seq<gaps, at<one<'+'>>, utc_offset>>>> {};
struct dated         : seq<at<digits, date_mark>, date, opt<sor<date_and_time, spaced_time>>> {};
struct fraction      : seq<digit, one<'/'>, digit, at<gaps, letters>> {};
struct numeric       : seq<sor<clock, fraction, dated, number>, opt<at<alpha>, sor<dotted_am_pm, suffix>>> {};
using fixed_zone     = plain<Tok::zone_name, sor<istring<'u', 't', 'c'>, istring<'g', 'm', 't'>>, sor<one<'+'>, hyphen>, sor<offset_size, digit>,
                             opt<one<':'>, rep<2, digit>>, not_at<in_word>>;
struct month_day     : seq<one<'#'>, opt<hyphen>, digits> {};
struct past_hour     : seq<one<':'>, digits> {};

// Strings, paths and URLs
struct quoted        : seq<one<'"'>, star<sor<not_one<'"', '\\', '\r', '\n'>, seq<one<'\\'>, opt<not_one<'\r', '\n'>>>>>, opt<one<'"'>>> {};
struct raw_rest      : measured {};
struct literal       : sor<quoted, seq<one<'{'>, opt<raw_rest>>> {};
using text           = checked<Tok::string, literal>;
struct bare_end      : at<sor<gap, line_end, eof>> {};
struct bare_rest     : measured {};
using path           = checked<Tok::path, one<'%'>, opt<sor<literal, bare_rest>>>;
using url            = checked<Tok::url, letters, scheme_end, opt<bare_rest>>;
using param          = plain<Tok::param, one<':'>, letter, word_rest>;

// Signs
struct open          : one<'[', '('> {};
struct close         : one<']', ')'> {};
struct dot           : one<'.'> {};
struct ampersand     : one<'&'> {};
struct slash         : one<'/'> {};
struct sign          : sor<open, close, plain<Tok::comma, one<','>>, plain<Tok::dash, hyphen>, plain<Tok::plus, one<'+'>>, plain<Tok::dots, two<'.'>>,
                           dot, ampersand, slash, plain<Tok::then, two<'>'>>, plain<Tok::at, one<'@'>>> {};

// Cron is told from English by a star among the first fields, or by three fields of bare numbers.
struct cron_number   : seq<digit, star<sor<ranges<'/', '9', '*', '-'>, hyphen>>> {};
struct wild          : one<'*', '?'> {};
struct cron_numbers  : seq<cron_number, gaps, sor<wild, seq<cron_number, gaps, sor<wild, one<'L', 'l'>, seq<cron_number, opt<one<'W', 'w'>>, not_at<one<':'>>>>>>> {};
struct cron_word     : plus<ranges<'*', '9', 'A', 'Z', 'a', 'z'>> {};
struct late_star     : seq<cron_word, gaps, sor<wild, seq<cron_word, gaps, wild>>> {};
struct picking       : seq<sor<digit, one<'*', 'H', '~'>>, star<sor<ranges<'(', '9'>, one<'H', '~'>>>, at<gap>> {};
struct picks         : sor<seq<star<ranges<'*', '9'>>, one<'~'>, star<not_at<gap>, any>, gaps, picking>, seq<picking, gaps, picking, gaps, sor<picking, one<'?', 'L'>>>> {};
struct count_word    : sor<istring<'t', 'i', 'm', 'e'>, istring<'o', 'c', 'c', 'u', 'r'>, istring<'r', 'u', 'n', 's'>, one<'x', 'X'>> {};
struct cron_field    : plus<sor<range<'#', '~'>, one<'!'>, wide<seq<not_at<gap>, any>>>> {};
struct cron_line     : seq<at<sor<wild, cron_numbers, late_star, picks>>, list<seq<not_at<digits, star<gap>, count_word>, cron_field>, gaps>> {};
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
struct cron_fields   : measured {};  // Its action runs cron_line, which is quicker compiled apart.
struct quoted_cron   : seq<istring<'c', 'r', 'o', 'n'>, star<gap>, literal> {};
struct set_schedule  : seq<istring<'s', 'e', 't'>, gaps, istring<'s', 'c', 'h', 'e', 'd', 'u', 'l', 'e'>, star<gap>, literal> {};
struct scheduler     : seq<letters, at<star<gap>, sor<one<'"', '{', '='>, wild, cron_numbers, late_star>>> {};
struct aws_call      : seq<sor<seq<sor<istring<'c', 'r', 'o', 'n'>, istring<'r', 'a', 't', 'e'>>, one<'('>, not_at<star<gap>, alpha>>, seq<istring<'a', 't', '('>, at<year_first>>>,
                           star<not_one<')', '"', '\r', '\n'>>, opt<one<')'>>> {};
using at_every       = plain<Tok::at_every, whole_word<'@', 'e', 'v', 'e', 'r', 'y'>>;
using at_reboot      = plain<Tok::startup, whole_word<'@', 'r', 'e', 'b', 'o', 'o', 't'>>;
struct zone_variable : seq<opt<string<'C', 'R', 'O', 'N', '_'>>, string<'T', 'Z', '='>, at<plus<not_at<gap>, not_one<'\r', '\n'>>, gaps, not_one<'\r', '\n', ';', '#'>>> {};
struct variable_set  : success {};
struct rule_begins   : condition {};
struct rule_opener   : seq<rule_begins, sor<cron_fields, seq<at<one<'@', 'c', 'C', 's', 'S'>>, sor<at_every, at_reboot, shorthand, quoted_cron, set_schedule>>,
                                            seq<zone_variable, opt<zone_word, variable_set>>, series, aws_call, scheduler>> {};

// A line
struct zone_follows  : condition {};
struct comment_place : condition {};
struct other_break   : wide<utf8::one<0x85, 0x2028, 0x2029>> {};  // Shown as a line end, so no comment may hide what follows.
struct remark        : star<not_at<other_break>, not_one<'\r', '\n', '\0'>> {};
struct comment       : seq<at<one<';', '#', '\''>>, comment_place, any, remark> {};
struct idle_line     : seq<remark, sor<line_end, eof>> {};
using stray          = checked<Tok::stray, sor<wide<utf8::any>, not_one<'\r', '\n'>>>;
struct lettered      : sor<fixed_zone, seq<zone_follows, zone_word>, dotted_am_pm, oclock, word, url> {};
struct token         : sor<rule_opener, seq<at<letter>, lettered>, seq<at<digit>, numeric>, month_day, sign, text, path, past_hour, param, stray> {};
struct line          : seq<star<gap>, star<sor<comment, token>, star<gap>>, opt<line_end>> {};

}  // namespace sched::grammar::token_rules
// clang-format on
