// How a fault leaves the parser.
#pragma once

#include <string_view>

#include "sched/ast/source.hpp"

namespace sched::grammar {

/// Thrown at a statement's first fault, and caught where the statement ends.
struct Refusal {
  Diagnostic diagnostic;
};

[[noreturn, gnu::cold]] void refuse(Span span, std::string_view message, std::string_view hint = {});

/// Notes an error, and throws the Refusal that ends the parse if there are too many: a log or a program that is given
/// by mistake has one on each line, and their reports would fill the memory.
void note_error(Diagnostic error, Diagnostics& diagnostics);

}  // namespace sched::grammar
