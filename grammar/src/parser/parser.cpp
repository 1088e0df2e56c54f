// The one place where the token grammar is compiled.
#include "parser/parser.hpp"

#include "parser/engine.hpp"
#include "statement/statements.hpp"

namespace sched::grammar {
namespace {

/// Each type that an action returns.
// clang-format off
struct ActionResult : std::variant<
    Token, Name, Amount, Unit, Measure, Duration, Count, Period::Wording, ast::Else, ast::Offsets,
    ClockTime, Daypart, std::chrono::minutes, Weekday, MonthOfYear, Year, ast::Months, ast::WeeklyWindow, ast::Date, ast::Moment,
    Ranks, Ranks::Spelling, Noun, RankScope, RankScope::Unit, Repetition, ast::DayOffset, Factor, Factor::Lead, Factor::Joint,
    ast::Value, ast::Param, ast::Parameter, StepInput, ast::Method, ast::Header, ast::Step> {
  ActionResult() : variant(Token{}) {}  // Unlike the default, it does not clear the whole of its room.
};
// clang-format on

struct ParserInput
    : engine::TokenInput<ActionResult, ast::Statement, JobDraft, ast::RuleList, RuleDraft, Sum, Exception> {
  using TokenInput::TokenInput;
};

template <class Rule>
bool run_into(const Lexer& lexer, auto& target) {
  ParserInput in{lexer};
  std::get<decltype(&target)>(in.states) = &target;
  return engine::Control<Rule>::match(in);
}

template <class Rule, class Result>
Result value_of(const Lexer& lexer) {
  ParserInput in{lexer};
  engine::Control<Rule>::match(in);
  return std::get<Result>(in.stack[0]);
}

/// For a rule that reads a part of a job.
template <class Rule>
ast::Job job_of(const Lexer& lexer) {
  ast::Job job;
  JobDraft draft{job};
  run_into<Rule>(lexer, draft);
  return job;
}

}  // namespace

void read_statement(const Lexer& lexer, ast::Statement& statement) { run_into<rules::statement>(lexer, statement); }
bool begins_with_rule(const Lexer& lexer) { return !job_of<rules::job_head>(lexer).schedule.rules.empty(); }
ast::Action read_whole_action(const Lexer& lexer) { return *job_of<rules::job_action>(lexer).action; }
ast::Moment read_whole_moment(const Lexer& lexer) { return value_of<rules::whole_moment, ast::Moment>(lexer); }
Duration read_whole_duration(const Lexer& lexer) { return value_of<rules::whole_elapsed, Duration>(lexer); }

std::optional<ast::Rule> read_whole_cron(const Lexer& lexer) {
  ast::RuleList schedule;
  if (!run_into<rules::crontab_times>(lexer, schedule)) return std::nullopt;
  return std::move(schedule.rules[0]);
}

}  // namespace sched::grammar
