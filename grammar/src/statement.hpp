// The entry points of the statement grammar. Each reads the statement that `lexer` has ended, and throws a Refusal at a
// fault.
#pragma once

#include "lexer.hpp"
#include "sched/ast/statement.hpp"

namespace sched::grammar {

/// `statement` must hold a Job with no name, rules or action. A job may lack its action.
void read_statement(const Lexer& lexer, ast::Statement& statement);
[[nodiscard]] Duration read_whole_duration(const Lexer& lexer);

/// Whether `word` is one word, and no keyword that every name must avoid.
[[nodiscard]] bool may_name_a_job(std::string_view word);

}  // namespace sched::grammar
