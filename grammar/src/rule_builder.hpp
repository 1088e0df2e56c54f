// Puts a rule together from its pieces, and refuses those that do not fit or fit in two ways.
#pragma once

#include "reader.hpp"

namespace sched::grammar {

void build_rule(const Match& match, ast::Rule& rule);

}  // namespace sched::grammar
