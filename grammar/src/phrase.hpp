// The entry points of the phrase grammar. Each throws a Refusal at a fault.
#pragma once

#include "lexer.hpp"
#include "sched/ast/rule.hpp"

namespace sched::grammar {

struct TokenInput;

/// These read from the input's place.
void read_schedule(TokenInput& in, ast::Schedule& schedule);
[[nodiscard]] ast::Set read_set(TokenInput& in);

/// These read the statement that `lexer` has ended.
void check_leading_schedule(const Lexer& lexer);
[[nodiscard]] ast::Moment read_whole_moment(const Lexer& lexer);

}  // namespace sched::grammar
