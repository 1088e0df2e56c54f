// The grammar of a set's items. Its actions are in items.cpp and days.cpp.
#pragma once

#include "sched/ast/limits.hpp"
#include "value_rules.hpp"

// clang-format off
namespace sched::grammar::rules {

struct in_the_open   : at<flagged<0, Token::bracketed>> {};
// In a block a comma is as good as a space, so only `and` lets a list share its rank or month.
struct list_joint    : sor<seq<in_the_open, joint>, seq<opt<is<T::comma>>, is<T::and_>>> {};
struct not_a_date    : is<T::unit, T::times, T::meridiem, T::oclock, T::noon, T::past> {};
struct year          : seq<figures<4, 4>, not_at<not_a_date>> {};
struct its_year      : seq<opt<is<T::comma>>, year> {};

// Windows: `08:00 - 08:20`, `9 to 5pm`, `after 2pm and before 3pm`
struct edge_hour     : seq<not_at<valued<limits::first_year, Token::huge, T::number>>, hour> {};
struct window        : seq<edge_hour, range_word, edge_hour> {};
struct window_until  : seq<edge_hour, is<T::until>, edge_hour> {};
struct after_time    : seq<is<T::after>, edge_hour> {};
struct before_time   : seq<is<T::before>, edge_hour> {};
struct open_window   : sor<seq<after_time, opt<opt<joint>, opt<is<T::but>>, before_time>>, seq<before_time, opt<opt<joint>, opt<is<T::but>>, after_time>>> {};

// Weekly windows: `fri 18:00 - mon 06:00`, `6pm on friday to sunday`
struct edge_weekday  : is<T::weekday> {};
struct day_and_time  : seq<edge_weekday, opt<is<T::at>>, edge_hour> {};
struct time_and_day  : seq<edge_hour, opt<is<T::on>>, edge_weekday> {};
struct closing_day   : seq<edge_weekday, not_at<is<T::date, T::month, T::the, T::ordinal>>> {};
template <class To> struct week_edges : sor<seq<day_and_time, To, sor<day_and_time, closing_day>>, seq<time_and_day, To, time_and_day>> {};
struct weekly_window : seq<at<week_edges<range_word>>, week_edges<range_word>> {};
struct weekly_until  : seq<at<week_edges<is<T::until>>>, week_edges<is<T::until>>> {};

// Ranks: `3rd`, `the last`, `2nd to last`, `first three`, `1st - 7th`
struct ordinal       : is<T::ordinal, T::second> {};
struct tight_dash    : flagged<Token::glued, 0, T::dash> {};
struct from_end      : seq<sor<valued<2, Token::huge, T::ordinal, T::second>, is<T::next>>, opt<tight_dash>, opt<is<T::to, T::from>, the>, is<T::last>> {};
struct edge          : sor<seq<is<T::the>, is<T::edge, T::beginning>>, seq<is<T::edge, T::beginning>, at<is<T::of>>>> {};
struct rank          : sor<seq<the, sor<from_end, ordinal, is<T::last>>>, edge> {};
struct day_digits    : seq<figures<1, 3>, not_at<not_a_date>> {};
struct day_number    : seq<the, day_digits> {};
struct plain_rank    : seq<the, ordinal> {};
struct rank_end      : sor<rank, day_number> {};
struct noun_word     : is<T::weekday, T::weekdays, T::weekend, T::business, T::workday> {};
struct leading_run   : seq<the, sor<valued<1, 1, T::ordinal>, is<T::last>>, figures<1, 2>, at<sor<day_unit, noun_word>>> {};
struct rank_range    : sor<leading_run, seq<rank, opt<range_word, rank_end>>> {};
struct number_range  : seq<day_number, opt<range_word, rank_end>> {};
struct rank_list     : seq<rank_range, star<sor<joint, not_at<is<T::second>, not_at<noun_word>>>, rank_range>> {};
struct number_list   : seq<number_range, star<joint, sor<number_range, rank_range>>> {};

// What ranks count, and within what: `monday and friday`, `business day`; `of march`, `of the year`
struct weekday       : is<T::weekday> {};
struct weekday_list  : seq<weekday, star<sor<list_joint, in_the_open>, weekday, not_at<range_word, is<T::weekday>>>> {};
struct business_noun : sor<seq<is<T::business>, day_unit>, is<T::workday>> {};
struct day_noun      : sor<business_noun, day_unit, is<T::weekend>, flagged<0, Token::plural, T::weekdays>, seq<in_the_open, is<T::weekdays>>> {};
struct month_range   : seq<is<T::month>, opt<range_word, is<T::month>, not_at<day_digits>>> {};
struct month_list    : seq<month_range, star<list_joint, month_range, not_at<sor<day_digits, is<T::ordinal>>>>> {};
struct one_month     : is<T::month> {};
struct scope_unit    : sor<is<T::quarter>, valued<Unit::week, Unit::year, T::unit>> {};
struct month_rank    : seq<rank, month_unit, is<T::of>> {};
struct unit_scope    : sor<seq<is<T::of, T::in>, opt<month_rank>, opt<is<T::the, T::every>>, scope_unit>, seq<is<T::every>, is<T::quarter>>> {};
struct scope         : sor<seq<is<T::of, T::in>, opt<is<T::every>>, month_list, opt<its_year>>, seq<is<T::of>, year>, unit_scope> {};
struct relation      : seq<is<T::after, T::before>, rank, weekday> {};

struct ranked_days   : seq<rank_list, sor<seq<sor<weekday_list, day_noun>, opt<scope>>, seq<one_month, opt<its_year>>, opt<scope>>> {};
struct numbered_days : seq<opt<day_unit>, number_list, opt<sor<seq<one_month, opt<its_year>>, scope>>> {};
struct related_day   : seq<the, opt<valued<1, 1, T::ordinal>>, weekday, relation, opt<scope>> {};

// Dates: `dec 25th`, `dec 21 and 31, 2027`, `easter - 2`, `next tuesday`
struct counts_days   : seq<the, star<valued<1, 5, T::ordinal, T::second>, opt<joint>>, sor<noun_word, is<T::last>>> {};
struct month_day     : seq<sor<plain_rank, day_number>, not_at<sor<noun_word, day_unit, is<T::last>>>> {};
struct own_day       : seq<month_day, not_at<is<T::month, T::of>>> {};
struct first_days    : seq<month_day, opt<range_word, own_day>> {};
struct more_days     : seq<own_day, opt<range_word, own_day>> {};
struct month_first   : seq<one_month, not_at<counts_days>, first_days, star<list_joint, more_days>, opt<its_year>> {};
struct day_shift     : seq<is<T::dash, T::plus>, is<T::number>, opt<day_unit>> {};
struct easter        : seq<is<T::easter>, opt<sor<day_shift, seq<in_the_open, valued<0, 1, T::weekday>>>>> {};
struct relative_day  : sor<seq<is<T::today>, opt<at<is<T::plus>>, day_shift>>, seq<the, day_unit, is<T::after>, is<T::today>>> {};
struct days_ahead    : seq<sor<is<T::number>, is<T::a>>, valued<Unit::day, Unit::fortnight, T::unit>, is<T::from>, is<T::today>> {};
struct next_weekday  : seq<is<T::next>, is<T::weekday>> {};
struct this_weekday  : seq<is<T::this_>, flagged<0, Token::plural, T::weekday>> {};
struct written_date  : is<T::date> {};
struct days          : sor<written_date, month_first, related_day, ranked_days, numbered_days, easter, relative_day, days_ahead, next_weekday> {};
struct date          : days {};
struct date_end      : seq<range_word, date> {};
struct dated_item    : seq<days, opt<sor<date_end, is<T::observed>>>> {};

// Items
struct hash_days     : seq<is<T::month_day>, opt<range_word, sor<is<T::month_day>, seq<the, is<T::last>, opt<day_unit>>>>> {};
struct nearest       : seq<the, sor<seq<is<T::nearest>, is<T::weekdays>>, seq<is<T::weekdays>, is<T::nearest>>>, opt<is<T::to>>,
                           expect<sor<is<T::month_day>, seq<rank_end, opt<day_unit>>>, "a day of the month">> {};
struct weekday_range : seq<is<T::weekday>, opt<sor<range_word, is<T::until>>, is<T::weekday>>> {};
struct week_part     : seq<the, sor<is<T::weekdays>, seq<is<T::weekend>, opt<day_unit>>, seq<is<T::business>, day_unit>>> {};
struct open_hours    : seq<is<T::business>, hour_unit> {};
struct months        : seq<month_range, opt<its_year>> {};
struct coming_day    : seq<in_the_open, this_weekday> {};
struct years         : seq<in_the_open, year, opt<range_word, year>> {};
struct set_name      : sor<is<T::name>, flagged<Token::soft, 0>> {};
struct block;
struct item          : sor<block, hash_days, nearest, weekly_window, window, clock, dated_item, weekday_range, coming_day, week_part, open_hours, months, years, open_window, set_name> {};
struct block         : seq<is<T::open>, star<not_at<is<T::close>>, expect<item, "a day, a time, a month, a date or ']'">, opt<joint>>, is<T::close>> {};

}  // namespace sched::grammar::rules
// clang-format on
