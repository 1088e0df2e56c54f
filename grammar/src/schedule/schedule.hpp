// A schedule: rules joined by `also`, each of clauses and sets in any order.
#pragma once

#include "sched/ast/statement.hpp"
#include "schedule/foreign_heads.hpp"
#include "schedule/sets.hpp"

namespace sched::grammar {

inline ast::Rule& add_rule(ast::RuleList& schedule) {
  schedule.rules.reserve(1);
  return schedule.rules.emplace_back();
}

inline RuleDraft begin_rule(ast::RuleList& schedule) { return RuleDraft{add_rule(schedule)}; }

/// Five fields with no clause leave nothing to settle, and are read much faster with no draft.
inline void add_lone_cron(const Match& match, ast::RuleList& schedule) {
  ast::Rule& rule = add_rule(schedule);
  read_fields(match, rule);
  place_rule(match, rule);
}

struct JobDraft {
  ast::Job& job;
  List<Tok> options_given;
  NameMap<bool> upstreams_given;
  NameMap<bool> pools_given;

  [[nodiscard]] ast::Options& options() const { return job.action->options; }
};

inline void add_upstreams(const Match& match, JobDraft& draft, List<Name> jobs) {
  add_names(jobs, draft.upstreams_given, draft.job.upstreams);
  if (draft.job.upstreams.empty()) match.complain("names no job", "name one, as in 'after extract'");
}

inline void end_schedule(const Match& match, ast::RuleList& schedule) {
  schedule.rules.shrink_to_fit();
  schedule.span = match.span();
}

// clang-format off
namespace rules {

// A word that leads nothing
struct stray_lead   : sor<seq<is<T::every>, missing<"a unit, a weekday or a month">>, seq<is<T::at>, missing<"a time or a date">>,
                          seq<is<T::on, T::in, T::of>, missing<"a day, a time, a month or a date">>,
                          seq<is<T::between>, missing<"a range, as in 'between 9am and 5pm'">>, seq<from_lead, missing<"a date, a time or 'now'">>> {};
// `after` names jobs only where it can be read in no other way: `after 6pm` is a window, `2 days after easter` a day.
struct next_job     : seq<joint, not_at<sor<is<T::after>, clause, not_word, only>>, given_name> {};
struct upstreams    : act<add_upstreams, is<T::after>, sor<name_block, seq<given_name, star<next_job>>>> {};
struct remark       : seq<is<T::open_paren>, sor<clause, exception, with_state<allowed_set, step<any_member, narrows>>>, expect<is<T::close_paren>, "')'">> {};
struct part         : sor<clause, aside, exception, allowed, remark, only, upstreams, stray_lead> {};
// After a clause, `and` can add no member to a set.
struct joined_part  : sor<second_head, seq<and_joint, sor<clause, exception, at<only>, seq<not_at<plain_member>, upstreams>>>,
                          act<refuse_and, opt<is<T::comma>>, keep<is<T::and_>>, at<sor<lead, plain_member>>>,
                          seq<and_joint, missing<"more after 'and'">>, seq<is<T::comma>, not_at<joint>>> {};
struct foreign_head : seq<opt<at<is<T::zone>, is<>, is<T::cron_field, T::cron_shorthand, T::cron_open, T::foreign, T::series>>, zone>, sor<cron, series>> {};
struct parts        : seq<not_at<is<T::of>>, sor<foreign_head, part>, star<not_at<rule_end>, sor<joined_part, part>>> {};
struct lone_cron    : act<add_lone_cron, five_fields, at<rule_end>> {};
struct rule         : sor<lone_cron, with_state<begin_rule, act<finish_rule, expect<parts, "a schedule such as 'every day at 9am'">>>> {};
struct follows      : whole<seq<star<sor<filler<Filler::plain>, is<T::only>>>, list<upstreams, opt<joint>>, at<opt<is<T::dot>>, is<T::end, T::do_, T::schedule_close>>>> {};
struct set_schedule : seq<is<T::schedule_open>, sor<follows, list<rule, is<T::also>>>, expect<is<T::schedule_close>, "a clause or the closing quote">> {};
struct schedule     : act<end_schedule, sor<follows, list<sor<set_schedule, rule>, is<T::also>>>, opt<is<T::dot>>> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
