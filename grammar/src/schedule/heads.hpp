// The heads of the dialect and of English, and counts. Each action puts what it reads into the rule's draft.
#pragma once

#include "schedule/draft.hpp"
#include "schedule/items.hpp"

namespace sched::grammar {

inline void set_head(const Match& match, RuleDraft& draft) {
  if (draft.head || draft.period) refuse_second(match.span(), "its period or moment");
  draft.head = match.span();
}

inline void check_period(const Match& match, Duration period) {
  if (period < limits::shortest_period)
    match.complain(fmt::format("is shorter than the shortest period, {} ms", limits::shortest_period.count()));
}

inline void set_startup(const Match& match, RuleDraft& draft, std::optional<Duration> delay) {
  set_head(match, draft);
  draft.rule.head = ast::AtStartup{delay.value_or(Duration{})};
}

inline void set_rest(const Match& match, RuleDraft& draft, Duration delay) {
  check_period(match, delay);
  set_head(match, draft);
  draft.rule.head = ast::AfterEachRun{delay, match.last().kind == Tok::edge};
}

/// `run`, of all the fillers.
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
  } else {
    check_period(match, length.days + length.elapsed);
  }
  return every;
}

inline void set_period(const Match& match, RuleDraft& draft, List<Measure> measures, Period::Wording wording) {
  add_period(draft, {every_of(match, measures, LoneM::refused), wording});
}

/// `every 5 business days`
inline void set_business_period(const Match& match, RuleDraft& draft, Amount count) {
  add_period(draft, {{.period = ast::CalendarStep{count_up_to(match, count.whole, limits::business_days)},
                      .span = match.span(),
                      .business = true}});
}

/// `in 3 business days`, `next business day`
inline void set_business_delay(const Match& match, RuleDraft& draft, std::optional<Amount> count) {
  set_head(match, draft);
  const std::chrono::days days{count_up_to(match, count.value_or(Amount{}).whole, limits::business_days)};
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
struct late_startup   : whole<act<set_startup, wait_after, opt<is<T::the, T::every>>, is<T::startup>>> {};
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

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
