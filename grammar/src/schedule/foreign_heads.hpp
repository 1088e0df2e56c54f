// Heads in other programs' notations: cron and its dialects, OnCalendar and iCalendar. The lexer makes a token of each
// field, string or series, and the grammars of foreign/ read its characters.
#pragma once

#include "foreign/foreign.hpp"
#include "schedule/clauses.hpp"

namespace sched::grammar {

inline void set_fields(const Match& match, RuleDraft& draft) { read_fields(match, draft.rule); }

inline void set_shorthand(const Match& match, RuleDraft& draft) {
  read_shorthand(plain_cron, {match.text_of(match.first()), match.span().begin}, draft.rule);
}

/// `quartz "…"`, or a bare `cron(…)`.
inline void set_foreign(const Match& match, RuleDraft& draft) {
  set_head(match, draft);
  if (match.span().end - match.span().begin > limits::rule_bytes) refuse_long_rule(match.span().begin);
  Excerpt source{match.text_of(match.last()), match.last().span.begin};
  if (match.last().kind == Tok::string) {
    (void)string_of(match, match.last());
    source = source.part(source.text.substr(1, source.text.size() - 2));
  }
  auto before = std::exchange(draft.rule.zone, {});
  read_foreign(static_cast<ast::Notation>(match.first().value), source, draft.rule);
  if (before) set_zone(draft, std::move(*before));
}

inline void set_series(const Match& match, RuleDraft& draft) {
  ast::Series series = read_series({match.text_of(match.first()), match.span().begin});
  if (!series.start && series.rules.empty() && series.added.empty())
    match.complain("names no time to run", "add an RRULE or an RDATE");
  set_head(match, draft);
  draft.rule.head = std::move(series);
}

inline void refuse_few_fields(const Match& match) {
  const bool has_clock = match.text_of(match.last()).find(':') != std::string_view::npos;
  refuse(match.span(), fmt::format("expected five cron fields, found {}", match.tokens.size()),
         has_clock ? R"(a calendar event of systemd goes in quotes, as in: oncalendar "Mon *-*-* 09:00")"
                   : "they are minute, hour, day, month and weekday, as in '30 2 * * *'");
}

// clang-format off
namespace rules {

struct any_field    : is<T::cron_field> {};
struct five_fields  : seq<any_field, any_field, any_field, any_field, any_field> {};
struct more_fields  : act<set_fields, five_fields, any_field, opt<any_field>> {};
struct other_fields : sor<act<set_fields, five_fields>, act<set_shorthand, is<T::cron_shorthand>>, act<refuse_few_fields, plus<any_field>>> {};
template <class Fields> using cron_of = act<set_head, at<is<T::cron_field, T::cron_shorthand>>, Fields>;

struct bare_cron    : cron_of<sor<act<check_weekday_numbers, more_fields>, other_fields>> {};
struct quoted_cron  : sor<seq<is<T::cron_open>, sor<cron_of<sor<more_fields, other_fields>>, startup, at_every>, is<T::cron_close>>,
                          refused<"expected five, six or seven cron fields in the quotes", "", is<T::cron_open>, star<not_at<is<T::cron_close>>, is<>>, opt<is<T::cron_close>>>> {};
struct foreign      : act<set_foreign, sor<seq<flagged<Token::spelled, 0, T::foreign>, expect<is<T::string>, "its expression in quotes">>, is<T::foreign>>> {};
struct cron         : sor<bare_cron, quoted_cron, foreign> {};
struct series       : act<set_series, is<T::series>> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
