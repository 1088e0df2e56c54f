// Heads, and the clauses that are no sets. Each action puts its clause into the rule's draft.
#pragma once

#include "lexer/words.hpp"
#include "sched/ast/word_hints.hpp"
#include "schedule/draft.hpp"
#include "schedule/items.hpp"
#include "statement/names.hpp"

namespace sched::grammar {

[[noreturn]] inline void refuse_second(Span span, std::string_view what) {
  refuse(span, fmt::format("this rule already has {}", what), "join two rules with 'also'");
}

/// A clause may be given twice, but not with two values.
template <class Slot>
void store(Slot& slot, typename Slot::value_type value, Span span, std::string_view what) {
  if (slot && *slot != value) refuse_second(span, what);
  slot = std::move(value);
}

inline void set_head(const Match& match, RuleDraft& draft) {
  if (draft.head || draft.period) refuse_second(match.span(), "its period or moment");
  draft.head = match.span();
}

inline void set_startup(const Match& match, RuleDraft& draft) {
  set_head(match, draft);
  draft.rule.head = ast::AtStartup{};
}

inline void set_startup_delay(const Match& match, RuleDraft& draft, Duration delay) {
  set_head(match, draft);
  draft.rule.head = ast::AtStartup{delay};
}

inline void set_rest(const Match& match, RuleDraft& draft, Duration delay) {
  if (delay < limits::shortest_period)
    match.complain(fmt::format("is shorter than the shortest period, {} ms", limits::shortest_period.count()));
  set_head(match, draft);
  draft.rule.head = ast::AfterEachRun{delay, match.last().kind == Tok::edge};
}

/// In `every day at 6 after extract` the number is an hour, and in `every hour at 6 after` it counts minutes.
inline bool may_count_minutes(RuleDraft& draft) {
  return draft.period ? std::holds_alternative<Duration>(draft.period->every.period)
                      : !draft.every && draft.allowed.factors.empty();
}

constexpr bool is_run(const Token& token) { return token.size() == std::string_view{"run"}.size(); }

inline ast::Length positive_length(const Match& match, List<Measure>& measures) {
  const ast::Length length = add_up(match, measures, LoneM::refused);
  if (length == ast::Length{}) match.complain("is no time at all");
  return length;
}

inline void set_delay(const Match& match, RuleDraft& draft, List<Measure> measures) {
  const ast::Length length = positive_length(match, measures);
  set_head(match, draft);
  draft.rule.head = ast::In{length};
}

/// Keeps the shorter of two periods as the rule's own.
inline void add_period(RuleDraft& draft, const Period& period) {
  const auto scale = [](const Period& one) {
    const auto* step = std::get_if<ast::CalendarStep>(&one.every.period);
    return step ? std::optional{step->unit} : std::nullopt;
  };
  if (draft.head) refuse_second(period.every.span, "its period or moment");
  if (draft.period && draft.period->every == period.every && draft.period->wording == period.wording) return;
  if (draft.longer) refuse_second(period.every.span, "its period");
  (draft.period ? draft.longer : draft.period) = period;
  if (draft.longer && scale(*draft.longer) < scale(*draft.period)) std::swap(draft.period, draft.longer);
}

inline ast::Every every_of(const Match& match, List<Measure>& measures, LoneM lone_m) {
  const ast::Length length = add_up(match, measures, lone_m);
  const Unit finest = measures.back().unit;
  const auto months = static_cast<std::int32_t>(length.months.count());
  const auto days = static_cast<std::int32_t>(length.days.count());
  const bool elapsed = length.elapsed != Duration{};
  if ((months != 0 && (days != 0 || elapsed)) || (days != 0 && elapsed && lone_m == LoneM::refused))
    match.complain("mixes units that have no common length",
                   "write it in one unit, as in 'every 36 hours' or 'every 45 days'");
  ast::Every every{length.days + length.elapsed, match.span(), length.bare_m};
  using enum ast::CalendarUnit;
  if (months != 0) {
    every.period = finest == Unit::year && months % 12 == 0 ? ast::CalendarStep{months / 12, year}
                                                            : ast::CalendarStep{months, month};
  } else if (days != 0 && !elapsed) {
    every.period =
        finest > Unit::day && days % 7 == 0 ? ast::CalendarStep{days / 7, week} : ast::CalendarStep{days, day};
  } else if (length.days + length.elapsed < limits::shortest_period) {
    match.complain(fmt::format("is shorter than the shortest period, {} ms", limits::shortest_period.count()));
  }
  return every;
}

inline void set_period(const Match& match, RuleDraft& draft, List<Measure> measures, Period::Wording wording) {
  add_period(draft, {every_of(match, measures, LoneM::refused), wording});
}

inline int business_count(const Match& match, Amount count) {
  if (count.whole < 1 || count.whole > limits::business_days)
    match.complain(fmt::format("counts outside the limit of 1 to {}", limits::business_days));
  return static_cast<int>(count.whole);
}

/// `every 5 business days`
inline void set_business_period(const Match& match, RuleDraft& draft, Amount count) {
  add_period(draft,
             {{.period = ast::CalendarStep{business_count(match, count)}, .span = match.span(), .business = true}});
}

/// `in 3 business days`, `next business day`
inline void set_business_delay(const Match& match, RuleDraft& draft, std::optional<Amount> count) {
  set_head(match, draft);
  const std::chrono::days days{business_count(match, count.value_or(Amount{}))};
  draft.rule.head = ast::In{{.days = days, .span = match.span()}, true};
}

/// `@every 1h30m`
inline void set_period_from_now(const Match& match, RuleDraft& draft, List<Measure> measures) {
  add_period(draft, {every_of(match, measures, LoneM::minutes)});
  draft.rule.from = ast::Moment{.span = match.span()};
}

inline void refuse_doubtful(const Match& match) {
  constexpr std::array<const char*, 3> hints{"write 'every 2 weeks' or 'every monday and thursday'",
                                             "write 'every 2 months' or 'every month on the 1st and 15th'",
                                             "write 'every 2 years' or 'every january and july'"};
  match.complain("is ambiguous: it may mean every other, or twice in each",
                 hints.at(static_cast<std::size_t>(match.first().value)));
}

/// A period whose unit no word names: `every other tuesday`, `quarterly`.
inline Measure read_implied(std::optional<Amount> count, Unit unit) { return {count.value_or(Amount{}), unit}; }

inline Count read_count(const Match& match, Amount count) {
  if (count.whole < 1 || count.whole > limits::times)
    match.complain(fmt::format("is outside the limit of 1 to {} times", limits::times));
  return {static_cast<std::uint32_t>(count.whole), match.span()};
}

inline void set_times(RuleDraft& draft, Count count) { store(draft.rule.times, count, count.span, "a count"); }
inline void set_frequency(RuleDraft& draft, Count count) { store(draft.frequency, count, count.span, "a count"); }
inline void set_loose_count(RuleDraft& draft, Count count) {
  if (std::exchange(draft.loose_count, count)) refuse_second(count.span, "a count");
}

inline std::chrono::minutes read_utc_offset(const Match& match) { return std::chrono::minutes{match.first().value}; }
inline void set_utc_offset(const Match& match, RuleDraft& draft) {
  store(draft.utc_offset, {read_utc_offset(match), match.span()}, match.span(), "an offset");
}

/// The date may come before the time or after it.
inline ast::Moment read_moment(const Match& match, std::optional<ast::Date> before, std::optional<Clock> clock,
                               std::optional<std::chrono::minutes> offset, std::optional<ast::Date> after) {
  return {before ? before : after, clock ? std::optional{clock->time()} : std::nullopt, offset, match.span()};
}

/// `midnight tonight`, `tonight at 11`. Its small hours are tomorrow's.
inline ast::Moment read_tonight(const Match& match, Clock clock) {
  const Duration time = during(Daypart::night, clock) % whole_day;
  return {ast::RelativeDate{time < half_day ? 1 : 0}, time, {}, match.span()};
}

inline ast::Date read_today() { return ast::RelativeDate{}; }
inline ast::Date refuse_this_weekday(const Match& match) { refuse_coming_day(match, match.span()); }
inline ast::Date refuse_unchecked_date(const Match& match) {
  refuse(match.span(), fmt::format("the weekday of {} cannot be checked here", match.quoted()),
         "write the weekday alone, the day and month alone, or add the year");
}

/// `starting in may`
inline ast::Moment read_first_day(const Match& match, std::optional<MonthOfYear> month, std::optional<Year> year) {
  return {.date = month_edge(month.value_or(std::chrono::January), year, false), .span = match.span()};
}

/// `through may`
inline ast::Moment read_last_day(const Match& match, std::optional<MonthOfYear> month, std::optional<Year> year) {
  return {.date = month_edge(month.value_or(std::chrono::December), year, true), .span = match.span()};
}

inline ast::Moment refuse_until_month(const Match& match) {
  match.complain("is ambiguous: the rule may stop at its start or at its end",
                 fmt::format("name the last day, or write 'through {}'", match.excerpt(match.span())));
}

inline void set_from(const Match& match, RuleDraft& draft, ast::Moment from) {
  store(draft.rule.from, from, match.span(), "a 'from'");
}

inline void set_until(const Match& match, RuleDraft& draft, ast::Moment until) {
  if (draft.rule.lasting) refuse_second(match.span(), "an end");
  store(draft.rule.until, until, match.span(), "an end");
}

inline ast::Moment note_until_at(RuleDraft& draft, ast::Moment until) {
  if (!std::holds_alternative<ast::RelativeDate>(*until.date) && !std::holds_alternative<ast::NextWeekday>(*until.date))
    draft.until_at = until.span;
  return until;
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

inline Amount read_offset(const Match& match) {
  if (match.first().value > 59)
    refuse(match.span(), fmt::format("expected an offset from 0 to 59, found {}", match.quoted()));
  return read_integer(match);
}

/// `five to the hour`
inline Amount count_back(Amount minutes) { return {(60 - minutes.whole) % 60}; }

/// Their unit is named before or after them, or by the unit that they divide.
inline ast::Offsets read_offsets(const Match& match, std::optional<Unit> before, const List<Amount>& values,
                                 const List<Unit>& after) {
  const Unit unit = before.value_or(after.empty() ? Unit::minute : after[0]);
  if ((unit != Unit::minute && unit != Unit::second) || std::ranges::count(after, unit) != std::ssize(after))
    refuse(match.span(), fmt::format("expected an offset in minutes or seconds, found {}", match.quoted()));
  ast::Offsets offsets{
      unit == Unit::minute ? ast::Offsets::Unit::minute : ast::Offsets::Unit::second, {}, match.span()};
  for (const Amount value : values) offsets.values.push_back(static_cast<int>(value.whole));
  return offsets;
}

/// `on the hour and at half past`
inline void add_offsets(ast::Offsets& offsets, ast::Offsets&& more) {
  if (more.unit != offsets.unit) refuse_second(more.span, "an offset");
  offsets.values.insert(offsets.values.end(), more.values.begin(), more.values.end());
}

inline void set_offsets(const Match& match, RuleDraft& draft, ast::Offsets&& offsets) {
  store(draft.rule.offsets, std::move(offsets), match.span(), "an offset");
}

inline void set_otherwise(const Match& match, RuleDraft& draft, ast::Else direction, std::optional<Noun> business,
                          std::optional<Token> within) {
  store(draft.rule.otherwise, {direction, match.span(), business.has_value(), within.has_value()}, match.span(),
        "an 'else'");
}

inline void refuse_else_weekday(const Match& match) {
  refuse(match.span(), "'else' moves a run to the nearest day that is not forbidden",
         "forbid the days to pass over, as in 'not [sat sun] else next'");
}

using Name = ast::Clause<std::string>;

/// The `Z` of `12:00Z` is UTC.
inline Name read_zone_name(const Match& match) {
  const std::string_view text = match.text_of(match.first());
  const bool from_utc = same_name(text.substr(0, 3), "utc") || same_name(text.substr(0, 3), "gmt");
  const std::size_t digits = text.find_first_of("0123456789");
  // `GMT0`, `GMT+0` and `GMT-0` are zones of their own.
  if (from_utc && digits != std::string_view::npos && (folded(text[0]) == 'u' || text.substr(digits) != "0") &&
      digits > 3) {
    // `UTC+2` gets one spelling, which is not that of a `TZ` rule with the opposite sign.
    const std::string_view size = text.substr(digits);
    const bool one_digit = size.size() == 1 || size[1] == ':';
    const std::string sign = text[3] == '+' ? "+" : "-";
    const std::chrono::minutes east{offset_value(sign + (one_digit ? "0" : "") + std::string{size}, match.span())};
    return {"UTC" + sign + ast::print_clock(std::chrono::abs(east)), match.span()};
  }
  return {text.size() == 1 && match.first().has(Token::glued) ? "UTC" : std::string{text}, match.span()};
}

/// `New York time`. Its name keeps the word `time`, by which the city is known for one.
inline Name read_city(const Match& match) {
  std::string name;
  for (const Token& word : match.tokens.first(match.tokens.size() - 1)) name.append(match.text_of(word)).append(" ");
  return {name + "time", match.span()};
}

inline Name read_quoted_zone(const Match& match) {
  std::string name = string_of(match, match.first());
  const auto is_letter = [](char c) { return folded(c) >= 'a' && folded(c) <= 'z'; };
  const auto in_name = [&](char c) {
    return is_letter(c) || std::string_view{"0123456789/_+-"}.find(c) != std::string_view::npos;
  };
  if (name.empty() || !is_letter(name[0]) || !std::ranges::all_of(name, in_name))
    refuse(match.span(), fmt::format("expected a zone such as 'Europe/Paris', found {}", match.quoted()));
  return {std::move(name), match.span()};
}

inline void set_zone(RuleDraft& draft, Name&& zone) {
  const Span span = zone.span;
  store(draft.rule.zone, std::move(zone), span, "a zone");
}

inline void refuse_zone_letters(const Match& match) {
  match.complain("is ambiguous: it may be a fixed offset, or follow daylight saving",
                 zone_hint(match.text_of(match.last())));
}

inline void set_preset(const Match& match, RuleDraft& draft, ast::Params params) {
  check_params(params);
  if (!draft.rule.preset.empty()) refuse_second(match.span(), "a 'with'");
  draft.rule.preset = std::move(params);
}

/// `alternate fridays` needs no `every`, but `other fridays` does.
constexpr bool is_alternate(const Token& token) { return token.size() > std::string_view{"other"}.size(); }

// clang-format off
namespace rules {

// Periods: `every 15 mn`, `every other day`, `hourly`, `once a week`, `every 2 tuesdays`
template <Period::Wording Wording, class... Rules> using paced = act<set_period, Rules..., as<Wording>>;
struct of_short_unit  : seq<is<T::of>, opt<is<T::the, T::every>>, valued<Unit::minute, Unit::day, T::unit>> {};
struct counts_seconds : seq<is<T::second>, not_at<of_short_unit>, sor<noun_word, is<T::of, T::last, T::to, T::unit>, seq<joint, rank>, seq<tight_dash, is<T::last>>, seq<is<T::from>, the, is<T::last>>>> {};
struct nth            : act<read_integer, valued<2, Token::huge, T::other, T::ordinal, T::second>> {};
struct nth_unit       : seq<sor<at<is<T::other>>, not_at<is<>, unit, is<T::of, T::in>, not_at<is<T::zone_name>>>>, act<read_measure, nth, unit>> {};
struct pace           : sor<length, nth_unit, seq<not_at<counts_seconds>, one_unit, half_more, shorter>> {};
struct per            : sor<is<T::per>, seq<after<is<T::once, T::times>>, is<T::a>>> {};
struct skips          : sor<act<read_integer, is<T::other>>, seq<act<read_integer, valued<1, 99, T::number>>, at<flagged<Token::plural, 0>>>> {};
struct skipping       : act<read_implied, skips, sor<as<Unit::week, at<is<T::weekday, T::weekend>>>, as<Unit::year, at<is<T::month>, not_at<is<T::number>>>>>> {};
struct all_week       : act<read_implied, valued<7, 7, T::number>, as<Unit::day, day_unit>, is<T::a, T::per>, the_unit<Unit::week>> {};
struct monthly        : act<read_implied, as<Unit::month>> {};
struct alternate      : seq<opt<is<T::on>>, at<token_if<is_alternate, T::other>>> {};
struct business_pace  : seq<sor<integer, act<read_integer, is<T::other>>>, business_noun> {};
struct period         : sor<act<set_business_period, sor<is<T::every>, alternate>, business_pace>,
                            paced<Period::Wording::plain, sor<seq<is<T::every>, opt<is<T::single>>, sor<pace, skipping>>, seq<alternate, sor<nth_unit, skipping>>,
                                                              act<read_measure, opt<fraction>, is<T::adverb>>, seq<per, one_unit>, all_week>>,
                            paced<Period::Wording::quarterly, is<T::quarterly>, monthly>,
                            paced<Period::Wording::each_quarter, sor<is<T::every>, per>, is<T::quarter>, monthly>> {};
struct scoping_period : paced<Period::Wording::scoping, is<T::of>, is<T::every>, pace> {};
struct at_every       : act<set_period_from_now, is<T::at_every>, pace> {};
struct doubtful       : act<refuse_doubtful, is<T::doubtful>> {};
struct no_duration    : seq<is<T::in, T::for_>, at<is<T::clock>>, missing<"a duration such as '90 minutes'">> {};
struct no_unit        : seq<is<T::every, T::at_every, T::in, T::for_>, sor<figures<1, 3>, is<T::decimal, T::other>>,
                            not_at<is<T::unit, T::second, T::of, T::month, T::comma, T::and_, T::meridiem, T::oclock>>,
                            missing<"a unit such as 'minutes' or 'days'">> {};

// Other heads
struct startup        : act<set_startup, opt<is<T::at, T::on>>, is<T::startup>> {};
struct from_now       : seq<is<T::from>, is<T::now>> {};
struct delay          : act<set_delay, sor<seq<is<T::in, T::after>, length, opt<from_now>>, seq<length, from_now>>> {};
struct business_span  : seq<sor<integer, is<T::a>>, business_noun> {};
struct business_delay : act<set_business_delay, sor<seq<is<T::in, T::after>, business_span, opt<from_now>>,
                                                    seq<business_span, is<T::from>, sor<is<T::now>, valued<0, 0, T::today>>>,
                                                    seq<opt<is<T::on>>, the, is<T::next>, business_noun>>> {};
struct wait_after     : seq<opt<is<T::in>>, act<read_elapsed, length>, is<T::after>> {};
struct late_startup   : whole<act<set_startup_delay, wait_after, opt<is<T::the, T::every>>, is<T::startup>>> {};
struct last_run       : seq<sor<is<T::every>, seq<the, is<T::last, T::previous>>>, sor<seq<token_if<is_run, T::filler>, opt<is<T::ending>>>, valued<1, 1, T::edge>>> {};
struct rest           : whole<act<set_rest, wait_after, last_run>> {};
struct head           : sor<period, at_every, startup, late_startup, rest, delay, business_delay> {};

// Counts: `3 times`, `for 10 occurrences`, `once`, `twice a day`
struct counted        : act<read_count, integer, is<T::times>> {};
struct count          : sor<counted, act<read_count, act<read_integer, is<T::once>>>> {};
struct frequency      : act<set_frequency, count, at<sor<is<T::adverb, T::quarterly, T::a, T::per>, seq<is<T::every>, sor<pace, is<T::quarter>>>>>> {};
struct up_to_count    : seq<is<T::up>, is<T::to>, count> {};
struct times          : act<set_times, sor<seq<is<T::for_>, sor<count, up_to_count>>, up_to_count, seq<is<T::ending>, is<T::after>, count>,
                                           seq<counted, not_at<is<T::every>>>>> {};
struct counts         : sor<frequency, times, act<set_loose_count, count>> {};

// Moments: `now`, `2009-09-10 02:00`, `5pm tomorrow`, `friday`
struct utc_offset     : opt<act<read_utc_offset, is<T::utc_offset>>> {};
struct unchecked_date : act<refuse_unchecked_date, one_weekday, opt<is<T::comma>>, sor<date, plain_rank>> {};
struct lone_weekday   : act<read_next_weekday, one_weekday, not_at<sor<range_word, joint>, is<T::weekday>>> {};
struct present_edge   : act<read_period_edge, edge, is<T::of>, the, not_at<the_unit<Unit::year>>, edged_unit> {};
struct end_of_day     : act<read_today, the, valued<-1, -1, T::edge>, is<T::of>, sor<seq<the, day_unit>, valued<0, 0, T::today>>> {};
struct days_on        : act<read_days_ahead, is<T::in>, some_days, act<constant<Amount, 0>>> {};
struct next_period    : act<read_period_edge, after<is<T::from, T::starting>>, is<T::next>, edged_unit> {};
struct near_day       : seq<after<is<T::from, T::starting, T::beginning, T::until, T::through, T::ending>>, sor<present_edge, end_of_day, days_on, next_period>> {};
struct tonight        : act<read_tonight, sor<seq<edge_hour, is<T::tonight>>, seq<is<T::tonight>, opt<is<T::at>>, edge_hour>>> {};
struct day            : sor<near_day, checked_date, date, unchecked_date, act<refuse_this_weekday, this_weekday>, lone_weekday> {};
struct moment         : sor<tonight,
                            act<read_moment, sor<is<T::now>, seq<edge_hour, opt<opt<is<T::on>>, day>>,
                                                 seq<day, opt<opt<is<T::comma>>, clock, opens_nothing, utc_offset>>>>> {};
struct timed_day      : act<read_moment, day, is<T::at>, hour, opens_nothing, utc_offset> {};
struct full_moment    : sor<timed_day, moment> {};
struct last_moment    : sor<act<note_until_at, timed_day>, moment> {};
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
struct first_day      : act<read_first_day, opt<is<T::in>>, month_or_year> {};
struct whole_range    : sor<seq<is<T::month>, range_word, is<T::month>, not_at<day_digits>>, seq<year, range_word, year>> {};
struct from           : act<set_from, not_at<is<T::from>, sor<set_range, whole_range>>, from_lead, not_at<sor<window, window_until>>, sor<moment, first_day>,
                            opt<cue<Cue::onwards>>> {};
struct last_day       : sor<act<read_last_day, after<is<T::through>>, month_or_year>, act<refuse_until_month, month_or_year>> {};
struct until_lead     : sor<seq<is<T::until, T::through, T::ending>, opt<is<T::on, T::at>>>, seq<is<T::up>, is<T::to>, is<T::and_>, cue<Cue::including>>> {};
struct until          : act<set_until, until_lead, expect<sor<last_moment, last_day>, "a date or a time">> {};
struct lasting        : act<set_lasting, is<T::for_>, the, opt<keep<is<T::next>>>, expect<sor<length, one_unit>, "a duration, or a count such as '3 times'">> {};

// Offsets: `at :15`, `at minute 10 and 40`, `at quarter past`, `on the hour`
template <class Terminal> using offset = act<read_offset, Terminal>;
struct offset_unit    : act<read_unit, valued<Unit::second, Unit::minute, T::unit, T::second>> {};
struct divided_unit   : sor<as<Unit::minute, the_unit<Unit::hour>>, as<Unit::second, the_unit<Unit::minute>>> {};
struct past_hours     : seq<offset<is<T::past_hour>>, star<sor<joint, not_at<flagged<Token::glued, 0>>>, offset<is<T::past_hour>>>> {};
struct offset_word    : sor<offset<is<T::number>>, minutes<30, T::half>, seq<opt<is<T::a>>, minutes<15, T::quarter>>> {};
struct offsets_past   : whole<seq<list<offset_word, joint>, opt<act<read_unit, unit>>, is<T::past, T::after>, not_at<hour>, opt<the, divided_unit>>> {};
struct offset_to      : whole<seq<act<count_back, offset_word>, opt<the_unit<Unit::minute>>, is<T::to, T::before>, is<T::the>, the_unit<Unit::hour>>> {};
struct top_of         : seq<the, is<T::top>, is<T::of>, opt<is<T::the, T::every>>> {};
struct on_the_unit    : seq<sor<top_of, is<T::the>>, sor<minutes<30, T::half>, minutes<0>>, divided_unit> {};
struct nth_offsets    : whole<seq<is<T::the>, list<offset<is<T::ordinal>>, joint>, offset_unit, not_at<noun_word>>> {};
struct unit_offsets   : seq<offset_unit, offset<is<T::number>>, star<joint, at<figures<1, 2>, not_at<sor<not_a_date, range_word>>>, offset<is<T::number>>>> {};
struct some_offsets   : act<read_offsets, opt<is<T::at, T::on>>, not_at<day_offset>, sor<past_hours, offsets_past, offset_to, on_the_unit, nth_offsets, unit_offsets>> {};
struct from_offset    : seq<start_word, at<opt<is<T::at, T::on>>, sor<past_hours, nth_offsets, unit_offsets>>> {};
struct hour_then_job  : seq<is<T::at>, is<T::number>, is<T::after>, not_at<the, divided_unit>, sor<given_name, name_block>> {};
struct offsets        : act<set_offsets, sor<not_at<hour_then_job>, when<may_count_minutes>>, opt<from_offset>, some_offsets, star<joint, act<add_offsets, some_offsets>>> {};

struct direction      : seq<is<T::else_>, the, expect<sor<as<ast::Else::next, sor<is<T::next>, mark<Mark::following>>>,
                                                          as<ast::Else::previous, sor<is<T::previous>, mark<Mark::preceding>>>>, "'next' or 'previous'">> {};
struct within_month   : keep<is<T::on, T::in>, is<T::the>, the_unit<Unit::month>> {};
struct otherwise      : sor<act<refuse_else_weekday, direction, opt<day_unit>, is<T::weekday, T::weekdays>>,
                            act<set_otherwise, direction, opt<sor<as<Noun::business_day, business_noun>, day_unit>>, opt<within_month>>> {};

struct zone_name      : act<read_zone_name, is<T::zone_name>> {};
struct named_zone     : sor<zone_name, act<read_quoted_zone, is<T::string>>> {};
struct time_word      : valued<1, 1, T::times> {};
struct city           : seq<opt<is<T::in>>, act<read_city, is<T::name>, opt<is<T::name>>, opt<is<T::name>>, time_word>> {};
struct short_zone     : seq<after<is<T::meridiem, T::clock, T::noon, T::oclock, T::number, T::cron_field, T::open_paren>>, act<read_zone_name, mark<Mark::zone>>> {};
struct zone           : act<set_zone, sor<seq<sor<seq<is<T::zone>, expect<named_zone, "a zone such as 'Europe/Paris'">>, seq<opt<is<T::in, T::on>>, zone_name>>, opt<time_word>>,
                                          city, short_zone>> {};
struct zone_letters   : act<refuse_zone_letters, opt<is<T::in>>, is<T::zone_letters>> {};
struct preset         : act<set_preset, is<T::with>, params> {};

struct clause         : sor<head, doubtful, counts, zone, zone_letters, offsets, no_duration, no_unit, bounds, from, until, lasting, otherwise, preset,
                            act<set_utc_offset, is<T::utc_offset>>> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
