// Days by rank, and dates: `2nd last friday`, `dec 21 and 31, 2027`, `easter - 2`, `next tuesday`.
#pragma once

#include "schedule/ranked_days.hpp"
#include "schedule/times.hpp"

namespace sched::grammar {

using MonthOfYear = std::chrono::month;
using Weekday = std::chrono::weekday;
using Year = std::chrono::year;

inline int rank_of(const Match& match, const Token& token) {
  if (token.value == 0 || token.value > most_year_days)
    refuse(match.span(), fmt::format("there is no such day as {}", match.quoted()), "days are counted from 1");
  return static_cast<int>(token.value);
}

inline Ranks read_rank(const Match& match, Ranks::Spelling spelling) {
  const int rank = rank_of(match, match.last());
  return {rank, rank, spelling};
}

/// `2nd last`
inline Ranks read_from_end(const Match& match, Token count) { return {-rank_of(match, count), -rank_of(match, count)}; }

/// `2nd to last`
inline Ranks read_to_last(const Match& match, Token count) {
  if (rank_of(match, count) <= most_weekday_ranks) return read_from_end(match, count);
  match.complain("is ambiguous: it may be a range, or one day counted from the end",
                 fmt::format("write 'from the {0} to the last' or '{0} last'", match.text_of(count)));
}

inline void end_ranks(Ranks& ranks, Ranks last) { ranks.last = last.last; }

/// `first 3`, `last 3`
inline Ranks read_run(const Match& match, Token end) {
  const auto count = static_cast<int>(match.last().value);
  if (count == 0) match.complain("names no day");
  return end.value < 0 ? Ranks{-count, -1} : Ranks{1, count};
}

inline Ranks refuse_ranked_week(const Match& match, Ranks rank) {
  const int first = week_begin(rank.first);
  match.complain(
      "is ambiguous: people count weeks differently",
      fmt::format("name the days, as in 'every month on [#{} - #{}]', or a weekday, as in 'last friday of the month'",
                  std::clamp(first, -31, 31), std::clamp(first + 6, -31, 31)));
}

inline MonthOfYear read_month(const Match& match) { return MonthOfYear(static_cast<unsigned>(match.first().value)); }
inline ast::Months read_month_range(MonthOfYear first, std::optional<MonthOfYear> last) {
  return {first, last.value_or(first)};
}

inline Year read_year(const Match& match) {
  const Token& year = match.first();
  check_date(std::max<std::int64_t>(year.value, 1), 1, 1, match.text_of(year), year.span);
  return Year(static_cast<int>(year.value));
}

inline RankScope read_one_month(MonthOfYear month, std::optional<Year> year) {
  return {.unit = RankScope::Unit::named_months, .year = year, .months = {{month, month}}};
}
inline RankScope read_named_months(const Match& match, std::optional<Token> every, std::vector<ast::Months> months,
                                   std::optional<Year> year) {
  return {RankScope::Unit::named_months, match.first().kind == Tok::of, every.has_value(), 0, year, std::move(months)};
}
inline RankScope read_year_scope(Year year) { return {.unit = RankScope::Unit::year, .after_of = true, .year = year}; }
inline RankScope read_unit_scope(const Match& match, RankScope::Unit unit) {
  return {unit, match.first().kind == Tok::of};
}

/// `of the 2nd month of every quarter`
inline RankScope read_quarter_month(const Match& match, Ranks rank, RankScope::Unit unit) {
  if (unit != RankScope::Unit::quarter || rank.reach() > 3) match.instead("a month of the quarter", "name the month");
  return {RankScope::Unit::month_of_quarter, true, false, rank.first > 0 ? rank.first - 1 : rank.first + 3};
}

/// `day 2 and 5 of the month`
inline Factor read_numbered_days(const Match& match, std::optional<Noun> noun, List<Ranks> ranks,
                                 std::optional<RankScope> scope) {
  return read_ranked_days(match, std::move(ranks), noun, {}, std::move(scope));
}

/// `dec 21 and 31, 2027`
inline Factor read_month_first(const Match& match, MonthOfYear month, List<Ranks> ranks, std::optional<Year> year) {
  return read_ranked_days(match, std::move(ranks), {}, {}, read_one_month(month, year));
}

inline ast::Date read_written_date(const Match& match) { return unpack_date(match.first().value); }

inline int days_within(const Match& match, std::int64_t days, int most) {
  if (std::abs(days) > most) match.complain(fmt::format("is more than {} days away", most));
  return static_cast<int>(days);
}

inline Amount negated(Amount amount) { return {-amount.whole}; }

inline ast::Date read_easter(const Match& match, std::optional<Amount> days) {
  return ast::Easter{days ? days_within(match, days->whole, 250) : 0};
}

/// `tomorrow`, `today + 3`, `the day after tomorrow`
inline ast::Date read_relative_day(const Match& match, const List<Amount>& days) {
  return ast::RelativeDate{
      days_within(match, days[0].whole + (days.size() > 1 ? days[1].whole : 0), limits::days_ahead)};
}

/// `2 weeks from today`
inline ast::Date read_days_ahead(const Match& match, List<Measure> measures, Amount base) {
  return read_relative_day(match, {{add_up(match, measures, LoneM::refused).days.count()}, base});
}

/// `next friday`, `next friday + 7`
inline ast::Date read_next_weekday(const Match& match, Weekday day, std::optional<Amount> days) {
  return ast::NextWeekday{day, days ? days_within(match, days->whole, limits::offset_days) : 0};
}

/// `a week from friday`
inline ast::Date read_past_weekday(const Match& match, List<Measure> measures, Weekday day) {
  return read_next_weekday(match, day, Amount{add_up(match, measures, LoneM::refused).days.count()});
}

/// `the end of next month`; `next month` alone is its start.
inline ast::Date read_period_edge(std::optional<Ranks> edge, std::optional<Token> next, RankScope::Unit unit) {
  using Edge = ast::PeriodEdge::Unit;
  const Edge period = unit == RankScope::Unit::week      ? Edge::week
                      : unit == RankScope::Unit::month   ? Edge::month
                      : unit == RankScope::Unit::quarter ? Edge::quarter
                                                         : Edge::year;
  return ast::PeriodEdge{period, next.has_value(), edge && edge->first < 0};
}

inline std::optional<ast::Date> as_one_date(Factor&& days) {
  const auto* single = days.first_as<ast::SingleDate>();
  return single && days.size() == 1 ? std::optional{single->date} : std::nullopt;
}

/// A weekday before a date with a year is checked against it. Before any other date it is no part of it.
inline std::optional<ast::Date> check_weekday(const Match& match, Weekday named, ast::Date date) {
  const auto* fixed = std::get_if<ast::CalendarDate>(&date);
  if (!fixed || !fixed->year) return std::nullopt;
  const Weekday actual{std::chrono::sys_days{*fixed->year / fixed->month / fixed->day}};
  if (actual == named) return date;
  match.complain(fmt::format("names the wrong weekday: that date is a '{}'",
                             ast::print(ast::Item{ast::Weekdays{actual, actual}})));
}

/// Lends the year of one date to the other if it has none, and refuses them if they run backwards.
inline void align_years(const Match& match, Span span, ast::Date& first, ast::Date& last) {
  auto* begin = std::get_if<ast::CalendarDate>(&first);
  auto* end = std::get_if<ast::CalendarDate>(&last);
  if (!begin || !end || (!begin->year && !end->year)) return;
  const std::chrono::years apart{end->month / end->day < begin->month / begin->day ? 1 : 0};
  if (!begin->year) begin->year = *end->year - apart;
  if (!end->year) end->year = *begin->year + apart;
  check_date(*begin, span);
  check_date(*end, span);
  if (*end->year < *begin->year + apart) match.complain(span, "ends before it begins");
}

// clang-format off
namespace rules {

// In a block a comma is as good as a space, so only `and` lets a list share its rank or month.
struct list_joint    : sor<seq<in_the_open, joint>, and_joint> {};
struct not_a_date    : is<T::unit, T::times, T::meridiem, T::oclock, T::noon, T::past> {};
struct year          : act<read_year, figures<4, 4>, not_at<not_a_date>> {};
struct its_year      : opt<opt<is<T::comma>>, year> {};
struct month         : act<read_month, is<T::month>> {};
struct one_weekday   : act<read_weekday, flagged<0, Token::plural, T::weekday>> {};

// Ranks: `3rd`, `the last`, `2nd to last`, `first three`, `1st - 7th`
template <Ranks::Spelling Spelling, class... Rules> using ranked = act<read_rank, as<Spelling>, Rules...>;
struct later_rank    : keep<valued<2, Token::huge, T::ordinal, T::second, T::next>> {};
struct the_last      : valued<-1, -1, T::last> {};
struct from_end      : sor<act<read_from_end, the, later_rank, opt<is<T::from>, the>, the_last>,
                           act<read_to_last, the, later_rank, sor<seq<is<T::to>, the>, tight_dash>, the_last>> {};
struct edge          : ranked<Ranks::Spelling::edge, sor<seq<is<T::the>, is<T::edge, T::beginning>>, seq<is<T::edge, T::beginning>, at<is<T::of>>>>> {};
struct plain_rank    : ranked<Ranks::Spelling::ordinal, the, is<T::ordinal, T::second>> {};
struct rank          : sor<from_end, ranked<Ranks::Spelling::ordinal, the, is<T::ordinal, T::second, T::last>>, edge> {};
struct day_digits    : seq<figures<1, 3>, not_at<not_a_date>> {};
struct day_number    : ranked<Ranks::Spelling::number, the, day_digits> {};
struct rank_end      : sor<rank, day_number> {};
template <class End> using up_to = opt<act<end_ranks, range_word, End>>;
struct noun_word     : is<T::weekday, T::weekdays, T::weekend, T::business, T::workday> {};
struct leading_run   : act<read_run, the, keep<sor<valued<1, 1, T::ordinal>, the_last>>, figures<1, 2>, at<sor<day_unit, noun_word>>> {};
struct rank_range    : sor<leading_run, seq<rank, up_to<rank_end>>> {};
struct number_range  : seq<day_number, up_to<rank_end>> {};
struct ranked_week   : act<refuse_ranked_week, rank, the_unit<Unit::week>, at<is<T::of, T::in>>> {};

// No month has a 15th friday, so in `15th and last friday` a second item begins at `and`.
struct late_rank     : valued<most_weekday_ranks + 1, Token::huge, T::ordinal, T::number> {};
struct rank_joint    : sor<joint, not_at<is<T::second>, not_at<noun_word>>> {};
struct weekday_ranks : seq<after<late_rank>, plus<rank_joint, rank_range, sor<after<the_last>, not_at<after<late_rank>>>>, is<T::weekday>> {};
struct rank_list     : seq<rank_range, star<not_at<weekday_ranks>, rank_joint, rank_range>> {};
struct number_list   : seq<number_range, star<joint, sor<number_range, rank_range>>> {};

// What ranks count: `monday and friday`, `business day`
struct business_noun : sor<seq<is<T::business>, day_unit>, is<T::workday>> {};
struct weekday_list  : seq<as<Noun::weekday>, weekday, star<sor<list_joint, in_the_open>, weekday, not_at<range_word, is<T::weekday>>>> {};
struct noun          : sor<weekday_list, as<Noun::day, day_unit>, as<Noun::weekend, is<T::weekend>>, as<Noun::business_day, business_noun>,
                           as<Noun::workday, sor<flagged<0, Token::plural, T::weekdays>, seq<in_the_open, is<T::weekdays>>>>> {};

// What they count it in: `of march`, `of the year`
struct month_range   : act<read_month_range, month, opt<range_word, month, not_at<day_digits>>> {};
struct month_list    : seq<month_range, star<list_joint, month_range, not_at<sor<day_digits, is<T::ordinal>>>>> {};
struct named_months  : act<read_named_months, is<T::of, T::in>, opt<keep<is<T::every>>>, month_list, its_year> {};
struct quarter_unit  : as<RankScope::Unit::quarter, is<T::quarter>> {};
struct scope_unit    : seq<opt<is<T::the, T::every>>, sor<quarter_unit, as<RankScope::Unit::week, valued<Unit::week, Unit::fortnight, T::unit>>,
                           as<RankScope::Unit::month, valued<Unit::m, Unit::month, T::unit>>, as<RankScope::Unit::year, the_unit<Unit::year>>>> {};
struct quarter_month : act<read_quarter_month, is<T::of, T::in>, rank, the_unit<Unit::month>, is<T::of>, scope_unit> {};
struct unit_scope    : act<read_unit_scope, sor<seq<is<T::of, T::in>, scope_unit>, seq<is<T::every>, quarter_unit>>> {};
struct scope         : sor<named_months, act<read_year_scope, is<T::of>, year>, quarter_month, unit_scope> {};
struct month_or_scope : sor<act<read_one_month, month, its_year>, scope> {};

struct mixed_ranks   : refused<"'{}' mixes days of the month and weekdays", "give each its own month",
                               at<rank_list, weekday_ranks>, rank_list, plus<rank_joint, rank_range>, weekday_list,
                               not_at<is<T::of, T::in>, opt<is<T::the, T::every>>, is<T::unit>>, scope> {};
struct ranked_days   : act<read_ranked_days, rank_list, sor<seq<noun, opt<scope>>, opt<month_or_scope>>> {};
// A number is a day only if some word says so.
struct numbered_days : act<read_numbered_days, sor<seq<sor<as<Noun::day, day_unit>, after<is<T::on>>, at<is<T::the>>>, number_list, opt<month_or_scope>>,
                                                   seq<number_list, month_or_scope>>> {};
struct related_day   : act<read_related_day, the, opt<valued<1, 1, T::ordinal>>, weekday, keep<is<T::after, T::before>>, rank, weekday, opt<scope>> {};

// `dec 25th`, `dec 21 and 31, 2027`
struct counts_days   : seq<the, star<valued<1, most_weekday_ranks, T::ordinal, T::second>, opt<joint>>, sor<noun_word, is<T::last>>> {};
struct day_of_month  : seq<sor<plain_rank, day_number>, not_at<sor<noun_word, day_unit, is<T::last>>>> {};
struct own_day       : seq<day_of_month, not_at<is<T::month, T::of>>> {};
struct month_first   : act<read_month_first, month, not_at<counts_days>, day_of_month, up_to<own_day>, star<list_joint, own_day, up_to<own_day>>, its_year> {};
struct month_end     : act<read_ranked_days, the_unit<Unit::month>, ranked<Ranks::Spelling::edge, is<T::edge>>, act<constant<RankScope, RankScope::Unit::month>>> {};
struct counted_days  : sor<month_end, month_first, mixed_ranks, ranked_days, numbered_days> {};

// `easter - 2`, `today + 3`, `next tuesday`
struct days_later    : seq<is<T::plus>, integer, opt<day_unit>> {};
struct days_earlier  : act<negated, is<T::dash>, integer, opt<day_unit>> {};
struct easter        : act<read_easter, is<T::easter>, opt<sor<days_later, days_earlier, seq<in_the_open, act<read_integer, valued<0, 1, T::weekday>>>>>> {};
struct today         : act<read_integer, is<T::today>> {};
struct relative_day  : act<read_relative_day, sor<seq<today, opt<days_later>>, seq<the, act<constant<Amount, 1>, day_unit, is<T::after>>, today>>> {};
struct some_days     : act<read_measure, sor<integer, is<T::a>>, valued<Unit::day, Unit::fortnight, T::unit>> {};
struct days_ahead    : sor<act<read_days_ahead, some_days, sor<is<T::from>, after<the_unit<Unit::week>>>, today>,
                           act<read_past_weekday, some_days, sor<seq<is<T::from>, opt<is<T::next>>>, seq<after<the_unit<Unit::week>>, is<T::on>>>,
                               one_weekday, not_at<range_word>>> {};
struct next_weekday  : act<read_next_weekday, is<T::next>, weekday, opt<days_later>> {};
struct edged_unit    : seq<not_at<sor<is<T::the, T::every>, the_unit<Unit::fortnight>, flagged<Token::plural, 0>>>, scope_unit> {};
struct period_edge   : act<read_period_edge, edge, is<T::of>, sor<is<T::this_>, keep<is<T::next>>>, edged_unit> {};
struct plain_date    : sor<act<read_written_date, is<T::date>>, easter, relative_day, days_ahead, next_weekday, period_edge> {};
struct date          : sor<plain_date, act<as_one_date, counted_days>> {};
struct checked_date  : act<check_weekday, one_weekday, opt<is<T::comma>>, date> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
