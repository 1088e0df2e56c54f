// The grammar of statements, actions and options. Its actions are in statement.cpp.
#pragma once

#include "phrase_rules.hpp"

// clang-format off
namespace sched::grammar::rules {

// Steps
struct input         : seq<is<T::input>, expect<argument, "the input, as a string or a :param">> {};
struct run_file      : seq<is<T::path>, star<argument>, opt<input>> {};
struct command       : seq<is<T::shell>, expect<at<is<T::string, T::param>>, "a command, as a string or a :param">, value, opt<input>> {};
struct bare_command  : seq<at<is<T::string>>, value, opt<input>> {};
struct url           : is<T::url> {};
struct address       : expect<sor<url, seq<at<is<T::string, T::param, T::env>>, argument>>, "a URL"> {};
struct header_name   : is<T::string> {};
struct header        : seq<is<T::header>, expect<header_name, "the header's name in quotes">, expect<argument, "the header's value">> {};
struct request       : seq<sor<seq<is<T::method>, address, opt<argument>>, url>, star<header>> {};
struct function_name : seq<not_at<is<T::header, T::input>>, flagged<Token::spelled, Token::reserved>> {};
struct call          : seq<function_name, star<argument>> {};
struct steps;
struct step_block    : seq<is<T::open>, star<steps, opt<is<T::comma>>>, expect<is<T::close>, "a step or ']'">> {};
struct step_group    : seq<is<T::open_paren>, expect<steps, "a step">, expect<is<T::close_paren>, "'&', '>>' or ')'">> {};
struct step          : sor<run_file, command, request, step_block, step_group, call> {};
struct chain         : seq<step, star<is<T::then>, expect<step, "a step">>> {};
struct steps         : seq<chain, star<is<T::ampersand>, expect<chain, "a step">>> {};
struct whole_action  : expect<sor<bare_command, steps>, "a %file, a URL, a \"command\" or a function"> {};

// Options
struct elapsed       : length {};
struct a_duration    : expect<elapsed, "a duration such as '10 mn'"> {};
struct retry_count   : seq<expect<is<T::number>, "the number of retries">, opt<is<T::times>>> {};
struct with_option   : seq<is<T::with>, params> {};
struct timeout       : seq<is<T::timeout>, a_duration> {};
struct retry         : seq<is<T::retry>, retry_count, opt<is<T::after>, a_duration>> {};
struct overlap       : seq<is<T::overlap>, expect<any_word, "'skip', 'queue', 'allow' or 'replace'">> {};
struct missed        : seq<is<T::missed>, expect<any_word, "'skip', 'once' or 'all'">> {};
struct jitter        : seq<is<T::jitter>, a_duration> {};
struct option        : sor<with_option, timeout, retry, overlap, missed, jitter> {};
struct handler       : seq<is<T::on_failure, T::on_success>, whole_action> {};
struct main_step     : whole_action {};
struct action        : seq<main_step, star<opt<is<T::comma>>, option>, star<opt<is<T::comma>>, handler>> {};

// Statements
struct name          : is<T::label> {};
struct job_schedule  : schedule {};
struct set_block     : block {};
struct parameter     : sor<param, any_word> {};
struct parameters    : seq<expect<is<T::open>, "'[' and the function's params">, star<parameter, opt<is<T::comma>>>, expect<is<T::close>, "a param or ']'">> {};
struct function      : seq<sor<seq<is<T::func>, parameters>, is<T::does>>, expect<step_block, "'[' and the function's steps">> {};
struct set_only      : seq<at<is<T::open>, star<flagged<Token::bracketed, 0>>, is<T::close>, is<T::end>>, set_block> {};
struct zone_line     : seq<is<T::zone>, is<T::zone_name, T::string>, at<is<T::end>>> {};
struct env_line      : seq<is<T::env>, expect<any_word, "the name of a variable">, expect<is<T::string>, "its value in quotes">> {};
struct folder_line   : seq<is<T::folder>, expect<is<T::string>, "a path in quotes">> {};
struct job_end       : sor<seq<is<T::do_>, action>, expect<at<is<T::end>>, "a clause or 'do'">> {};
struct job           : seq<job_schedule, job_end> {};
struct statement     : seq<sor<zone_line, env_line, folder_line, seq<name, sor<function, set_only, job>>, job>, expect<is<T::end>, "the end of the line">> {};
struct whole_elapsed : seq<a_duration, expect<is<T::end>, "the end of the duration">> {};

}  // namespace sched::grammar::rules
// clang-format on
