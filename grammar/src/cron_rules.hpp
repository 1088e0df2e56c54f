// The grammar of a cron expression. Its actions are in cron.cpp.
#pragma once

#include "character_rules.hpp"

// clang-format off
namespace sched::grammar::cron_rules {
using namespace characters;

// Telling cron from English: a star among the first fields, or three fields of bare numbers.
struct numeric      : seq<digit, star<sor<ranges<'/', '9', '*', '-'>, hyphen>>> {};
struct wild         : one<'*', '?'> {};
struct numbers      : seq<numeric, gaps, sor<wild, seq<numeric, gaps, sor<wild, one<'L', 'l'>, seq<numeric, opt<one<'W', 'w'>>, not_at<one<':'>>>>>>> {};
struct any_field    : plus<ranges<'*', '9', 'A', 'Z', 'a', 'z'>> {};
struct late_star    : seq<any_field, gaps, sor<wild, seq<any_field, gaps, wild>>> {};
struct likeness     : sor<wild, one<'@'>, numbers, late_star> {};

// Where the fields are. Which is which depends on how many there are.
struct count_word   : sor<istring<'t', 'i', 'm', 'e'>, istring<'o', 'c', 'c', 'u', 'r'>, istring<'r', 'u', 'n', 's'>, one<'x', 'X'>> {};
struct count        : seq<digits, star<gap>, count_word> {};
struct field        : plus<sor<range<'#', '~'>, one<'!'>, seq<not_at<gap>, not_range<0, 0x7f>>>> {};
struct next_field   : seq<not_at<count>, field> {};
struct fields       : seq<next_field, star<gaps, next_field>> {};
struct shorthand    : seq<one<'@'>, star<in_word>> {};

// One field.
struct value        : sor<digits, rep<3, alpha>> {};
struct first        : value {};
struct last         : value {};
struct step         : digits {};
struct all          : one<'*'> {};
struct stepped      : seq<one<'/'>, step> {};
struct nearest      : one<'W', 'w'> {};
struct final_one    : one<'L', 'l'> {};
struct nth          : seq<one<'#'>, digits> {};
struct every_nth    : seq<all, opt<stepped>> {};
struct up_to        : seq<opt<hyphen, last>, opt<stepped>> {};
struct month_end    : seq<one<'L', 'l'>, opt<sor<one<'W', 'w'>, seq<hyphen, digits>>>> {};
struct term         : sor<every_nth, seq<first, sor<nearest, final_one, nth, up_to>>, month_end> {};
struct unspecified  : seq<one<'?'>, eof> {};
struct terms        : sor<unspecified, seq<list<term, one<','>>, eof>> {};

}  // namespace sched::grammar::cron_rules
// clang-format on
