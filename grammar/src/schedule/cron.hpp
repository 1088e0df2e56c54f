// Cron expressions. The lexer makes a token of each field, and cron_field_rules.hpp reads its characters.
#pragma once

#include "schedule/clauses.hpp"
#include "schedule/cron_fields.hpp"

namespace sched::grammar {

inline ast::Cron& begin_cron(RuleDraft& draft) { return draft.rule.head.emplace<ast::Cron>(); }

inline void refuse_few_fields(const Match& match) {
  refuse(match.span(), fmt::format("expected five cron fields, found {}", match.tokens.size()),
         "they are minute, hour, day, month and weekday, as in '30 2 * * *'");
}

inline void refuse_quoted_cron(const Match& match) {
  refuse(match.span(), "expected five, six or seven cron fields in the quotes");
}

// clang-format off
namespace rules {

struct any_field    : is<T::cron_field> {};
struct five_fields  : seq<any_field, any_field, any_field, any_field, any_field> {};
struct more_fields  : act<read_fields, five_fields, any_field, opt<any_field>> {};
struct other_fields : sor<act<read_fields, five_fields>, act<read_shorthand, is<T::cron_shorthand>>, act<refuse_few_fields, plus<any_field>>> {};
template <class Fields> using cron_of = act<set_head, at<is<T::cron_field, T::cron_shorthand>>, with_state<begin_cron, Fields>>;

struct bare_cron    : cron_of<sor<act<check_weekday_numbers, more_fields>, other_fields>> {};
struct quoted_cron  : sor<seq<is<T::cron_open>, sor<cron_of<sor<more_fields, other_fields>>, startup, at_every>, is<T::cron_close>>,
                          act<refuse_quoted_cron, is<T::cron_open>, star<not_at<is<T::cron_close>>, is<>>, opt<is<T::cron_close>>>> {};
struct cron         : sor<bare_cron, quoted_cron> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
