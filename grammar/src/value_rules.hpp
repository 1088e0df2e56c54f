// The grammar of durations, times and params, which schedules and actions share.
#pragma once

#include "terminals.hpp"

// clang-format off
namespace sched::grammar::rules {

struct the          : opt<is<T::the>> {};
struct joint        : sor<seq<is<T::comma>, opt<is<T::and_>>>, is<T::and_>> {};
struct range_word   : is<T::dash, T::dots, T::to, T::through> {};
struct hour_unit    : valued<Unit::hour, Unit::hour, T::unit> {};
struct minute_unit  : valued<Unit::minute, Unit::minute, T::unit> {};
struct day_unit     : valued<Unit::day, Unit::day, T::unit> {};
struct month_unit   : valued<Unit::month, Unit::month, T::unit> {};

// Durations: `10 mn`, `1h30m`, `an hour and a half`, `half an hour`
struct unit         : is<T::unit, T::second> {};
struct and_a_half   : seq<is<T::and_>, is<T::a>, is<T::half>> {};
struct fraction     : seq<opt<is<T::a>>, sor<is<T::half>, seq<is<T::quarter>, opt<is<T::of>>>>, opt<is<T::a>>> {};
struct amount       : sor<seq<is<T::number>, opt<and_a_half>>, is<T::decimal>, fraction, is<T::a>> {};
struct measure      : seq<amount, opt<flagged<Token::glued, 0, T::dash>>, unit, not_at<is<T::past>>, opt<and_a_half>> {};
struct more         : star<opt<joint>, measure> {};
struct length       : seq<measure, more> {};

// Times: `18:30`, `9 pm`, `12 noon`, `half past 9`, `6 in the evening`
struct part_of_day  : sor<seq<is<T::in>, is<T::the>, is<T::daypart>>, seq<is<T::at>, valued<Daypart::night, Daypart::night, T::daypart>>> {};
struct meridiem     : sor<is<T::meridiem, T::noon>, part_of_day> {};
struct face         : sor<seq<is<T::clock>, opt<is<T::oclock>>, opt<meridiem>>, is<T::noon>,
                          seq<is<T::number, T::decimal>, sor<seq<is<T::oclock>, opt<meridiem>>, meridiem>>> {};
struct not_an_hour  : sor<is<T::unit, T::times, T::month, T::of, T::past, T::business>, seq<is<T::second>, not_at<is<T::weekday>>>> {};
struct bare_face    : seq<sor<figures<1, 2>, figures<4, 4>>, not_at<not_an_hour>> {};
struct shift        : sor<seq<is<T::half, T::number>, opt<minute_unit>, is<T::past>>, seq<opt<is<T::a>>, is<T::quarter>, is<T::past, T::to>>> {};
struct clock        : sor<face, seq<shift, sor<face, bare_face>>> {};
struct bare_hour    : bare_face {};
struct hour         : sor<clock, bare_hour> {};
struct utc_offset   : is<T::utc_offset> {};

// Arguments and params
struct any_word     : flagged<Token::spelled, 0> {};
struct digits       : flagged<0, Token::spelled, T::number, T::decimal> {};
struct timespan     : seq<digits, unit, star<digits, unit>> {};
struct value        : sor<is<T::string, T::param>, timespan, seq<opt<is<T::dash>>, digits>> {};
struct env_value    : seq<is<T::env>, expect<any_word, "the name of a variable">> {};
struct argument     : sor<value, env_value> {};
struct param        : seq<is<T::label>, expect<argument, "a string, a number or a duration">> {};
struct params       : seq<expect<is<T::open>, "'[' and params, as in 'with [days: 30]'">, star<param, opt<is<T::comma>>>,
                          expect<is<T::close>, "a param such as 'days: 30', or ']'">> {};

}  // namespace sched::grammar::rules
// clang-format on
