// Binds the phrase grammar to its actions.
#include "phrase.hpp"

#include <fmt/format.h>

#include "arguments.hpp"
#include "phrase_actions.hpp"
#include "phrase_rules.hpp"
#include "rule_builder.hpp"

namespace sched::grammar {
namespace {

template <class Rule>
struct PhraseAction : tao::pegtl::nothing<Rule> {};

template <Role Marks>
void mark(const Match& match) {
  match.yield(Marks, match.tokens.back().value);
}

void add_rule(const Match& match, ast::Schedule& schedule) {
  schedule.rules.reserve(1);
  build_rule(match, schedule.rules.emplace_back());
  match.clear();
}

void read_first_day(const Match& match) { read_month_moment(match, false); }
void read_last_day(const Match& match) { read_month_moment(match, true); }
void read_only(const Match& match) { match.yield(Role::preposition, std::int64_t{}, Piece::singular); }
void refuse_this_weekday(const Match& match) { refuse_coming_day(match.reader, match.span()); }
void refuse_unchecked_date(const Match& match) {
  refuse(match.span(), fmt::format("the weekday of {} cannot be checked here", match.quoted()),
         "write the weekday alone, the day and month alone, or add the year");
}
void refuse_ranked_week(const Match& match) {
  const int rank = std::get<Ranks>(match.pieces()[0].value).first;
  const int first = rank > 0 ? 7 * rank - 6 : 7 * rank;
  match.complain(
      "is ambiguous: people count weeks differently",
      fmt::format("name the days, as in 'every month on [#{} - #{}]', or a weekday, as in '{} monday of the month'",
                  std::clamp(first, -31, 31), std::clamp(first + 6, -31, 31),
                  match.reader.text_of(match.pieces()[0].span)));
}
void push_params(TokenInput& in, ast::Schedule& /*schedule*/) {
  const Reader::Place begin = in.place;
  ast::Params params = read_params(in);
  Match{in, begin}.yield(Role::preset, std::move(params));
}
void read_preset(const Match& match) { match.pieces()[0].span = match.span(); }

// clang-format off
template <> struct PhraseAction<rules::clock>          : Calls<read_clock> {};
template <> struct PhraseAction<rules::bare_hour>      : Calls<read_clock> {};
template <> struct PhraseAction<rules::utc_offset>     : Calls<mark<Role::utc_offset>> {};
template <> struct PhraseAction<rules::window>         : Calls<read_window> {};
template <> struct PhraseAction<rules::window_until>   : Calls<read_window> {};
template <> struct PhraseAction<rules::edge_weekday>   : Calls<read_weekdays> {};
template <> struct PhraseAction<rules::weekly_window>  : Calls<read_weekly_window> {};
template <> struct PhraseAction<rules::weekly_until>   : Calls<refuse_weekly_until> {};
template <> struct PhraseAction<rules::open_window>    : Calls<read_open_window> {};
template <> struct PhraseAction<rules::hours>          : Calls<read_hours> {};

template <> struct PhraseAction<rules::rank>           : Calls<read_rank> {};
template <> struct PhraseAction<rules::plain_rank>     : Calls<read_rank> {};
template <> struct PhraseAction<rules::day_number>     : Calls<read_rank> {};
template <> struct PhraseAction<rules::rank_range>     : Calls<read_rank_range> {};
template <> struct PhraseAction<rules::number_range>   : Calls<read_rank_range> {};
template <> struct PhraseAction<rules::first_days>     : Calls<read_rank_range> {};
template <> struct PhraseAction<rules::more_days>      : Calls<read_rank_range> {};
template <> struct PhraseAction<rules::ranks_to>       : Calls<read_rank_range> {};
template <> struct PhraseAction<rules::day_noun>       : Calls<read_noun> {};
template <> struct PhraseAction<rules::unit_scope>     : Calls<read_unit_scope> {};
template <> struct PhraseAction<rules::ranked_days>    : Calls<read_days> {};
template <> struct PhraseAction<rules::numbered_days>  : Calls<read_days> {};
template <> struct PhraseAction<rules::month_first>    : Calls<read_days> {};
template <> struct PhraseAction<rules::days_from>      : Calls<read_days> {};
template <> struct PhraseAction<rules::related_day>    : Calls<read_related_day> {};

template <> struct PhraseAction<rules::year>           : Calls<read_year> {};
template <> struct PhraseAction<rules::years>          : Calls<read_years> {};
template <> struct PhraseAction<rules::weekday>        : Calls<read_weekdays> {};
template <> struct PhraseAction<rules::lone_weekday>   : Calls<read_weekdays> {};
template <> struct PhraseAction<rules::weekday_range>  : Calls<read_weekdays> {};
template <> struct PhraseAction<rules::week_part>      : Calls<read_week_part> {};
template <> struct PhraseAction<rules::one_month>      : Calls<read_month_range> {};
template <> struct PhraseAction<rules::month_range>    : Calls<read_month_range> {};
template <> struct PhraseAction<rules::months>         : Calls<read_months> {};
template <> struct PhraseAction<rules::months_from>    : Calls<read_months_from> {};
template <> struct PhraseAction<rules::hash_days>      : Calls<read_hash_days> {};
template <> struct PhraseAction<rules::nearest>        : Calls<read_nearest> {};
template <> struct PhraseAction<rules::open_hours>     : Calls<read_set_name> {};
template <> struct PhraseAction<rules::set_name>       : Calls<read_set_name> {};
template <> struct PhraseAction<rules::written_date>   : Calls<read_written_date> {};
template <> struct PhraseAction<rules::easter>         : Calls<read_easter> {};
template <> struct PhraseAction<rules::relative_day>   : Calls<read_relative_day> {};
template <> struct PhraseAction<rules::next_weekday>   : Calls<read_next_weekday> {};
template <> struct PhraseAction<rules::days_ahead>     : Calls<read_days_ahead> {};
template <> struct PhraseAction<rules::coming_day>     : Calls<read_coming_day> {};
template <> struct PhraseAction<rules::unsure_weekday> : Calls<refuse_this_weekday> {};
template <> struct PhraseAction<rules::unchecked_date> : Calls<refuse_unchecked_date> {};
template <> struct PhraseAction<rules::date>           : Calls<is_one_date> {};
template <> struct PhraseAction<rules::dated_item>     : Calls<read_dated_item> {};
template <> struct PhraseAction<rules::named_date>     : Calls<read_named_date> {};
template <> struct PhraseAction<rules::range_item>     : Calls<is_range> {};
template <> struct PhraseAction<rules::block>          : Calls<read_block> {};

template <> struct PhraseAction<rules::period>         : Calls<read_period> {};
template <> struct PhraseAction<rules::scoping_period> : Calls<read_period> {};
template <> struct PhraseAction<rules::skipping>       : Calls<read_skipping> {};
template <> struct PhraseAction<rules::quarterly>      : Calls<read_quarterly> {};
template <> struct PhraseAction<rules::doubtful>       : Calls<refuse_doubtful> {};
template <> struct PhraseAction<rules::ranked_week>    : Calls<refuse_ranked_week> {};
template <> struct PhraseAction<rules::count>          : Calls<read_count> {};
template <> struct PhraseAction<rules::frequency>      : Calls<read_frequency> {};
template <> struct PhraseAction<rules::delay>          : Calls<read_delay> {};
template <> struct PhraseAction<rules::lasting>        : Calls<read_lasting> {};
template <> struct PhraseAction<rules::moment>         : Calls<read_moment> {};
template <> struct PhraseAction<rules::timed_day>      : Calls<read_moment> {};
template <> struct PhraseAction<rules::first_day>      : Calls<read_first_day> {};
template <> struct PhraseAction<rules::last_day>       : Calls<read_last_day> {};
template <> struct PhraseAction<rules::moments_from>   : Calls<read_bounds> {};
template <> struct PhraseAction<rules::from>           : Calls<read_from> {};
template <> struct PhraseAction<rules::until>          : Calls<read_until> {};
template <> struct PhraseAction<rules::offsets>        : Calls<read_offsets> {};
template <> struct PhraseAction<rules::link>           : Calls<read_link> {};
template <> struct PhraseAction<rules::daypart>        : Calls<read_daypart> {};
template <> struct PhraseAction<rules::otherwise>      : Calls<read_otherwise> {};
template <> struct PhraseAction<rules::zone>           : Calls<read_zone> {};
template <> struct PhraseAction<rules::zone_letters>   : Calls<refuse_zone_letters> {};
template <> struct PhraseAction<rules::preset>         : Calls<read_preset> {};
template <> struct PhraseAction<rules::preset_params>  : Elsewhere<push_params> {};

template <> struct PhraseAction<rules::cron>           : Calls<mark<Role::cron>> {};
template <> struct PhraseAction<rules::startup>        : Calls<mark<Role::startup>> {};
template <> struct PhraseAction<rules::every_word>     : Calls<mark<Role::every>> {};
template <> struct PhraseAction<rules::recurs>         : Calls<mark<Role::recurs>> {};
template <> struct PhraseAction<rules::at_word>        : Calls<mark<Role::at>> {};
template <> struct PhraseAction<rules::preposition>    : Calls<mark<Role::preposition>> {};
template <> struct PhraseAction<rules::only>           : Calls<read_only> {};
template <> struct PhraseAction<rules::range_lead>     : Calls<mark<Role::preposition>> {};
template <> struct PhraseAction<rules::not_word>       : Calls<mark<Role::negation>> {};
template <> struct PhraseAction<rules::rule>           : Calls<add_rule> {};
// clang-format on

template <class Rule>
Piece read_piece(TokenInput& in) {
  ast::Schedule unused;
  run_grammar<Rule, PhraseAction>(in, unused);
  return std::move(in.stack[--in.place.height]);
}

}  // namespace

void read_schedule(TokenInput& in, ast::Schedule& schedule) {
  const std::uint32_t begin = in.next().span.begin;
  run_grammar<rules::schedule, PhraseAction>(in, schedule);
  schedule.rules.shrink_to_fit();
  schedule.span = {begin, in.place.token[-1].span.end};
}

ast::Set read_set(TokenInput& in) { return std::move(*read_piece<rules::block>(in).item_as<ast::Set>()); }

void check_leading_schedule(const Lexer& lexer) {
  TokenInput in{lexer};
  ast::Schedule unused;
  read_schedule(in, unused);
}

ast::Moment read_whole_moment(const Lexer& lexer) {
  TokenInput in{lexer};
  return std::get<ast::Moment>(read_piece<rules::whole_moment>(in).value);
}

}  // namespace sched::grammar
