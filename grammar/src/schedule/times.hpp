// Times of day and windows: `18:30`, `half past 9`, `9 to 5pm`, `after 2pm`, `fri 18:00 - mon 06:00`.
#pragma once

#include "lexer/literals.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"
#include "sched/text/names.hpp"
#include "schedule/durations.hpp"
#include "schedule/factor.hpp"

namespace sched::grammar {

inline constexpr Duration half_day = std::chrono::hours{12};
inline constexpr Duration whole_day = std::chrono::hours{24};
inline constexpr Duration tick{1};

/// The time of `clock` on the 24-hour clock, given the part of the day.
inline Duration during(Daypart part, const ClockTime& clock) {
  if (!clock.loose) return clock.of_day;
  const Duration early = clock.of_day % half_day;
  const bool late = part == Daypart::afternoon || (part == Daypart::evening && early >= std::chrono::hours{1}) ||
                    (part == Daypart::night && early >= std::chrono::hours{6});
  return late ? early + half_day : early;
}

[[noreturn]] inline void refuse_half_of_day(const Match& match, const ClockTime& clock) {
  const Duration early = clock.of_day % half_day;
  match.complain(clock.span, "is ambiguous here: it may be before or after noon",
                 fmt::format("write '{}' or '{}'", ast::print_clock(early + half_day), ast::print_clock(early)));
}

/// Refuses `3`, which people mostly say of the afternoon.
inline void check_small_hour(const Match& match, const ClockTime& clock) {
  if (clock.loose && clock.of_day < std::chrono::hours{7}) refuse_half_of_day(match, clock);
}

/// Refuses `6` before `8pm` and `9` after `5am`, where twelve hours later would do as well.
inline void check_order(const Match& match, const ClockTime& first, const ClockTime& second, bool is_window) {
  if (first.loose && second.meridiem && first.of_day + half_day < second.of_day) refuse_half_of_day(match, first);
  const bool twelve_hour = first.meridiem || ((is_window || second.bare) && first.of_day < std::chrono::hours{13});
  if (second.loose && twelve_hour && second.of_day <= first.of_day && second.of_day + half_day > first.of_day)
    refuse_half_of_day(match, second);
}

[[noreturn]] inline void refuse_bare_hours(const Match& match, Span span) {
  match.complain(span, "is ambiguous: it may be hours or days",
                 "write hours as '09:00 - 17:00' and days as '#9 - #17'");
}

inline ClockTime clock_of(const Match& match, Duration of_day) {
  const bool twelve_hour = of_day >= std::chrono::hours{1} && of_day < std::chrono::hours{13};
  return {of_day, match.span(), twelve_hour && match.text_of(match.first())[0] != '0'};
}

inline ClockTime read_clock(const Match& match) { return clock_of(match, Duration{match.first().value}); }
inline ClockTime read_noon(const Match& match) { return {match.first().value * half_day, match.span(), false, true}; }
inline ClockTime read_dotted(const Match& match) {
  return clock_of(match, Duration{clock_value(match.text_of(match.first()), match.span())});
}

/// `9`, or `0930`
inline ClockTime read_hour(const Match& match) {
  const Token& token = match.first();
  const bool run_together = !token.has(Token::spelled) && token.size() > 2;
  const std::int64_t digits = run_together ? token.value : token.value * 100;
  if (digits % 100 > 59 || digits > 2400) match.complain("is not a time of day", clock_hint);
  return clock_of(match, std::chrono::minutes{digits / 100 * 60 + digits % 100});
}

constexpr bool is_hour_sign(const Token& token) {
  return token.has(Token::glued) && token.value == static_cast<int>(Unit::hour) && token.size() == 1;
}

/// `14h30`, `9h`, on the 24-hour clock.
inline ClockTime read_hour_sign(const Match& match) {
  const std::int64_t minutes = match.tokens.size() > 2 ? match.last().value : 0;
  const std::chrono::minutes time{match.first().value * 60 + minutes};
  if (minutes > 59 || time > whole_day) match.complain("is not a time of day", clock_hint);
  return {time, match.span()};
}

inline void mark_bare(ClockTime& clock) { clock.bare = true; }

inline void add_oclock(const Match& match, ClockTime& clock) { clock.span.end = match.span().end; }

inline void settle(const Match& match, ClockTime& clock, bool fits, Duration of_day) {
  clock = {of_day, joined(clock.span, match.span()), false, true};
  if (!fits) match.complain(clock.span, "is not a time of day", "with am or pm, hours run from 1 to 12");
}

inline void add_am_pm(const Match& match, ClockTime& clock) {
  const Duration half = match.first().value * half_day;
  const bool fits = clock.of_day < std::chrono::hours{13} && clock.of_day + half_day - half >= std::chrono::hours{1};
  settle(match, clock, fits, clock.of_day % half_day + half);
}

/// `12 noon`
inline void add_noon(const Match& match, ClockTime& clock) {
  const Duration meant = match.first().value * half_day;
  settle(match, clock, clock.of_day == half_day || clock.of_day == meant, meant);
}

/// `6 in the evening`
inline void add_part_of_day(const Match& match, ClockTime& clock) {
  clock.loose = clock.of_day < std::chrono::hours{13} && clock.of_day >= std::chrono::hours{1};
  settle(match, clock, true, during(static_cast<Daypart>(match.last().value), clock));
}

/// `half past 9`
inline ClockTime read_shifted(const Match& match, Amount minutes, ClockTime clock) {
  if (minutes.whole > 59) match.complain("is not a time of day");
  clock.of_day = (clock.of_day + std::chrono::minutes{minutes.whole} + whole_day) % whole_day;
  clock.span = match.span();
  return clock;
}

inline Factor read_times(const Match& match, std::vector<ClockTime> clocks) {
  for (std::size_t at = 1; at < clocks.size(); ++at) check_order(match, clocks[at - 1], clocks[at], false);
  return {.kind = Factor::Kind::clock, .span = match.span(), .clocks = std::move(clocks)};
}

inline Factor read_window(const Match& match, ClockTime opens, std::optional<Token> zone, ClockTime closes) {
  if (zone && !same_name(match.text_of(*zone), match.text_of(match.next())))
    match.complain("does not end in the zone in which it begins", "name one zone, after the window");
  check_order(match, opens, closes, true);
  const bool all_day = closes.meridiem && closes.of_day == Duration{} && opens.of_day == Duration{};
  return factor_of({ast::Window{opens.time(), all_day ? whole_day : closes.of_day}, match.span()}, {},
                   opens.bare && closes.bare ? Wording::bare_hours : Wording::plain);
}

/// `after` includes its time, and `before` does not; but `not after 5pm` leaves 17:00 itself.
inline ast::Item open_window(const Match& match, const std::optional<ClockTime>& after,
                             const std::optional<ClockTime>& before) {
  const Duration opens = after ? after->time() + (match.follows() == Tok::not_ ? tick : Duration{}) : Duration{};
  return {ast::Window{opens, ((before ? before->of_day : whole_day) - tick + whole_day) % whole_day}, match.span()};
}

inline Factor read_after(const Match& match, ClockTime after, std::optional<ClockTime> before) {
  if (before) check_order(match, after, *before, true);
  return factor_of(open_window(match, after, before), {}, Wording::open_window);
}

/// `before 6am and after 10pm` are both ends of one day, not one night.
inline Factor read_before(const Match& match, ClockTime before, std::optional<ClockTime> after) {
  const bool apart = after && after->of_day >= before.of_day && before.of_day != Duration{};
  Factor factor = factor_of(open_window(match, apart ? std::nullopt : after, before), {}, Wording::open_window);
  if (apart) factor.items.push_back(open_window(match, after, {}));
  return factor;
}

inline std::chrono::weekday read_weekday(const Match& match) {
  return std::chrono::weekday(static_cast<unsigned>(match.last().value));
}

/// `fri 18:00 - mon 06:00`. A last day with no time counts to its end.
inline ast::WeeklyWindow read_weekly_window(const Match& match, std::chrono::weekday first, ClockTime opens,
                                            std::chrono::weekday last, std::optional<ClockTime> closes) {
  check_small_hour(match, opens);
  if (closes) check_small_hour(match, *closes);
  if (closes && first == last) check_order(match, opens, *closes, true);
  return {first, opens.time(), last, closes ? closes->of_day : whole_day};
}

/// `6pm friday to 6am monday`
inline ast::WeeklyWindow read_times_first(const Match& match, ClockTime opens, std::chrono::weekday first,
                                          ClockTime closes, std::chrono::weekday last) {
  return read_weekly_window(match, first, opens, last, closes);
}

inline Factor read_each_week(const Match& match, ast::WeeklyWindow window) {
  return factor_of({window, match.span()}, Repetition::each);
}

inline Factor refuse_weekly_until(const Match& match, ast::WeeklyWindow window) {
  const auto next = [](std::chrono::weekday day, Duration time) {
    return ast::print(ast::Moment{ast::NextWeekday{day}, time < whole_day ? std::optional{time} : std::nullopt});
  };
  match.complain("is ambiguous: it may be meant every week, or once",
                 fmt::format("write '[{}]' or 'from {} until {}'", ast::print(ast::Item{window}),
                             next(window.first, window.opens), next(window.last, window.closes)));
}

// clang-format off
namespace rules {

struct part_of_day   : sor<seq<is<T::in>, is<T::the>, is<T::daypart>>, seq<is<T::at>, valued<Daypart::night, Daypart::night, T::daypart>>> {};
struct meridiem      : sor<act<add_am_pm, is<T::meridiem>>, act<add_noon, is<T::noon>>, act<add_part_of_day, part_of_day>> {};
struct face_ends     : at<sor<is<T::oclock, T::meridiem, T::noon>, part_of_day>> {};
struct face_figures  : sor<act<read_clock, is<T::clock>>, act<read_hour, is<T::number>, face_ends>, act<read_dotted, is<T::decimal>, face_ends>> {};
struct signed_hour   : seq<figures<1, 2>, token_if<is_hour_sign, T::unit>> {};
struct signed_time   : act<read_hour_sign, signed_hour, at<flagged<Token::glued, 0>>, figures<2, 2>, not_at<flagged<Token::glued, 0, T::unit>>> {};
struct face          : sor<signed_time, seq<face_figures, opt<act<add_oclock, is<T::oclock>>>, opt<meridiem>>, act<read_noon, is<T::noon>>> {};
struct not_an_hour   : sor<is<T::unit, T::times, T::month, T::of, T::past, T::business>, seq<is<T::second>, not_at<is<T::weekday>>>> {};
struct bare_face     : act<read_hour, sor<figures<1, 2>, figures<4, 4>>, not_at<not_an_hour>> {};
template <int Minutes, Tok... Words> using minutes = act<constant<Amount, Minutes>, is<Words>...>;
struct shift         : sor<seq<sor<minutes<30, T::half>, integer>, opt<the_unit<Unit::minute>>, is<T::past>>,
                           seq<opt<is<T::a>>, sor<minutes<15, T::quarter, T::past>, minutes<-15, T::quarter, T::to>>>> {};
struct clock         : sor<face, act<read_shifted, shift, sor<face, bare_face>>> {};
struct military_hour : seq<after<is<T::at>>, act<read_hour, figures<4, 4>, the_unit<Unit::hour>>> {};
struct whole_hour    : seq<after<is<T::at, T::from, T::between, T::to, T::dash, T::until, T::and_, T::comma>>, act<read_hour_sign, signed_hour>,
                           not_at<flagged<Token::glued, 0, T::number>>> {};
struct hour          : sor<clock, military_hour, whole_hour, seq<bare_face, act<mark_bare>>> {};
struct edge_hour     : seq<not_at<valued<limits::first_year, Token::huge, T::number>>, hour> {};
struct inner_zone    : seq<keep<sor<is<T::zone_name>, cue<Cue::zone>>>, at<is<T::to, T::dash>>> {};
struct opens_nothing : not_at<opt<inner_zone>, range_word, sor<edge_hour, seq<is<T::number>, is<T::month>>>> {};
struct one_time      : act<read_times, clock> {};
struct times_of_day  : act<read_times, hour, star<sor<seq<joint, hour>, clock>, opens_nothing>> {};

struct window        : act<read_window, edge_hour, opt<inner_zone>, range_word, edge_hour> {};
struct window_until  : act<read_window, edge_hour, is<T::until>, edge_hour> {};
template <Tok Word> using and_the_other = opt<opt<joint>, opt<is<T::but>>, is<Word>, edge_hour, not_at<filler<Filler::inclusive>>>;
struct after_time    : act<read_after, is<T::after>, edge_hour, and_the_other<T::before>> {};
struct before_time   : act<read_before, is<T::before>, edge_hour, not_at<filler<Filler::inclusive>>, and_the_other<T::after>> {};

struct weekday       : act<read_weekday, is<T::weekday>> {};
struct day_and_time  : seq<weekday, opt<is<T::at>>, edge_hour> {};
struct time_and_day  : seq<edge_hour, opt<is<T::on>>, weekday> {};
struct closing_day   : seq<weekday, not_at<is<T::date, T::month, T::the, T::ordinal>>> {};
template <class To> using week_edges = whole<sor<act<read_weekly_window, day_and_time, To, sor<day_and_time, closing_day>>,
                                                 act<read_times_first, time_and_day, To, time_and_day>>>;
struct weekly_window : act<read_each_week, week_edges<range_word>> {};
struct weekly_until  : act<refuse_weekly_until, week_edges<is<T::until>>> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
