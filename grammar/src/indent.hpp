// How far a line is indented.
#pragma once

#include <optional>

#include "lexer/token_rules.hpp"

namespace sched::grammar {

/// Passes the gaps that a line begins with, and returns their width.
inline std::size_t skip_indent(TextInput& in) {
  constexpr std::size_t tab_stop = 8;
  std::size_t width = 0;
  for (const char* gap = in.current(); run_grammar<characters::gap>(in); gap = in.current()) {
    width += *gap == '\t' ? tab_stop - width % tab_stop : 1;
  }
  return width;
}

/// The width of the gaps that `line` begins with, or nothing if it holds only those and a comment.
inline std::optional<std::size_t> indent_of(std::string_view line) {
  TextInput in{line};
  const std::size_t width = skip_indent(in);
  if (in.empty() || run_grammar<tao::pegtl::one<';', '\r', '\n'>>(in)) return std::nullopt;
  if (in.peek_char() == '#' && (width == 0 || !run_grammar<token_rules::month_day>(in))) return std::nullopt;
  return width;
}

}  // namespace sched::grammar
