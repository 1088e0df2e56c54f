// Finds a statement whose first line alone is commented out, so that its other lines would join the statement above.
#pragma once

#include "lexer/lexer.hpp"

namespace sched::grammar {

/// Notes a fault in `above`, whose first line has that `indent`, if a comment from `offset` up to its next `line` is
/// such a first line. `probe` is a spare lexer of the same text.
void check_comments(Lexer& above, Lexer& probe, std::size_t offset, std::size_t line, std::size_t indent);

}  // namespace sched::grammar
