// The characters of one cron field. Its actions are in cron_fields.cpp, and refuse what a dialect lacks.
#pragma once

#include "lexer/character_rules.hpp"

// clang-format off
namespace sched::grammar::cron_rules {
using namespace characters;

struct value        : sor<digits, rep<3, alpha>> {};
struct first        : value {};
struct last         : value {};
struct step         : digits {};
struct all          : sor<one<'*', '?'>, at<one<'/'>>> {};
struct stepped      : seq<one<'/'>, step> {};
struct nearest      : one<'W', 'w'> {};
struct final_one    : one<'L', 'l'> {};
struct nth          : seq<one<'#'>, digits> {};
struct every_nth    : seq<all, opt<stepped>> {};
struct up_to        : seq<opt<hyphen, last>, opt<stepped>> {};
struct month_end    : seq<one<'L', 'l'>, opt<hyphen, digits>, opt<one<'W', 'w'>>> {};
struct tilde        : seq<one<'~'>, opt<last>, opt<stepped>> {};
struct hashed       : seq<one<'H'>, opt<one<'('>, first, hyphen, last, one<')'>>, opt<stepped>> {};
struct fixed_term   : sor<every_nth, seq<first, sor<nearest, final_one, nth, up_to>>, month_end> {};
struct pick         : sor<seq<at<opt<value>, one<'~'>>, opt<first>, tilde>, seq<not_at<value>, hashed>> {};
struct fixed_terms  : seq<list<fixed_term, one<','>>, eof> {};
struct terms        : seq<list<sor<pick, fixed_term>, one<','>>, eof> {};

}  // namespace sched::grammar::cron_rules
// clang-format on
