// The grammars of a crontab and of a script's SET SCHEDULE lines. Both match any text; the actions judge each line.
#pragma once

#include "lexer/character_rules.hpp"

namespace sched::grammar::crontab_rules {

namespace peg = tao::pegtl;

// clang-format off
struct blank : characters::gap {};
struct blanks : peg::star<blank> {};
struct gap : peg::plus<blank> {};
struct line_end : peg::sor<peg::string<'\r', '\n'>, peg::one<'\r', '\n'>, peg::eof> {};
struct character : peg::not_one<'\r', '\n'> {};
struct rest : peg::star<character> {};
template <char... Stops> struct word : peg::plus<peg::not_at<blank>, peg::not_one<'\r', '\n', Stops...>> {};
/// To the end of the line, less the blanks there.
struct trimmed : peg::star<blanks, word<>> {};
template <class Line> struct lines : peg::until<peg::eof, peg::not_at<peg::eof>, Line, line_end> {};

template <char Quote, class Content> struct quoted : peg::seq<peg::one<Quote>, Content, peg::one<Quote>> {};
template <char Quote> struct within : peg::star<peg::not_one<'\r', '\n', Quote>> {};

struct comment_text : rest {};
struct comment : peg::seq<peg::one<'#'>, comment_text> {};
struct empty_line : peg::at<line_end> {};

struct bare_name : peg::seq<peg::not_at<peg::one<'"', '\''>>, word<'='>> {};
template <char Quote> struct quoted_name : within<Quote> {};
struct name : peg::sor<quoted<'"', quoted_name<'"'>>, quoted<'\'', quoted_name<'\''>>, bare_name> {};
struct assigned : peg::seq<name, blanks, peg::one<'='>, blanks> {};
struct bare_value : peg::seq<peg::not_at<peg::one<'"', '\''>>, trimmed> {};
template <char Quote> struct quoted_value : within<Quote> {};
struct value : peg::sor<quoted<'"', quoted_value<'"'>>, quoted<'\'', quoted_value<'\''>>, bare_value> {};
struct sound_value : peg::seq<value, blanks, peg::at<line_end>> {};
struct faulty_value : rest {};
struct variable : peg::seq<assigned, peg::sor<sound_value, faulty_value>> {};

struct field : word<> {};
struct time_fields : peg::if_then_else<peg::at<peg::one<'@'>>, field, peg::seq<field, peg::rep_opt<4, gap, field>>> {};
struct user : word<> {};
struct flag : peg::seq<peg::one<'-'>, peg::plus<peg::one<'n', 'q', 's'>>, peg::at<blank>> {};
struct flags : peg::list<flag, gap> {};

// Lines of other schedulers, which would pass for a crontab's with a part of their schedule as the command.
struct number : peg::seq<peg::plus<peg::digit>, gap> {};
struct numeric_field : peg::seq<peg::sor<peg::digit, peg::one<'*', '?'>>, peg::star<peg::sor<peg::digit, peg::one<'*', '/', ',', '-', '#', 'L'>>>, peg::at<blank>> {};
struct weekday : peg::sor<TAO_PEGTL_ISTRING("sun"), TAO_PEGTL_ISTRING("mon"), TAO_PEGTL_ISTRING("tue"), TAO_PEGTL_ISTRING("wed"),
                          TAO_PEGTL_ISTRING("thu"), TAO_PEGTL_ISTRING("fri"), TAO_PEGTL_ISTRING("sat")> {};
/// `mon` alone, in small letters, may be a command.
struct named_field : peg::sor<peg::seq<peg::at<peg::upper>, weekday, peg::opt<peg::one<'L'>>, peg::at<blank>>,
                              peg::seq<peg::list<weekday, peg::one<'-', ','>>, peg::opt<peg::one<'#', '/'>, peg::digit>, gap, numeric_field>,
                              peg::seq<weekday, peg::plus<peg::one<'-', ','>, weekday>, peg::at<blank>>,
                              peg::seq<weekday, peg::one<'#'>, peg::digit>> {};
struct sixth_field : peg::sor<numeric_field, named_field> {};
struct supercronic_job : peg::seq<peg::at<numeric_field>, peg::rep<5, word<>, gap>, sixth_field, rest> {};
struct anacron_period : peg::sor<peg::seq<peg::one<'@'>, peg::not_at<TAO_PEGTL_ISTRING("every")>, word<>, gap>, number> {};
struct anacron_job : peg::seq<anacron_period, number, peg::not_at<peg::one<'L', 'l'>, peg::sor<blank, peg::one<'W', 'w', '-', ','>>>, peg::alpha, rest> {};

struct escaped : peg::one<'%', '\\'> {};
struct inner_gap : peg::seq<gap, peg::not_at<line_end>> {};
/// A backslash keeps even a blank that ends the line.
struct command_text : peg::sor<peg::seq<peg::one<'\\'>, character>, inner_gap, peg::seq<peg::not_at<blank>, peg::not_one<'\r', '\n', '%'>>> {};
struct command : peg::star<peg::sor<peg::seq<peg::one<'\\'>, escaped>, command_text>> {};
struct input_percent : peg::string<'\\', '%'> {};
struct input_break : peg::one<'%'> {};
struct input_text : peg::sor<peg::string<'\\', '\\'>, character> {};
struct input : peg::star<peg::sor<input_percent, input_break, input_text>> {};
struct job_text : peg::seq<command, blanks, peg::opt<peg::one<'%'>, input>> {};
template <class User> struct job : peg::seq<time_fields, blanks, peg::opt<User>, blanks, peg::opt<flags>, blanks, job_text> {};

template <class User> struct crontab : lines<peg::seq<blanks, peg::sor<empty_line, comment, variable, anacron_job, supercronic_job, job<User>>>> {};
struct user_crontab : crontab<peg::success> {};
struct system_crontab : crontab<user> {};

struct anacrontab : peg::seq<peg::star<peg::not_at<peg::eof>, blanks, peg::sor<empty_line, comment, variable>, line_end>, blanks, anacron_job> {};

struct marker : peg::sor<peg::one<'#'>, peg::two<'/'>, peg::two<'-'>> {};
struct any_quote : peg::sor<peg::one<'"', '\'', '{'>, peg::utf8::range<0x2018, 0x201F>> {};
struct in_capitals : peg::seq<TAO_PEGTL_STRING("SET"), gap, TAO_PEGTL_KEYWORD("SCHEDULE")> {};
/// With no quote after them, the words in small letters are taken for prose.
struct in_any_case : peg::seq<TAO_PEGTL_ISTRING("set"), gap, TAO_PEGTL_ISTRING("schedule"), blanks, any_quote> {};
struct statement_end : peg::seq<peg::one<';'>, blanks, line_end> {};
struct schedule_line : peg::seq<peg::sor<in_capitals, in_any_case>, peg::star<peg::not_at<statement_end>, character>> {};
struct script : lines<peg::seq<blanks, peg::opt<marker>, blanks, peg::opt<schedule_line>, rest>> {};
// clang-format on

}  // namespace sched::grammar::crontab_rules
