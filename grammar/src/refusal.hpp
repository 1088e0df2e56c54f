// How a fault leaves the parser.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "sched/ast/source.hpp"
#include "sched/text/clip.hpp"

namespace sched::grammar {

inline constexpr std::size_t longest_excerpt = 60;

/// Words of a message, as the argument of a rule's template.
template <std::size_t Size>
struct StaticText {
  char letters[Size]{};
  constexpr StaticText(const char (&literal)[Size]) { std::copy_n(literal, Size, letters); }
};

/// Thrown at a statement's first fault, and caught where the statement ends.
struct Refusal {
  Diagnostic diagnostic;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse(Span span, std::string_view message,
                                                          std::string_view hint = {}) {
  throw Refusal{{span, std::string{message}, std::string{hint}}};
}

/// Text in quotes, at a length that suits a message.
inline std::string shown(std::string_view text) { return "'" + printable(clipped(text, longest_excerpt)) + "'"; }

/// Notes an error, and throws the Refusal that ends the parse if there are too many: a log or a program that is given
/// by mistake has one on each line, and their reports would fill the memory.
inline void note_error(Diagnostic error, Diagnostics& diagnostics) {
  constexpr std::size_t most = 10'000;
  const std::uint32_t end = error.span.end;
  diagnostics.push_back(std::move(error));
  if (diagnostics.size() < most) return;
  refuse({end, end}, "that is the limit of " + std::to_string(most) + " errors, and the rest is not read");
}

}  // namespace sched::grammar
