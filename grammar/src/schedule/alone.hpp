// A schedule that comes by itself, from somebody who may say when a job runs and nothing more.
#pragma once

#include "lexer/lexer.hpp"
#include "sched/ast/statement.hpp"

namespace sched::grammar {

/// Throws a Refusal. The job has nothing but its schedule.
[[nodiscard]] ast::Job read_schedule_alone(const Lexer& lexer);

}  // namespace sched::grammar
