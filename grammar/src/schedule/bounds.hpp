// Moments, and the clauses that bound a rule: `from`, `until` and `for`.
#pragma once

#include "schedule/heads.hpp"

namespace sched::grammar {

inline std::chrono::minutes read_utc_offset(const Match& match) { return std::chrono::minutes{match.first().value}; }
inline void set_utc_offset(const Match& match, RuleDraft& draft) {
  store(draft.utc_offset, {read_utc_offset(match), match.span()}, match.span(), "an offset");
}

/// The date may come before the time or after it.
inline ast::Moment read_moment(const Match& match, std::optional<ast::Date> before, std::optional<ClockTime> clock,
                               std::optional<std::chrono::minutes> offset, std::optional<ast::Date> after) {
  return {before ? before : after, clock ? std::optional{clock->time()} : std::nullopt, offset, match.span()};
}

/// `midnight tonight`, `tonight at 11`. Its small hours are tomorrow's.
inline ast::Moment read_tonight(const Match& match, ClockTime clock) {
  const Duration time = during(Daypart::night, clock) % whole_day;
  return {ast::RelativeDate{time < half_day ? 1 : 0}, time, {}, match.span()};
}

inline void refuse_this_weekday(const Match& match) { refuse_coming_day(match, match.span()); }

/// `starting in may`, `through may`
template <bool Last>
ast::Moment read_edge_day(const Match& match, std::optional<MonthOfYear> month, std::optional<Year> year) {
  return {.date = month_edge(month.value_or(MonthOfYear{Last ? 12 : 1}), year, Last), .span = match.span()};
}

inline void set_from(const Match& match, RuleDraft& draft, ast::Moment from) {
  store(draft.rule.from, from, match.span(), "a 'from'");
}

inline void set_until(const Match& match, RuleDraft& draft, ast::Moment until) {
  if (draft.rule.lasting) refuse_second(match.span(), "an end");
  store(draft.rule.until, until, match.span(), "an end");
}

inline void note_until_at(RuleDraft& draft, const ast::Moment& until) {
  if (!std::holds_alternative<ast::RelativeDate>(*until.date) && !std::holds_alternative<ast::NextWeekday>(*until.date))
    draft.until_at = until.span;
}

/// `from 1-Mar to 15-Mar`
inline void set_bounds(const Match& match, RuleDraft& draft, ast::Moment from, ast::Moment until) {
  if (from.date && until.date) align_years(match, match.span(), *from.date, *until.date);
  set_from(match, draft, from);
  set_until(match, draft, until);
}

inline void set_lasting(const Match& match, RuleDraft& draft, std::optional<Token> next, List<Measure> measures) {
  const ast::Length length = positive_length(match, measures);
  if (draft.rule.until) refuse_second(match.span(), "an end");
  store(draft.rule.lasting, length, match.span(), "an end");
  if (next && length.months.count() == 0 && length.days.count() == 0) draft.for_the_next = match.span();
}

// clang-format off
namespace rules {

// Moments: `now`, `2009-09-10 02:00`, `5pm tomorrow`, `friday`
struct utc_offset     : opt<act<read_utc_offset, is<T::utc_offset>>> {};
struct unchecked_date : refused<"the weekday of '{}' cannot be checked here", "write the weekday alone, the day and month alone, or add the year",
                                one_weekday, opt<is<T::comma>>, sor<date, plain_rank>> {};
struct lone_weekday   : act<read_next_weekday, one_weekday, not_at<sor<range_word, joint>, is<T::weekday>>> {};
struct present_edge   : act<read_period_edge, edge, is<T::of>, the, not_at<the_unit<Unit::year>>, edged_unit> {};
struct end_of_day     : act<constant<ast::Date, ast::RelativeDate{}>, the, valued<-1, -1, T::edge>, is<T::of>, sor<seq<the, day_unit>, valued<0, 0, T::today>>> {};
struct days_on        : act<read_days_ahead, is<T::in>, some_days, act<constant<Amount, 0>>> {};
struct next_period    : act<read_period_edge, after<is<T::from, T::starting>>, keep<is<T::next>>, edged_unit> {};
struct near_day       : seq<after<is<T::from, T::starting, T::beginning, T::until, T::through, T::ending>>, sor<present_edge, end_of_day, days_on, next_period>> {};
struct tonight        : act<read_tonight, sor<seq<edge_hour, is<T::tonight>>, seq<is<T::tonight>, opt<is<T::at>>, edge_hour>>> {};
struct day            : sor<near_day, checked_date, date, unchecked_date, act<refuse_this_weekday, this_weekday>, lone_weekday> {};
struct moment         : sor<tonight,
                            act<read_moment, sor<is<T::now>, seq<edge_hour, opt<opt<is<T::on>>, day>>,
                                                 seq<day, opt<opt<is<T::comma>>, clock, opens_nothing, utc_offset>>>>> {};
struct timed_day      : act<read_moment, day, is<T::at>, hour, opens_nothing, utc_offset> {};
struct full_moment    : sor<timed_day, moment> {};
struct last_moment    : sor<seq<timed_day, act<note_until_at>>, moment> {};
struct month_or_year  : sor<seq<month, its_year, not_at<day_digits>>, year> {};

// Bounds. After `from`, these ranges are sets.
struct ranks_to       : seq<plain_rank, act<end_ranks, range_word, rank>> {};
struct days_from      : act<read_ranked_days, ranks_to, opt<as<Noun::day, day_unit>>, not_at<sor<noun_word, is<T::month>>>, opt<scope>> {};
struct months_from    : act<read_whole_months, month, opt<is<T::comma>>, year, range_word, month, opt<is<T::comma>>, year> {};
struct set_range      : sor<weekly_window, weekly_until, window, window_until, days_from, months_from, weekdays_until> {};
struct two_moments    : seq<not_at<is<T::weekday>, range_word>, full_moment, range_word, last_moment> {};
struct bounds         : seq<is<T::from, T::between>, not_at<set_range>, act<set_bounds, two_moments>> {};
struct start_word     : sor<is<T::from, T::starting>, seq<cue<Cue::commencing>, at<opt<is<T::from, T::on>>, is<T::date, T::month, T::number, T::ordinal, T::weekday, T::today, T::next, T::now>>>,
                            seq<valued<1, 1, T::beginning, T::edge>, not_at<is<T::of>>>> {};
struct from_lead      : sor<seq<is<T::from>, opt<is<T::on, T::at>>>, seq<start_word, opt<is<T::from, T::on, T::at>>>> {};
struct until_lead     : sor<seq<is<T::until, T::through, T::ending>, opt<is<T::on, T::at>>>, seq<is<T::up>, is<T::to>, is<T::and_>, cue<Cue::including>>> {};
struct window_ending  : act<read_window, edge_hour, opt<joint>, until_lead, edge_hour, not_at<sor<is<T::tonight>, seq<opt<is<T::on>>, day>>>> {};
struct from_window    : sor<window, window_until, window_ending> {};
struct first_day      : act<read_edge_day<false>, opt<is<T::in>>, month_or_year> {};
struct whole_range    : sor<seq<is<T::month>, range_word, is<T::month>, not_at<day_digits>>, seq<year, range_word, year>> {};
struct from           : act<set_from, not_at<is<T::from>, sor<set_range, whole_range>>, from_lead, not_at<from_window>, sor<moment, first_day>,
                            opt<cue<Cue::onwards>>> {};
struct last_day       : sor<act<read_edge_day<true>, after<is<T::through>>, month_or_year>,
                            refused<"'{}' is ambiguous: the rule may stop at its start or at its end", "name the last day, or write 'through {}'", month_or_year>> {};
struct until          : act<set_until, until_lead, expect<sor<last_moment, last_day>, "a date or a time">> {};
struct lasting        : act<set_lasting, is<T::for_>, the, opt<keep<is<T::next>>>, expect<sor<length, one_unit>, "a duration, or a count such as '3 times'">> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
