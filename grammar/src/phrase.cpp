// Binds the phrase grammar to its actions.
#include "phrase.hpp"

#include <fmt/format.h>

#include "actions.hpp"
#include "phrase_rules.hpp"
#include "rule_builder.hpp"
#include "statement.hpp"

namespace sched::grammar {
namespace {

template <class Rule>
struct PhraseAction : tao::pegtl::nothing<Rule> {};

/// Binds a rule to an action that needs no more than its Match.
template <auto Function>
struct Reads {
  static auto apply(Match match, ast::Schedule& /*schedule*/) { return Function(match); }
};

template <Role Marks>
void mark(Match& match) {
  match.yield(Marks, match.tokens.back().value);
}

void add_rule(Match& match, ast::Schedule& schedule) {
  build_rule(match, schedule.rules.emplace_back());
  match.clear();
}

void read_first_day(Match& match) { read_month_moment(match, false); }
void read_last_day(Match& match) { read_month_moment(match, true); }
void read_only(Match& match) { match.yield(Role::preposition, {}, Piece::singular); }
void refuse_this_weekday(Match& match) { refuse_coming_day(match.reader, match.span()); }
void refuse_unchecked_date(Match& match) {
  refuse(match.span(), fmt::format("the weekday of {} cannot be checked here", match.text()),
         "write the weekday alone, the day and month alone, or add the year");
}
void read_preset(Match& match) { match.pieces()[0].span = match.span(); }

// clang-format off
template <> struct PhraseAction<rules::clock>          : Reads<read_clock> {};
template <> struct PhraseAction<rules::bare_hour>      : Reads<read_clock> {};
template <> struct PhraseAction<rules::utc_offset>     : Reads<mark<Role::utc_offset>> {};
template <> struct PhraseAction<rules::window>         : Reads<read_window> {};
template <> struct PhraseAction<rules::window_until>   : Reads<read_window> {};
template <> struct PhraseAction<rules::open_window>    : Reads<read_open_window> {};
template <> struct PhraseAction<rules::hours>          : Reads<read_hours> {};

template <> struct PhraseAction<rules::rank>           : Reads<read_rank> {};
template <> struct PhraseAction<rules::plain_rank>     : Reads<read_rank> {};
template <> struct PhraseAction<rules::day_number>     : Reads<read_rank> {};
template <> struct PhraseAction<rules::rank_range>     : Reads<read_rank_range> {};
template <> struct PhraseAction<rules::number_range>   : Reads<read_rank_range> {};
template <> struct PhraseAction<rules::first_days>     : Reads<read_rank_range> {};
template <> struct PhraseAction<rules::more_days>      : Reads<read_rank_range> {};
template <> struct PhraseAction<rules::ranks_to>       : Reads<read_rank_range> {};
template <> struct PhraseAction<rules::day_noun>       : Reads<read_noun> {};
template <> struct PhraseAction<rules::unit_scope>     : Reads<read_unit_scope> {};
template <> struct PhraseAction<rules::ranked_days>    : Reads<read_days> {};
template <> struct PhraseAction<rules::numbered_days>  : Reads<read_days> {};
template <> struct PhraseAction<rules::month_first>    : Reads<read_days> {};
template <> struct PhraseAction<rules::days_from>      : Reads<read_days> {};
template <> struct PhraseAction<rules::related_day>    : Reads<read_related_day> {};

template <> struct PhraseAction<rules::year>           : Reads<read_year> {};
template <> struct PhraseAction<rules::years>          : Reads<read_years> {};
template <> struct PhraseAction<rules::weekday>        : Reads<read_weekdays> {};
template <> struct PhraseAction<rules::lone_weekday>   : Reads<read_weekdays> {};
template <> struct PhraseAction<rules::weekday_range>  : Reads<read_weekdays> {};
template <> struct PhraseAction<rules::week_part>      : Reads<read_week_part> {};
template <> struct PhraseAction<rules::one_month>      : Reads<read_month_range> {};
template <> struct PhraseAction<rules::month_range>    : Reads<read_month_range> {};
template <> struct PhraseAction<rules::months>         : Reads<read_months> {};
template <> struct PhraseAction<rules::months_from>    : Reads<read_months_from> {};
template <> struct PhraseAction<rules::hash_days>      : Reads<read_hash_days> {};
template <> struct PhraseAction<rules::nearest>        : Reads<read_nearest> {};
template <> struct PhraseAction<rules::open_hours>     : Reads<read_set_name> {};
template <> struct PhraseAction<rules::set_name>       : Reads<read_set_name> {};
template <> struct PhraseAction<rules::written_date>   : Reads<read_written_date> {};
template <> struct PhraseAction<rules::easter>         : Reads<read_easter> {};
template <> struct PhraseAction<rules::relative_day>   : Reads<read_relative_day> {};
template <> struct PhraseAction<rules::next_weekday>   : Reads<read_next_weekday> {};
template <> struct PhraseAction<rules::days_ahead>     : Reads<read_days_ahead> {};
template <> struct PhraseAction<rules::coming_day>     : Reads<read_coming_day> {};
template <> struct PhraseAction<rules::unsure_weekday> : Reads<refuse_this_weekday> {};
template <> struct PhraseAction<rules::unchecked_date> : Reads<refuse_unchecked_date> {};
template <> struct PhraseAction<rules::date>           : Reads<is_one_date> {};
template <> struct PhraseAction<rules::dated_item>     : Reads<read_dated_item> {};
template <> struct PhraseAction<rules::named_date>     : Reads<read_named_date> {};
template <> struct PhraseAction<rules::range_item>     : Reads<is_range> {};
template <> struct PhraseAction<rules::block>          : Reads<read_block> {};

template <> struct PhraseAction<rules::period>         : Reads<read_period> {};
template <> struct PhraseAction<rules::scoping_period> : Reads<read_period> {};
template <> struct PhraseAction<rules::skipping>       : Reads<read_skipping> {};
template <> struct PhraseAction<rules::quarterly>      : Reads<read_quarterly> {};
template <> struct PhraseAction<rules::doubtful>       : Reads<refuse_doubtful> {};
template <> struct PhraseAction<rules::count>          : Reads<read_count> {};
template <> struct PhraseAction<rules::frequency>      : Reads<read_frequency> {};
template <> struct PhraseAction<rules::delay>          : Reads<read_delay> {};
template <> struct PhraseAction<rules::lasting>        : Reads<read_lasting> {};
template <> struct PhraseAction<rules::moment>         : Reads<read_moment> {};
template <> struct PhraseAction<rules::timed_day>      : Reads<read_moment> {};
template <> struct PhraseAction<rules::first_day>      : Reads<read_first_day> {};
template <> struct PhraseAction<rules::last_day>       : Reads<read_last_day> {};
template <> struct PhraseAction<rules::moments_from>   : Reads<read_bounds> {};
template <> struct PhraseAction<rules::from>           : Reads<read_from> {};
template <> struct PhraseAction<rules::until>          : Reads<read_until> {};
template <> struct PhraseAction<rules::offsets>        : Reads<read_offsets> {};
template <> struct PhraseAction<rules::link>           : Reads<read_link> {};
template <> struct PhraseAction<rules::daypart>        : Reads<read_daypart> {};
template <> struct PhraseAction<rules::otherwise>      : Reads<read_otherwise> {};
template <> struct PhraseAction<rules::zone>           : Reads<read_zone> {};
template <> struct PhraseAction<rules::zone_letters>   : Reads<refuse_zone_letters> {};
template <> struct PhraseAction<rules::preset>         : Reads<read_preset> {};
template <> struct PhraseAction<rules::preset_params>  : Elsewhere<push_params> {};

template <> struct PhraseAction<rules::cron>           : Reads<mark<Role::cron>> {};
template <> struct PhraseAction<rules::startup>        : Reads<mark<Role::startup>> {};
template <> struct PhraseAction<rules::every_word>     : Reads<mark<Role::every>> {};
template <> struct PhraseAction<rules::recurs>         : Reads<mark<Role::recurs>> {};
template <> struct PhraseAction<rules::at_word>        : Reads<mark<Role::at>> {};
template <> struct PhraseAction<rules::preposition>    : Reads<mark<Role::preposition>> {};
template <> struct PhraseAction<rules::only>           : Reads<read_only> {};
template <> struct PhraseAction<rules::range_lead>     : Reads<mark<Role::preposition>> {};
template <> struct PhraseAction<rules::not_word>       : Reads<mark<Role::negation>> {};
template <> struct PhraseAction<rules::rule>           : Calls<add_rule> {};
// clang-format on

template <class Rule>
void read_with(Reader& reader, ast::Schedule& schedule) {
  tao::pegtl::parse<Rule, PhraseAction>(TokenInput{reader}, schedule);
}

template <class Rule>
Piece read_piece(Reader& reader) {
  ast::Schedule unused;
  read_with<Rule>(reader, unused);
  return std::move(reader.stack[--reader.place.height]);
}

}  // namespace

void read_schedule(Reader& reader, ast::Schedule& schedule) {
  const std::uint32_t begin = reader.next().span.begin;
  read_with<rules::schedule>(reader, schedule);
  schedule.span = {begin, reader.place.token[-1].span.end};
}

ast::Set read_set(Reader& reader) { return std::move(*read_piece<rules::block>(reader).item_as<ast::Set>()); }

ast::Moment read_whole_moment(Reader& reader) {
  return std::get<ast::Moment>(read_piece<rules::whole_moment>(reader).value);
}

}  // namespace sched::grammar
