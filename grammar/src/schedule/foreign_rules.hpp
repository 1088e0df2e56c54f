// The characters within the strings of other schedulers. Their actions are in foreign.cpp and oncalendar.cpp.
#pragma once

#include "lexer/character_rules.hpp"

// clang-format off
namespace sched::grammar::dialect_rules {
using namespace characters;

// A string is read as it was typed, escapes and all.
struct blank     : sor<gap, string<'\\', 't'>> {};
struct new_line  : sor<line_end, string<'\\', 'n'>, string<'\\', 'r'>> {};
struct word      : plus<not_at<sor<blank, new_line>>, any> {};
struct comment   : seq<one<'#'>, star<not_at<new_line>, any>> {};
struct line      : list<word, plus<blank>> {};
struct lines     : seq<star<sor<blank, new_line, comment, line>>, eof> {};
struct words     : seq<star<sor<blank, word>>, eof> {};

struct amount    : sor<seq<digits, opt<one<'.'>, star<digit>>>, seq<one<'.'>, digits>> {};
struct unit      : plus<not_at<sor<digit, one<'.'>>>, any> {};
struct duration  : seq<plus<amount, unit>, eof> {};

struct rate      : seq<digits, one<' '>, letters, eof> {};
struct moment    : seq<rep<4, digit>, rep<2, one<'-'>, digit, digit>, one<'T'>, digit, digit, rep<2, one<':'>, digit, digit>, eof> {};

}  // namespace sched::grammar::dialect_rules

namespace sched::grammar::oncalendar_rules {
using namespace characters;

enum class Field : std::uint8_t { second, minute, hour, day, month, year };
enum class Wanted : std::uint8_t { event, weekday, value, colon, space, end };

/// Its action refuses the text.
template <Wanted What> struct missing : success {};
template <class Rule, Wanted What> using expect = sor<Rule, missing<What>>;

struct number    : seq<digits, opt<one<'.'>, digits>> {};
struct start     : number {};
struct stop      : number {};
struct repeat    : number {};
struct component : seq<start, opt<two<'.'>, expect<stop, Wanted::value>>, opt<one<'/'>, expect<repeat, Wanted::value>>> {};
struct all       : one<'*'> {};
struct chain     : sor<all, seq<component, star<one<','>, expect<component, Wanted::value>>>> {};
template <Field Which> struct opens : success {};
template <Field Which> struct field : seq<opens<Which>, expect<chain, Wanted::value>> {};

struct spaces    : plus<one<' '>> {};
struct part_end  : expect<sor<spaces, eof>, Wanted::space> {};
struct figures   : plus<sor<digit, one<'*', '.', ',', '/'>>> {};
struct from_end  : one<'~'> {};
struct day_mark  : sor<one<'-'>, from_end> {};
struct year      : seq<at<figures, one<'-'>, figures, day_mark>, field<Field::year>, expect<one<'-'>, Wanted::space>> {};
struct date      : seq<at<figures, day_mark>, opt<year>, field<Field::month>, expect<day_mark, Wanted::space>, field<Field::day>> {};
struct clock     : seq<at<figures>, field<Field::hour>, expect<one<':'>, Wanted::colon>, field<Field::minute>, opt<one<':'>, field<Field::second>>> {};
struct epoch     : seq<one<'@'>, digits> {};

struct first_day : letters {};
struct last_day  : letters {};
struct days      : seq<first_day, opt<sor<two<'.'>, one<'-'>>, expect<last_day, Wanted::weekday>>> {};
struct weekdays  : seq<list<days, one<','>>, opt<one<','>>> {};
struct shorthand : seq<list<letters, one<'-'>>, at<sor<one<' '>, eof>>> {};

struct zone      : seq<alpha, star<not_one<' '>>> {};
struct moment    : sor<seq<epoch, part_end>, seq<date, part_end, opt<clock, part_end>>, seq<clock, part_end>> {};
struct parts     : sor<seq<shorthand, part_end>, seq<weekdays, part_end, opt<moment>>, moment> {};
struct event     : seq<opt<spaces>, expect<parts, Wanted::event>, opt<zone, opt<spaces>>, expect<eof, Wanted::end>> {};

}  // namespace sched::grammar::oncalendar_rules
// clang-format on
