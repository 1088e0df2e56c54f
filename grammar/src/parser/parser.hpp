// The entry points of the token grammar. Each reads the statement that `lexer` has ended, and throws a Refusal at a
// fault.
#pragma once

#include "lexer/lexer.hpp"
#include "sched/ast/statement.hpp"

namespace sched::grammar {

/// `statement` must hold a Job with no name, rules, upstreams or action. A job may lack its action.
void read_statement(const Lexer& lexer, ast::Statement& statement);
/// Refuses a statement that does not begin with a schedule. False if that is only an `after`.
[[nodiscard]] bool begins_with_rule(const Lexer& lexer);
/// A job that has nothing but its schedule.
[[nodiscard]] ast::Job read_schedule_alone(const Lexer& lexer);
[[nodiscard]] ast::Action read_whole_action(const Lexer& lexer);
[[nodiscard]] ast::Moment read_whole_moment(const Lexer& lexer);
[[nodiscard]] Duration read_whole_duration(const Lexer& lexer);
/// Nothing unless the statement is a bare cron expression or `@reboot`.
[[nodiscard]] std::optional<ast::Rule> read_whole_cron(const Lexer& lexer);

}  // namespace sched::grammar
