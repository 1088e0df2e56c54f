// Puts a rule together from its pieces, and refuses those that do not fit or fit in two ways.
#pragma once

#include "reader.hpp"

namespace sched::grammar {

void build_rule(const Match& match, ast::Rule& rule);

/// Whether the rule was written as one day, such as `this friday`, and so is a one-off in all but its form.
[[nodiscard]] bool is_for_one_day(const ast::Rule& rule);

}  // namespace sched::grammar
