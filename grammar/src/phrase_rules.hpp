// The grammar of a schedule: heads and clauses, in any order. Its actions are in clauses.cpp.
#pragma once

#include "set_rules.hpp"

// clang-format off
namespace sched::grammar::rules {

// Periods: `every 15 mn`, `every other day`, `hourly`, `once a week`, `every 2 tuesdays`
struct of_short_unit  : seq<is<T::of>, opt<is<T::the, T::every>>, valued<Unit::minute, Unit::day, T::unit>> {};
struct counts_seconds : seq<is<T::second>, not_at<of_short_unit>, sor<noun_word, is<T::of, T::last, T::to, T::unit>, seq<joint, rank>, from_end>> {};
struct nth_unit       : seq<sor<is<T::other>, valued<2, Token::huge, T::ordinal, T::second>>, unit, not_at<is<T::of, T::in>, not_at<is<T::zone_name>>>> {};
struct single_unit    : seq<not_at<counts_seconds>, unit, opt<and_a_half>, more> {};
struct pace           : sor<length, nth_unit, seq<is<T::other>, unit>, single_unit> {};
struct period         : sor<seq<is<T::every, T::at_every>, opt<is<T::filler>>, pace>, seq<opt<is<T::half, T::quarter>>, is<T::adverb>>, seq<is<T::a, T::per>, unit>> {};
struct scoping_period : seq<is<T::of>, is<T::every>, pace> {};
struct quarterly      : sor<is<T::quarterly>, seq<is<T::every, T::a, T::per>, is<T::quarter>>> {};
struct skipping       : seq<is<T::every>, sor<is<T::other>, figures<1, 2>>, at<sor<is<T::weekday, T::weekend>, seq<is<T::month>, not_at<is<T::number>>>>>> {};
struct ranked_week    : seq<rank, valued<Unit::week, Unit::week, T::unit>, at<is<T::of, T::in>>> {};
struct doubtful       : is<T::doubtful> {};
struct every_word     : is<T::every> {};
struct member_follows : at<sor<set_name, noun_word, is<T::open, T::month_day, T::nearest, T::clock, T::noon, T::number, T::decimal, T::date, T::month,
                                  T::the, T::ordinal, T::second, T::last, T::next, T::this_, T::easter, T::today, T::after, T::before, T::half, T::quarter>, edge, day_unit>> {};
struct every_set      : seq<every_word, expect<member_follows, "a unit, a weekday or a month">> {};
struct recurs         : seq<is<T::of>, the, valued<Unit::week, Unit::year, T::unit>> {};
struct no_duration    : seq<is<T::in, T::for_>, at<is<T::clock>>, missing<"a duration such as '90 minutes'">> {};
struct no_unit         : seq<is<T::every, T::at_every, T::in, T::for_>, sor<figures<1, 3>, is<T::decimal, T::other>>, not_at<is<T::unit, T::second, T::of, T::month, T::comma, T::and_, T::meridiem, T::oclock>>,
                            missing<"a unit such as 'minutes' or 'days'">> {};

// Counts: `3 times`, `for 10 occurrences`, `once`, `twice a day`
struct count          : sor<seq<is<T::number>, is<T::times>>, is<T::once>> {};
struct frequency      : seq<count, at<sor<is<T::adverb, T::quarterly, T::a, T::per>, seq<is<T::every>, sor<pace, is<T::quarter>>>>>> {};
struct times          : seq<opt<is<T::for_>>, opt<is<T::up>, is<T::to>>, count> {};

// Other heads
struct cron           : is<T::cron> {};
struct startup        : seq<opt<is<T::at, T::on>>, is<T::startup>> {};
struct delay          : sor<seq<is<T::in, T::after>, length, opt<is<T::from>, is<T::now>>>, seq<length, is<T::from>, is<T::now>>> {};

// Moments: `now`, `2009-09-10 02:00`, `5pm tomorrow`, `friday`
struct lone_weekday   : seq<flagged<0, Token::plural, T::weekday>, not_at<sor<range_word, joint>, is<T::weekday>>> {};
struct named_date     : seq<opt<is<T::weekday>, opt<is<T::comma>>>, date> {};
struct unchecked_date : seq<flagged<0, Token::plural, T::weekday>, opt<is<T::comma>>, sor<date, plain_rank>> {};
struct unsure_weekday : seq<this_weekday> {};
struct day            : sor<named_date, unchecked_date, unsure_weekday, lone_weekday> {};
struct its_time       : seq<clock, not_at<range_word, edge_hour>, opt<utc_offset>> {};
struct moment         : sor<is<T::now>, seq<edge_hour, opt<opt<is<T::on>>, day>>, seq<day, opt<opt<is<T::comma>>, its_time>>> {};
struct timed_day      : seq<day, is<T::at>, hour, not_at<range_word, edge_hour>, opt<utc_offset>> {};
struct full_moment    : sor<timed_day, moment> {};
struct whole_moment   : seq<expect<full_moment, "a date, a time or 'now'">, expect<is<T::end>, "the end of the moment">> {};
struct first_day      : seq<opt<is<T::in>>, sor<seq<is<T::month>, opt<its_year>>, year>> {};
struct last_day       : sor<seq<is<T::month>, opt<its_year>>, year> {};

// Bounds
struct ranks_to       : seq<plain_rank, range_word, rank> {};
struct days_from      : seq<ranks_to, opt<day_unit>, not_at<sor<noun_word, is<T::month>>>, opt<scope>> {};
struct months_from    : seq<is<T::month>, its_year, range_word, is<T::month>, its_year> {};
struct moments_from   : seq<not_at<is<T::weekday>, range_word>, full_moment, range_word, full_moment> {};
struct range_item     : item {};
struct range          : sor<weekly_window, weekly_until, window, window_until, days_from, months_from, moments_from, range_item> {};
struct range_lead     : is<T::from, T::between> {};
struct between        : sor<seq<range_lead, range>, seq<is<T::between>, missing<"a range, as in 'between 9am and 5pm'">>> {};
struct start_word     : sor<is<T::from, T::starting>, seq<valued<1, 1, T::beginning, T::edge>, not_at<is<T::of>>>> {};
struct from_lead      : seq<start_word, opt<is<T::from, T::on, T::at>>> {};
struct from_window    : seq<from_lead, sor<window, window_until>> {};
struct offset_unit    : sor<valued<Unit::second, Unit::minute, T::unit>, is<T::second>> {};
struct from_offset    : seq<start_word, at<opt<is<T::at, T::on>>, sor<seq<offset_unit, is<T::number>>, is<T::past_hour>, seq<is<T::the>, is<T::ordinal>, offset_unit>>>> {};
struct from           : seq<from_lead, expect<sor<moment, first_day>, "a date, a time or 'now'">> {};
struct until_lead     : seq<is<T::until, T::through, T::ending>, opt<is<T::on, T::at>>> {};
struct until          : seq<until_lead, expect<sor<full_moment, last_day>, "a date or a time">> {};
struct lasting        : seq<is<T::for_>, the, opt<is<T::next>>, expect<sor<length, unit>, "a duration, or a count such as '3 times'">> {};

// Offsets: `at :15`, `at minute 10 and 40`, `at quarter past`, `on the hour`
struct numbers        : seq<is<T::number>, star<joint, figures<1, 2>, not_at<sor<not_a_date, range_word>>>> {};
struct the_unit       : sor<seq<is<T::the>, unit>, hour_unit> {};
struct offset_word    : sor<is<T::number, T::half>, seq<opt<is<T::a>>, is<T::quarter>>> {};
struct offsets_past   : seq<list<offset_word, joint>, opt<unit>, is<T::past, T::after>, not_at<hour>, opt<the_unit>> {};
struct on_the_unit    : seq<is<T::the>, opt<is<T::top>, is<T::of>, opt<is<T::the>>>, opt<is<T::half>>, sor<hour_unit, minute_unit>> {};
struct nth_offsets    : seq<is<T::the>, list<is<T::ordinal>, joint>, offset_unit, not_at<noun_word>> {};
struct offsets        : seq<opt<is<T::at, T::on>>, sor<seq<is<T::past_hour>, star<sor<seq<joint, is<T::past_hour>>, flagged<0, Token::glued, T::past_hour>>>>, offsets_past, on_the_unit, nth_offsets,
                                                       seq<offset_unit, numbers>>> {};

// Sets and what joins them
struct at_word        : is<T::at> {};
struct hours          : seq<hour, star<sor<seq<joint, hour>, clock>, not_at<range_word, edge_hour>>> {};
struct at_times       : seq<at_word, expect<sor<window, hours, member_follows>, "a time or a date">> {};
struct preposition    : is<T::on, T::in, T::of> {};
struct only           : seq<opt<is<T::but>>, is<T::only>> {};
struct on_set         : seq<preposition, expect<member_follows, "a day, a time, a month or a date">> {};
struct not_word       : sor<seq<opt<is<T::but>>, is<T::not_>, opt<is<T::for_, T::of>>>, seq<is<T::apart>, is<T::from>>, seq<is<T::other>, is<T::than>>,
                            seq<is<T::but>, at<sor<noun_word, clock, is<T::name, T::month, T::month_day, T::date, T::the, T::open>>>>> {};
struct negation       : seq<not_word, expect<at<sor<is<T::on, T::in, T::at, T::from, T::between, T::every>, member_follows>>, "a day, a time, a month or a date">> {};
struct daypart        : sor<seq<opt<is<T::in>, is<T::the>>, is<T::daypart, T::nightly, T::tonight>>, seq<is<T::this_>, is<T::daypart>>> {};
struct link           : seq<joint, not_at<joint>> {};
struct checked_date   : seq<at<is<T::weekday>>, named_date> {};

struct direction      : expect<is<T::next, T::previous>, "'next' or 'previous'"> {};
struct otherwise      : seq<is<T::else_>, the, direction, opt<day_unit>> {};
struct zone           : sor<seq<is<T::zone>, expect<is<T::zone_name, T::string>, "a zone such as 'Europe/Paris'">>, seq<opt<is<T::in, T::on>>, is<T::zone_name>>> {};
struct zone_letters   : seq<opt<is<T::in>>, is<T::zone_letters>> {};
struct zone_clause    : seq<zone, opt<valued<1, 1, T::times>>> {};
struct preset_params  : params {};
struct preset         : seq<is<T::with>, preset_params> {};
struct filler         : is<T::filler, T::run> {};

struct repetition     : sor<period, quarterly, skipping, scoping_period, recurs, doubtful, frequency, times> {};
struct bound          : sor<between, from_window, from_offset, from, until> {};
struct clause         : sor<cron, repetition, startup, delay, zone_clause, zone_letters, offsets, no_duration, no_unit, every_set, bound, lasting, otherwise, preset> {};
struct member         : sor<ranked_week, at_times, daypart, on_set, negation, link, checked_date, window_until, item, utc_offset> {};
struct rule_end       : is<T::end, T::do_, T::also, T::schedule_close> {};
struct part           : seq<not_at<rule_end>, sor<clause, member, only, filler>> {};
struct rule           : expect<seq<not_at<joint>, plus<part>>, "a schedule such as 'every day at 9am'"> {};
struct plain_rules    : list<rule, is<T::also>> {};
struct set_schedule   : seq<is<T::schedule_open>, plain_rules, expect<is<T::schedule_close>, "a clause or the closing quote">> {};
struct schedule       : seq<list<sor<set_schedule, rule>, is<T::also>>, opt<is<T::dot>>> {};

}  // namespace sched::grammar::rules
// clang-format on
