// The items of a set, and blocks of them. Each is read as a Factor.
#pragma once

#include "schedule/day_offsets.hpp"
#include "statement/arguments.hpp"

namespace sched::grammar {

inline int month_day_of(const Match& match, std::int64_t day) {
  if (day != 0 && std::abs(day) <= 31) return static_cast<int>(day);
  refuse(match.span(), fmt::format("no month has the day {}", match.quoted()),
         "days run from #1 to #31, and #-1 is the last");
}

/// `#1 - #7`
inline Factor read_hash_days(const Match& match, Amount first, std::optional<Amount> last) {
  const ast::MonthDays days{month_day_of(match, first.whole), month_day_of(match, last.value_or(first).whole)};
  return factor_of({days, match.span()}, {}, Wording::hash_day);
}

inline Amount rank_as_day(Ranks rank) { return {rank.first}; }
inline Factor read_nearest(const Match& match, Amount day) {
  return factor_of({ast::NearestWeekday{month_day_of(match, day.whole)}, match.span()});
}

inline Factor read_weekdays(const Match& match, Weekday first, std::optional<Weekday> last, Repetition recurrence) {
  return factor_of({ast::Weekdays{first, last.value_or(first)}, match.span()}, recurrence);
}

inline Factor read_business_days(const Match& match) {
  return factor_of({ast::Weekdays{std::chrono::Monday, std::chrono::Friday, true}, match.span()}, Repetition::each);
}

inline Factor refuse_weekdays_until(const Match& match) {
  match.complain("is ambiguous: it may be a range of weekdays, or the rule's end",
                 fmt::format("write '{0} through {1}' or 'until next {1}'", match.text_of(match.first()),
                             match.text_of(match.last())));
}

/// `jan 2028 to mar 2028`
inline Factor read_whole_months(const Match& match, MonthOfYear first, Year first_year, MonthOfYear last,
                                Year last_year) {
  ast::DateRange range{month_edge(first, first_year, false), month_edge(last, last_year, true)};
  align_years(match, match.span(), range.first, range.last);
  return factor_of({range, match.span()}, {}, Wording::whole_months);
}

/// `nov - feb`, `may 2028`
inline Factor read_months(const Match& match, ast::Months months, std::optional<Year> year) {
  if (!year) return factor_of({months, match.span()});
  return read_whole_months(match, months.first, *year - std::chrono::years{months.last < months.first ? 1 : 0},
                           months.last, *year);
}

inline Factor read_years(const Match& match, Year first, std::optional<Year> last) {
  return read_whole_months(match, std::chrono::January, first, std::chrono::December, last.value_or(first));
}

inline Factor read_date_item(const Match& match, ast::Date date) {
  return factor_of({ast::SingleDate{date}, match.span()});
}

/// `24-Dec - 2-Jan`
inline void end_dates(const Match& match, Factor& days, ast::Date last) {
  const Span span = joined(days.span, match.span());
  const auto* first = days.first_as<ast::SingleDate>();
  if (!first || days.size() > 1)
    match.complain(span, "is not a range from one date to another", "give each end its month");
  ast::DateRange range{first->date, last};
  align_years(match, span, range.first, range.last);
  days = factor_of({range, span});
}

/// `4-Jul observed`
inline void add_weekend_rule(const Match& match, Factor& days) {
  for (ast::Item& item : days.items) {
    auto* single = std::get_if<ast::SingleDate>(&item.value);
    if (!single) refuse(match.span(), fmt::format("only a date can be {}", match.quoted()));
    single->weekend = static_cast<ast::WeekendRule>(match.first().value);
  }
}

inline Factor read_business_hours(const Match& match) {
  return factor_of({ast::SetName{"business-hours"}, match.span()});
}
inline Factor read_set_name(const Match& match) {
  return factor_of({ast::SetName{std::string{match.text_of(match.first())}}, match.span()});
}

/// `%closed.ics matching "office"`
inline Factor read_set_file(const Match& match, List<ast::Value> matching) {
  ast::SetFile file{path_of(match), {}};
  for (ast::Value& text : matching) file.matching.push_back(std::move(text.text));
  return factor_of({std::move(file), match.span()});
}

inline void add_to_block(const Match& match, Factor& block, Factor&& item) {
  if (item.wording == Wording::bare_hours) refuse_bare_hours(match, item.span);
  if (item.kind == Factor::Kind::date && !item.within.empty())
    match.complain("cannot stand in a block", "write it as a clause of the rule");
  if (item.kind == Factor::Kind::block) {
    if (item.items.empty()) refuse(item.span, "this group is empty");
    if (holds<ast::Set>(item.items)) refuse(item.span, "groups nest only one level deep");
    return block.items.push_back({ast::Set{std::move(item.items), item.span}, item.span});
  }
  check_month_days(match, item.items);
  append(block.items, take_items(item));
  append(block.items, std::move(item.within));
}

/// `except …`, in a block. A second one takes out more.
inline void subtract(const Match& match, Factor& block, Factor&& removed) {
  if (block.items.empty() || removed.items.empty())
    match.complain(match.first().span, "needs items both before and after it", "write '[mon - fri except 25-Dec]'");
  if (!holds<ast::Difference>(block.items)) {
    const Span span = joined(block.items.front().span, block.items.back().span);
    ast::Item difference{ast::Difference{{std::exchange(block.items, {}), span}, {{}, match.span()}}, span};
    block.items.push_back(std::move(difference));
  }
  ast::Item& only = block.items.front();
  append(std::get<ast::Difference>(only.value).removed.items, std::move(removed.items));
  only.span.end = match.span().end;
}

inline Factor close_block(const Match& match, Factor&& block) {
  block.span = match.span();
  return std::move(block);
}

// clang-format off
namespace rules {

struct hash_day       : act<read_integer, is<T::month_day>> {};
struct hash_days      : act<read_hash_days, hash_day, opt<range_word, sor<hash_day, seq<the, act<read_integer, is<T::last>>, opt<day_unit>>>>> {};
struct nearest        : act<read_nearest, the, sor<seq<is<T::nearest>, is<T::weekdays>>, seq<is<T::weekdays>, is<T::nearest>>>, opt<is<T::to>>,
                            expect<sor<hash_day, act<rank_as_day, rank_end, opt<day_unit>>>, "a day of the month">> {};

template <unsigned First, unsigned Last> using week_part = seq<act<constant<Weekday, First>>, act<constant<Weekday, Last>>>;
struct by_number      : sor<as<Repetition::each, after<flagged<Token::plural, 0>>>, as<Repetition::once_or_each>> {};
struct weekdays_until : act<refuse_weekdays_until, is<T::weekday>, is<T::until>, is<T::weekday>> {};
struct weekday_range  : seq<weekday, sor<seq<range_word, weekday, as<Repetition::each>>, by_number>> {};
struct working_week   : seq<the, is<T::weekdays>, week_part<1U, 5U>, as<Repetition::each>> {};
struct weekend        : seq<the, is<T::weekend>, opt<day_unit>, week_part<6U, 0U>, by_number> {};
struct this_weekday   : seq<is<T::this_>, opt<cue<Cue::coming>>, one_weekday> {};
struct weekdays       : act<read_weekdays, sor<weekday_range, working_week, weekend, seq<in_the_open, this_weekday, as<Repetition::once>>>> {};

struct months         : act<read_months, month_range, its_year> {};
struct years          : act<read_years, in_the_open, year, opt<range_word, year>> {};
struct dates          : seq<sor<act<read_date_item, plain_date>, counted_days>,
                            opt<sor<act<end_dates, range_word, date>, act<add_weekend_rule, is<T::observed>>>>> {};
struct business_hours : act<read_business_hours, is<T::business>, the_unit<Unit::hour>> {};
struct set_name       : act<read_set_name, sor<is<T::name>, flagged<Token::soft, 0>>> {};

struct business_days  : act<read_business_days, the, is<T::business>, day_unit> {};
// Anywhere else, a path is an action that lacks its `do`.
struct set_file       : act<read_set_file, sor<not_at<in_the_open>, after<is<T::not_, T::on, T::in, T::every, T::before, T::after, T::and_>>>, is<T::path>,
                            opt<cue<Cue::matching>, list<act<read_string, is<T::string>>, opt<joint>>>> {};

struct block;
struct plain_item     : sor<block, hash_days, nearest, weekly_window, window, one_time, dates, weekdays_until, weekdays, business_days,
                            business_hours, months, years, after_time, before_time, iso_weeks, set_file, set_name> {};
struct shifted_days   : act<read_shifted_days, not_at<relative_day>, plus<day_offset>,
                            sor<act<read_date_item, checked_date>, plain_item>> {};
struct item           : sor<related_day, shifted_days, plain_item> {};
struct block_item     : act<add_to_block, expect<item, "a day, a time, a month, a date or ']'">> {};
struct block_joint    : sor<seq<and_joint, not_at<is<T::close>>>, comma> {};
struct except_word    : seq<opt<is<T::but>>, is<T::not_>, opt<is<T::for_>>> {};
struct block_items    : seq<act<constant<Factor>>, star<not_at<sor<is<T::close>, except_word>>, block_item, opt<block_joint>>> {};
struct block          : act<close_block, is<T::open>, block_items, star<act<subtract, except_word, block_items>>, is<T::close>> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
