// An iCalendar series as it was typed or pasted, made plain for its grammar.
#pragma once

#include <string>
#include <vector>

#include "character_rules.hpp"
#include "lexer/literals.hpp"
#include "sched/text/names.hpp"

namespace sched::grammar::series_rules {
using namespace characters;

// clang-format off
/// After a line break and a space, this is a line that is indented, and anything else one that is folded.
struct new_line     : sor<seq<sor<istring<'d', 't', 's', 't', 'a', 'r', 't'>, istring<'d', 't', 'e', 'n', 'd'>,
                                  seq<sor<one<'r', 'R'>, istring<'e', 'x'>>, sor<istring<'r', 'u', 'l', 'e'>, istring<'d', 'a', 't', 'e'>>>>, one<':', ';'>>,
                          one<'\n', '\r'>, eof> {};
// clang-format on

/// The text of a series with no quotes, escapes or folds, and the place in the source of each of its bytes.
class UnfoldedText {
 public:
  UnfoldedText(std::string_view token, Span span) {
    // A bare series may hold a TZID in quotes, but has a sign before that.
    const std::size_t open = token.find_first_of("\"{:;=");
    const bool quoted = token[open] == '"';
    std::size_t at = 0;
    if (quoted || token[open] == '{') {
      (void)unquote(token.substr(open), {span.begin + static_cast<std::uint32_t>(open), span.end});
      at = open + 1;
      token.remove_suffix(1);
    } else if (token.find_first_of(" \t") < open && same_name(token.substr(0, token.find_first_of(" \t")), "rrule")) {
      at = token.find_first_of(" \t");
    }
    for (; at < token.size(); ++at) {
      places_.push_back(span.begin + static_cast<std::uint32_t>(at));
      const char escaped = quoted && token[at] == '\\' ? token[++at] : '\0';
      text_ += escaped == 'n' ? '\n' : escaped == 'r' ? '\r' : escaped == 't' ? '\t' : token[at];
    }
    places_.push_back(span.begin + static_cast<std::uint32_t>(at));
    unfold();
  }

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] Span span_of(std::string_view part) const {
    const auto [begin, end] = span_in(text_, part);
    return {places_[begin], begin == end ? places_[begin] : places_[end - 1] + 1};
  }

 private:
  void unfold() {
    std::size_t kept = 0;
    for (std::size_t at = 0; at < text_.size(); ++at) {
      if (text_[at] == '\r' || text_[at] == '\n') {
        if (text_.compare(at, 2, "\r\n") == 0) ++at;
        const std::size_t next = std::min(text_.find_first_not_of(" \t", at + 1), text_.size());
        if (next > at + 1 && !run_grammar<new_line>(text().substr(next))) {
          at = next - 1;
          continue;
        }
        text_[at] = '\n';
      }
      places_[kept] = places_[at];
      text_[kept++] = text_[at];
    }
    places_[kept] = places_.back();
    text_.resize(kept);
  }

  std::string text_;
  std::vector<std::uint32_t> places_;  ///< With one more for the end.
};

}  // namespace sched::grammar::series_rules
