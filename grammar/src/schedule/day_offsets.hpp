// Days at an offset from others, and ISO weeks: `2 business days before`, `the friday after`, `weeks 51 - 2`.
#pragma once

#include <ranges>

#include "schedule/dates.hpp"

namespace sched::grammar {

[[noreturn]] inline void refuse_coming_day(const Match& match, Span span) {
  match.complain(span, "can only be a rule's one day", "write 'next' in place of 'this', or 'today'");
}

inline int count_up_to(const Match& match, std::int64_t count, int most) {
  if (count < 1 || count > most) match.complain(fmt::format("counts outside the limit of 1 to {}", most));
  return static_cast<int>(count);
}

/// The last word is `before` or `after`.
inline ast::DayOffset read_day_offset(const Match& match, std::optional<Amount> count, std::optional<Unit> unit,
                                      std::optional<Noun> noun, std::optional<Weekday> named) {
  using Counted = ast::DayOffset::Unit;
  const Counted counted = named                        ? Counted::named_weekday
                          : noun == Noun::business_day ? Counted::business_day
                          : noun                       ? Counted::weekday
                                                       : Counted::day;
  const std::int64_t days = count.value_or(Amount{}).whole * (unit == Unit::week        ? 7
                                                              : unit == Unit::fortnight ? 14
                                                                                        : 1);
  const int most = counted == Counted::day ? limits::offset_days
                   : named                 ? limits::offset_days / 7
                                           : limits::offset_business_days;
  const int sign = match.last().kind == Tok::before ? -1 : 1;
  return {sign * count_up_to(match, days, most), counted, named.value_or(std::chrono::Sunday)};
}

/// `on or after` counts from the day before.
inline ast::DayOffset step_back(const Match& match) { return {match.tokens.data()[-1].kind == Tok::before ? 1 : -1}; }

/// The offset that stands nearest to the day applies first.
inline Factor read_shifted_days(const Match& match, List<ast::DayOffset> offsets, Factor&& base) {
  constexpr std::size_t most_offsets = 4;
  if (offsets.size() > most_offsets) match.complain(fmt::format("has more offsets than the limit of {}", most_offsets));
  if (!base.is_day() || base.size() == 0 || base.wording == Wording::whole_months)
    match.complain(base.span, "names no day to count from", "name one, as in 'the 1st of march'");
  if (base.recurrence == Repetition::once) refuse_coming_day(match, base.span);
  if (!base.within.empty() && (base.kind == Factor::Kind::date || kind_of(base.within[0]) == Factor::Kind::date))
    match.complain(base.span, "cannot be counted from", "write it as a date");
  append(base.items, std::move(base.within));
  check_month_days(match, base.items);

  const auto* single = base.first_as<ast::SingleDate>();
  const Repetition recurrence = single && ast::recurs(single->date) && base.recurrence == Repetition::unsaid
                                    ? Repetition::once_or_yearly
                                    : base.recurrence;
  ast::Set days{std::move(base.items), base.span};
  for (const ast::DayOffset& offset : offsets | std::views::reverse) {
    ast::Item shifted{ast::Shifted{offset, std::exchange(days, {{}, match.span()})}, match.span()};
    days.items.push_back(std::move(shifted));
  }
  return factor_of(std::move(days.items[0]), recurrence);
}

/// `51 - 2`
inline Factor read_weeks(const Match& match, List<Amount> ends) {
  for (const Amount end : ends) {
    if (end.whole < 1 || end.whole > ast::last_iso_week)
      refuse(match.span(), fmt::format("no year has the week {}", end.whole), "weeks run from 1 to 53");
  }
  return factor_of(
      {ast::IsoWeeks{static_cast<int>(ends.front().whole), static_cast<int>(ends.back().whole)}, match.span()});
}

inline Factor list_weeks(const Match& match, List<Factor> ranges) {
  Factor weeks{.kind = Factor::Kind::week, .span = match.span()};
  for (Factor& range : ranges) append(weeks.items, std::move(range.items));
  return weeks;
}

inline Factor read_alternate_weeks(const Match& match) {
  const int first = match.first().value == static_cast<int>(Cue::odd) ? 1 : 2;
  return factor_of({ast::IsoWeeks{first, ast::last_iso_week, 2}, match.span()}, Repetition::each);
}

inline Unit read_unit(const Match& match) { return static_cast<Unit>(match.first().value); }

// clang-format off
namespace rules {

// With no count or `the`, `every friday after 1-Mar` would be taken for one day.
struct counted_noun  : sor<as<Noun::business_day, business_noun>, as<Noun::workday, is<T::weekdays>>> {};
struct offset_count  : seq<sor<integer, is<T::a>>, opt<cue<Cue::iso>>, sor<act<read_unit, valued<Unit::day, Unit::fortnight, T::unit>>, counted_noun>> {};
struct offset_rank   : sor<seq<the, act<read_integer, is<T::ordinal, T::second>>>, seq<the, the_last, at<is<>, opt<day_unit>, opt<is<T::on>, is<T::and_>>, is<T::before>>>,
                           is<T::the>, not_at<in_the_open>, at<one_weekday, is<T::before, T::after>, rank, weekday>, at<day_unit, is<T::before, T::after>>> {};
struct offset_size   : sor<offset_count, seq<offset_rank, sor<day_unit, counted_noun, one_weekday>>> {};
struct offset_side   : seq<is<T::before, T::after>, not_at<sor<edge_hour, is<T::past_hour>>>> {};
struct day_offset    : whole<sor<act<read_day_offset, offset_size, offset_side>,
                                 seq<act<read_day_offset, offset_size, is<T::on>, is<T::and_>, offset_side>, act<step_back>>>> {};

struct week_word     : seq<opt<cue<Cue::iso>>, the_unit<Unit::week>> {};
struct week_number   : seq<at<figures<1, 2>, not_at<is<T::times, T::meridiem, T::oclock, T::noon, T::past>>>, integer> {};
struct week_range    : act<read_weeks, week_number, opt<range_word, opt<week_word>, week_number>> {};
struct more_weeks    : seq<joint, not_at<sor<day_offset, seq<is<T::number>, is<T::month, T::unit>>>>, week_range> {};
struct iso_weeks     : sor<act<list_weeks, week_word, week_range, star<more_weeks>>,
                           act<read_alternate_weeks, valued<Cue::odd, Cue::even, T::name>, opt<cue<Cue::numbered>>, week_word>> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
