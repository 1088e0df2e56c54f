// The other clauses that are no sets: offsets within the hour, `else`, zones and presets.
#pragma once

#include "lexer/words.hpp"
#include "sched/ast/word_hints.hpp"
#include "schedule/bounds.hpp"
#include "statement/names.hpp"

namespace sched::grammar {

/// In `every day at 6 after extract` the number is an hour, and in `every hour at 6 after` it counts minutes.
inline bool may_count_minutes(RuleDraft& draft) {
  return draft.period ? std::holds_alternative<Duration>(draft.period->every.period)
                      : !draft.every && draft.allowed.factors.empty();
}

inline Amount read_offset(const Match& match) {
  if (match.first().value > 59) match.instead("an offset from 0 to 59");
  return read_integer(match);
}

/// `five to the hour`
inline Amount count_back(Amount minutes) { return {(60 - minutes.whole) % 60}; }

/// Their unit is named before or after them, or by the unit that they divide.
inline ast::Offsets read_offsets(const Match& match, std::optional<Unit> before, const List<Amount>& values,
                                 const List<Unit>& after) {
  const Unit unit = before.value_or(after.empty() ? Unit::minute : after[0]);
  if ((unit != Unit::minute && unit != Unit::second) || std::ranges::count(after, unit) != std::ssize(after))
    match.instead("an offset in minutes or seconds");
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

/// The `Z` of `12:00Z` is UTC.
inline Name read_zone_name(const Match& match) {
  return match.first().size() == 1 && match.first().has(Token::glued) ? Name{"UTC", match.span()} : read_label(match);
}

/// `UTC+2` gets one spelling, which is not that of a `TZ` rule with the opposite sign. `GMT+0` is a zone of its own.
inline Name read_fixed_zone(const Match& match) {
  const std::string_view text = match.text_of(match.first());
  if (same_name(text, "GMT+0") || same_name(text, "GMT-0")) return read_label(match);
  const std::chrono::minutes east{offset_value(text.substr(3), match.span())};
  return {(text[3] == '+' ? "UTC+" : "UTC-") + ast::print_clock(std::chrono::abs(east)), match.span()};
}

/// `New York time`. Its name keeps the word `time`, by which the city is known for one.
inline Name read_city(const Match& match) {
  std::string name;
  for (const Token& word : match.tokens.first(match.tokens.size() - 1)) name.append(match.text_of(word)).append(" ");
  return {name + "time", match.span()};
}

inline Name read_quoted_zone(const Match& match) {
  std::string name = string_of(match, match.first());
  const auto in_name = [](char c) {
    return is_ascii_letter(c) || (c >= '/' && c <= '9') || c == '_' || c == '+' || c == '-';
  };
  if (name.empty() || !is_ascii_letter(name[0]) || !std::ranges::all_of(name, in_name))
    match.instead("a zone such as 'Europe/Paris'");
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

// clang-format off
namespace rules {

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

struct direction      : seq<is<T::else_>, the, expect<sor<as<ast::Else::next, sor<is<T::next>, cue<Cue::following>>>,
                                                          as<ast::Else::previous, sor<is<T::previous>, cue<Cue::preceding>>>>, "'next' or 'previous'">> {};
struct within_month   : keep<is<T::on, T::in>, is<T::the>, the_unit<Unit::month>> {};
struct otherwise      : sor<refused<"'else' moves a run to the nearest day that is not forbidden", "forbid the days to pass over, as in 'not [sat sun] else next'",
                                    direction, opt<day_unit>, is<T::weekday, T::weekdays>>,
                            act<set_otherwise, direction, opt<sor<as<Noun::business_day, business_noun>, day_unit>>, opt<within_month>>> {};

struct zone_name      : sor<act<read_fixed_zone, valued<ZoneForm::offset, ZoneForm::offset, T::zone_name>>, act<read_zone_name, is<T::zone_name>>> {};
struct named_zone     : sor<zone_name, act<read_quoted_zone, is<T::string>>> {};
struct time_word      : valued<1, 1, T::times> {};
struct city           : seq<opt<is<T::in>>, act<read_city, is<T::name>, opt<is<T::name>>, opt<is<T::name>>, time_word>> {};
struct short_zone     : seq<after<is<T::meridiem, T::clock, T::noon, T::oclock, T::number, T::cron_field, T::open_paren>>, act<read_zone_name, cue<Cue::zone>>> {};
struct zone           : act<set_zone, sor<seq<sor<seq<is<T::zone>, expect<named_zone, "a zone such as 'Europe/Paris'">>, seq<opt<is<T::in, T::on>>, zone_name>>, opt<time_word>>,
                                          city, short_zone>> {};
struct zone_letters   : act<refuse_zone_letters, opt<is<T::in>>, is<T::zone_letters>> {};
struct preset         : act<set_preset, is<T::with>, params> {};

struct clause         : sor<head, doubtful, counts, zone, zone_letters, offsets, no_duration, no_unit, bounds, from, until, lasting, otherwise, preset,
                            act<set_utc_offset, is<T::utc_offset>>> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
