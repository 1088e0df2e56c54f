// The entry points of the statement grammar. Each reads from the reader's place, and throws a Refusal at a fault.
#pragma once

#include "reader.hpp"
#include "sched/ast/statement.hpp"

namespace sched::grammar {

/// `statement` must hold a new Job. A job may lack its action.
void read_statement(Reader& reader, ast::Statement& statement);
[[nodiscard]] Duration read_whole_duration(Reader& reader);
/// Reads `[name: value …]` and pushes it as a preset.
void push_params(Reader& reader, ast::Schedule& schedule);

/// Whether `word` is one word, and no keyword that every name must avoid.
[[nodiscard]] bool may_name_a_job(std::string_view word);

}  // namespace sched::grammar
