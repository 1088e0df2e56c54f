// What the fields of a cron expression select.
#pragma once

#include "parser/match.hpp"
#include "sched/ast/cron.hpp"

namespace sched::grammar {

/// Five, six or seven of them.
void read_fields(const Match& match, ast::Cron& cron);
/// `@daily`
void read_shorthand(const Match& match, ast::Cron& cron);
/// Six or seven fields with a `?` come from Quartz, where Sunday is 1, or from Spring, where Monday is.
void check_weekday_numbers(const Match& match);

}  // namespace sched::grammar
