#include "lexer/lines.hpp"

#include "lexer/token_rules.hpp"

namespace sched::grammar {

std::optional<std::size_t> indent_of(std::string_view line) {
  constexpr std::size_t tab_stop = 8;
  TextInput in{line};
  std::size_t width = 0;
  for (const char* gap = in.current(); run_grammar<characters::gap>(in); gap = in.current()) {
    width += *gap == '\t' ? tab_stop - width % tab_stop : 1;
  }
  if (in.empty() || run_grammar<tao::pegtl::one<';', '\r', '\n'>>(in)) return std::nullopt;
  if (in.peek_char() == '#' && (width == 0 || !run_grammar<token_rules::month_day>(in))) return std::nullopt;
  return width;
}

[[gnu::flatten]] Line next_line(std::string_view text, std::size_t offset) {
  for (TextInput in{text.substr(offset)}; !in.empty(); offset = text.size() - in.size()) {
    if (const auto indent = indent_of(in.rest())) return {offset, *indent};
    // A NUL or one of Unicode's own line ends in a comment is the lexer's to report.
    if (!run_grammar<token_rules::idle_line>(in)) break;
  }
  return {offset, 0};
}

}  // namespace sched::grammar
