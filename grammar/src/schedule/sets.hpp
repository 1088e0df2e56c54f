// Sets written without brackets. Neighbours of one kind are a list, neighbours of different kinds narrow each other,
// and `and`, `or` and commas add up. The rules also say how far a `not` reaches.
#pragma once

#include "schedule/clauses.hpp"

namespace sched::grammar {

inline Factor read_member(std::optional<Factor::Lead> lead, Factor&& member) {
  if (member.size() == 0) refuse(member.span, "this block is empty");
  member.lead = lead.value_or(Factor::Lead::none);
  return std::move(member);
}

/// After `at` or `from`, `9 - 17` can only be hours.
inline void take_for_hours(Factor& times) {
  if (times.wording == Wording::bare_hours) times.wording = Wording::plain;
}

inline std::optional<Factor> as_range(const Match& match, Factor&& item) {
  const bool has_range_word = std::ranges::any_of(match.tokens, rules::range_word::passes);
  if (!has_range_word || item.kind == Factor::Kind::block || item.first_as<ast::SingleDate>()) return std::nullopt;
  return std::move(item);
}

/// `except from 24-Dec to 2-Jan`
inline Factor read_forbidden_dates(const Match& match, ast::Moment first, ast::Moment last) {
  const Span span = joined(first.span, last.span);
  if (!first.date || !last.date || first.time || last.time)
    refuse(span, "a forbidden stretch runs from one date to another, with no times");
  align_years(match, span, *first.date, *last.date);
  return factor_of({ast::DateRange{*first.date, *last.date}, span});
}

// Tests of the member that was just read, against the set so far.

inline bool is_same_kind(const Sum& sum, const Factor& next) { return sum.factors.back().kind == next.kind; }
inline bool is_listable(const Sum& sum, const Factor& next) {
  const bool same_months =
      (sum.factors.back().wording == Wording::in_quarters) == (next.wording == Wording::in_quarters);
  return is_same_kind(sum, next) && same_months && next.kind != Factor::Kind::name && next.kind != Factor::Kind::block;
}
inline bool is_listable_unjoined(const Sum& sum, const Factor& next) {
  return is_listable(sum, next) && !next.has_lead() && next.wording != Wording::whole_months;
}
/// `weekdays at 7am, november through february`
inline bool is_season(const Sum& sum, const Factor& next) {
  const auto is_season = [](const Factor& factor) {
    return factor.kind == Factor::Kind::month || factor.first_as<ast::DateRange>();
  };
  return sum.factors.back().kind == Factor::Kind::clock && is_season(next) && !sum.adds_up() &&
         std::ranges::none_of(sum.factors, is_season);
}
inline bool is_one_more_weekday(const Sum& sum, const Factor& next) {
  return is_same_kind(sum, next) && next.kind == Factor::Kind::weekday && next.recurrence == Repetition::once_or_each;
}
inline bool follows_plural(const Match& match, const Sum& sum) {
  return match.lexer.text_of(sum.factors.back().span).ends_with('s') &&
         sum.factors.back().recurrence == Repetition::each;
}
inline bool is_of_other_kind(const Sum& sum, const Factor& next) { return !is_same_kind(sum, next); }
inline bool mixes_days_and_times(const Sum& sum, const Factor& next) {
  return sum.factors.back().is_time() != next.is_time();
}

/// A time after days, unless it is written as one with its date: `25-Dec/09:00`.
inline bool is_loose_time(const Match& match, const Sum& sum, const Factor& next) {
  const Factor& last = sum.factors.back();
  return next.kind == Factor::Kind::clock && last.kind != next.kind &&
         (last.kind != Factor::Kind::date || match.lexer.text[last.span.end] <= ' ');
}

// What becomes of that member.

inline void add_within(Sum& sum, std::vector<ast::Item> within, Span span) {
  if (within.empty()) return;
  const Factor::Kind kind = kind_of(within[0]);
  const Repetition recurrence = sum.factors.back().recurrence;
  sum.factors.push_back(
      {.kind = kind, .recurrence = recurrence, .lead = Factor::Lead::on, .span = span, .items = std::move(within)});
}

inline void add_factor(Sum& sum, Factor& next, Factor::Joint joint) {
  next.joint = joint;
  Factor& added = sum.factors.emplace_back(std::move(next));
  add_within(sum, std::move(added.within), added.span);
}

inline void add_to_list(Sum& sum, Factor& next) {
  Factor& list = sum.factors.back();
  append(list.items, std::move(next.items));
  list.clocks.insert(list.clocks.end(), next.clocks.begin(), next.clocks.end());
  list.span.end = next.span.end;
  if (list.wording == Wording::plain) list.wording = next.wording;
  const bool says_more = next.recurrence == Repetition::once ||
                         (next.recurrence == Repetition::each && list.recurrence != Repetition::once);
  if (says_more || list.recurrence == Repetition::unsaid) list.recurrence = next.recurrence;
  add_within(sum, std::move(next.within), next.span);
}

/// Refuses a comma between days and months, unless it is plain that they make a list.
inline void check_comma(const Match& match, const Sum& sum, const Factor& next) {
  const Factor& last = sum.factors.back();
  if (last.is_time() || same_class(last, next)) return;
  if (next.kind != Factor::Kind::month && std::ranges::any_of(sum.factors.data(), &last, &Factor::is_day)) return;
  match.complain(joined(last.span, next.span), "is ambiguous: the two may add up or narrow each other",
                 "write 'and' for either, or 'in' or 'on' for both at once");
}

inline void drop_values() {}

inline void note_every(const Match& match, RuleDraft& draft) {
  draft.every = match.span();
  if (match.follows() == Tok::and_) draft.joined_every = match.span();
}

/// `every 2nd tuesday` is in doubt, unless another ranked weekday follows it.
inline void note_rank(RuleDraft& draft, const Factor& next) {
  const auto* day = next.first_as<ast::MonthDays>();
  const auto* ranked = next.first_as<ast::RankedWeekday>();
  if (next.lead == Factor::Lead::every && next.wording == Wording::lone_rank) {
    draft.rank_after_every = {day ? day->first : ranked->rank, next.span};
  } else if (ranked) {
    draft.rank_after_every.reset();
  }
}

inline Sum& allowed_set(RuleDraft& draft) { return draft.allowed; }

/// What follows a `not`.
struct Exception {
  std::uint32_t begin;
  Sum forbidden;

  [[nodiscard]] Span reach(const Factor& member) const { return {begin, member.span.end}; }
};

inline Exception begin_exception(const Match& match) { return {match.next().span.begin}; }
inline Sum& forbidden_set(Exception& exception) { return exception.forbidden; }

inline void end_exception(const Match& match, RuleDraft& draft, Sum& sum) {
  const Factor& first = sum.factors[0];
  const auto* day = first.first_as<ast::MonthDays>();
  if (day && first.recurrence == Repetition::once_or_each && day->first <= most_weekday_ranks)
    draft.rank_after_not = {day->first, first.items[0].span};
  for (const Factor& factor : sum.factors) {
    if (factor.recurrence == Repetition::once) refuse_coming_day(match, factor.span);
    if (const auto loose = std::ranges::find_if(factor.clocks, &ClockTime::loose); loose != factor.clocks.end())
      draft.loose_after_not = *loose;
  }
  draft.forbids_days |= sum.names_recurring_days();
  sum.forbid(match, draft.rule);
}

inline void refuse_reach(const Match& match, const Exception& exception, const Factor& next) {
  refuse_reach_of_not(match, exception.reach(next));
}

inline void refuse_reach_of_words(const Match& match, const Exception& exception) {
  refuse_reach_of_not(match, {exception.begin, match.span().end});
}

/// `except thursday, february 18th`
inline void check_dated_weekday(const Match& match, const Exception& exception, const Factor& next) {
  const Factor& last = exception.forbidden.factors.back();
  if (last.kind == Factor::Kind::weekday && last.size() == 1 && last.recurrence == Repetition::once_or_each &&
      next.first_as<ast::SingleDate>()) {
    match.complain(exception.reach(next), "is ambiguous: it may forbid one day, or each such weekday too",
                   "leave out the weekday, or write 'and' for both");
  }
}

/// Only the rule's period can tell whether this `at` is in doubt. The member is left for the rule to read.
inline bool note_at_after_not(RuleDraft& draft, const Exception& exception, const Factor& next) {
  draft.at_after_not = exception.reach(next);
  return false;
}

inline void set_daypart(const Match& match, RuleDraft& draft, std::optional<Daypart> implied) {
  if (draft.daypart) refuse_second(match.span(), "a part of the day");
  draft.daypart = {implied.value_or(static_cast<Daypart>(match.last().value)), match.span()};
  draft.recurs |= match.last().has(Token::plural);
}

inline void add_today(const Match& match, RuleDraft& draft) {
  draft.allowed.factors.push_back(read_date_item(match, ast::RelativeDate{0}));
}

inline void add_nightly(const Match& match, RuleDraft& draft) {
  add_period(draft, {{ast::CalendarStep{}, match.span()}});
}
inline bool has_clock(const RuleDraft& draft) { return draft.find(Factor::Kind::clock) != nullptr; }
inline void note_forever(const Match& match, RuleDraft& draft) { draft.forever = match.span(); }
inline void note_recurs(RuleDraft& draft) { draft.recurs = true; }

inline void refuse_and(const Match& match, Token joint) {
  match.complain(joint.span, "is ambiguous here: what follows may narrow this rule or add another",
                 "leave it out to narrow the rule, or write 'also' and a whole rule");
}

// clang-format off
namespace rules {

// A member is an item with the word that leads it, if any.
template <Factor::Lead Lead, class... Rules> using led = seq<as<Lead>, Rules...>;
struct plain_member  : sor<ranked_week, act<read_date_item, checked_date>, window_until, item> {};
struct at_member     : led<Factor::Lead::at, is<T::at>, sor<seq<window, act<take_for_hours>>, times_of_day, plain_member>> {};
struct on_member     : led<Factor::Lead::on, is<T::on, T::in, T::of>, opt<is<T::a>, at<is<T::weekday>>>, plain_member> {};
struct range         : sor<seq<is<T::from, T::between>, sor<set_range, act<as_range, item>>>, seq<from_lead, from_window>> {};
struct range_member  : led<Factor::Lead::on, range, act<take_for_hours>> {};
struct every_word    : act<note_every, is<T::every>> {};
struct member        : act<read_member, sor<at_member, on_member, range_member, plain_member>> {};
struct every_member  : act<read_member, led<Factor::Lead::every, every_word, plain_member>> {};
struct only          : seq<opt<is<T::but>>, is<T::only>> {};

// Words that may stand between members, and do not part them. With no time in the rule, `night` is a set's name.
struct rule_end      : is<T::end, T::do_, T::also, T::schedule_close> {};
struct a_time        : sor<seq<is<T::at>, not_at<window>, hour>, seq<not_at<window>, clock>> {};
struct no_time       : sor<window, seq<is<T::open>, star<flagged<Token::bracketed, 0>>>, seq<sor<from_lead, is<T::until, T::through, T::ending>>, moment>,
                           seq<not_at<sor<rule_end, is<T::daypart>>>, is<>>> {};
struct timed_daypart : seq<is<T::daypart>, sor<when<has_clock>, at<star<not_at<a_time>, no_time>, a_time>>> {};
struct this_daypart  : sor<as<Daypart::night, is<T::tonight>>, seq<is<T::this_>, is<T::daypart>>> {};
struct daypart       : sor<act<set_daypart, sor<seq<is<T::in>, is<T::the>, is<T::daypart>>, timed_daypart, as<Daypart::night, act<add_nightly, is<T::nightly>>>>>,
                           act<add_today, act<set_daypart, this_daypart>>> {};
struct led_daypart   : sor<daypart, seq<at<is<T::every>, is<T::daypart>>, every_word, daypart>, seq<is<T::at>, at<is<T::daypart>>, daypart>> {};
struct recurs        : act<note_recurs, is<T::of>, not_at<iso_weeks>, the, valued<Unit::week, Unit::year, T::unit>> {};
struct aside         : sor<led_daypart, scoping_period, recurs, act<note_forever, filler<Filler::forever>>, is<T::filler>,
                           seq<is<T::on>, at<is<T::every>>>> {};

// What a member does to the set so far.
template <Factor::Joint Joint> using factor = act<add_factor, as<Joint>>;
template <class... Rules> using step = act<drop_values, Rules...>;
struct narrows       : factor<Factor::Joint::none> {};
struct lists         : seq<when<is_listable>, act<add_to_list>> {};
// In `sundays and friday the 13th` and `weekdays and saturday 10:00 - 14:00`, the last words are the last weekday's.
struct its_day       : seq<sor<seq<the, is<T::ordinal, T::last>>, seq<is<T::the>, day_digits>>, not_at<sor<noun_word, day_unit, is<T::month>, scope, range_word, seq<opt<joint>, rank>>>> {};
struct stands_apart  : seq<sor<at<its_day>, seq<at<window>, when<follows_plural>>>, when<is_one_more_weekday>, factor<Factor::Joint::and_>> {};
struct after_and     : sor<stands_apart, lists, factor<Factor::Joint::and_>> {};
struct after_space   : sor<stands_apart, seq<when<is_listable_unjoined>, act<add_to_list>>, narrows> {};
struct after_comma   : sor<stands_apart, lists, seq<sor<when<is_pause>, seq<not_at<sor<is<T::at>, clock>>, when<is_season>>>, narrows>, seq<act<check_comma>, factor<Factor::Joint::comma>>> {};

// A clause ends a set, and comes before a member where the same words could begin either.
struct second_head   : act<refuse_and, opt<is<T::comma>>, keep<is<T::and_>>, at<head>> {};
struct not_word      : sor<seq<opt<is<T::but>>, is<T::not_>, opt<is<T::for_, T::of>>>, seq<is<T::apart>, is<T::from>>, seq<is<T::other>, is<T::than>>,
                           seq<cue<Cue::skip>, at<is<T::the, T::weekday, T::weekdays, T::weekend, T::month>>>,
                           seq<is<T::but>, at<sor<noun_word, clock, is<T::name, T::month, T::month_day, T::date, T::the, T::open>>>>> {};
struct set_end       : sor<at<rule_end>, second_head, seq<opt<joint>, sor<clause, at<sor<not_word, only>>>>> {};

// Allowed sets. The first member narrows whatever the rule allows so far.
struct any_member    : seq<sor<member, every_member>, act<note_rank>> {};
struct only_member   : seq<only, sor<act<read_member, led<Factor::Lead::on, plain_member>>, member, every_member>> {};
struct more_allowed  : sor<seq<opt<comma>, aside>, step<and_joint, any_member, after_and>, step<comma, any_member, after_comma>, step<any_member, after_space>> {};
struct allowed       : with_state<allowed_set, step<sor<only_member, any_member>, narrows>, repeat<set_end, more_allowed>> {};

// Forbidden sets. A member that is refused may belong to the exception or to the rule; one that fails is the rule's.
struct unclear       : act<refuse_reach> {};
struct lead          : sor<is<T::at, T::on, T::in, T::of, T::every, T::between>, from_lead> {};
struct dates_between : act<read_forbidden_dates, is<T::from, T::between>, not_at<sor<set_range, seq<is<T::weekday>, range_word>>>, full_moment, sor<range_word, is<T::until>>, full_moment> {};
struct not_member    : sor<dates_between, member, act<read_member, led<Factor::Lead::every, is<T::every>, plain_member>>> {};
struct not_and       : seq<and_joint, sor<seq<at<is<T::at>>, member, when<is_of_other_kind>, unclear>, seq<not_member, after_and>>> {};
struct not_comma     : seq<comma, sor<seq<at<lead>, not_member, when<is_same_kind>, unclear>,
                                      seq<not_at<lead>, member, act<check_dated_weekday>, sor<seq<when<mixes_days_and_times>, unclear>, stands_apart, lists, factor<Factor::Joint::comma>>>>> {};
struct not_beside    : sor<seq<at<is<T::at>>, member, when<note_at_after_not>>,
                           seq<not_at<is<T::at, T::every>>, sor<seq<at<sor<lead, is<T::open>>>, member, unclear>, seq<member, sor<seq<when<is_loose_time>, unclear>, after_space>>>>> {};
struct more_forbidden : sor<act<refuse_reach_of_words, this_daypart>, seq<opt<comma>, aside>, step<sor<not_and, not_comma, seq<not_at<after<is<T::close>>>, not_beside>>>> {};
struct forbidden     : act<end_exception, step<expect<seq<not_at<sor<period, offsets>>, not_member>, "a day, a time, a month or a date">, narrows>,
                           repeat<seq<not_at<and_joint, dates_between>, set_end>, more_forbidden>> {};
struct exception     : with_state<begin_exception, not_word, with_state<forbidden_set, forbidden>> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
