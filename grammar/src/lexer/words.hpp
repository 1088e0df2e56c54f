// The vocabulary. A word is looked up once, when it is lexed.
#pragma once

#include <string>
#include <string_view>

#include "lexer/token.hpp"

namespace sched::grammar {

enum class WordGroup : std::uint8_t { value, clause, action };

struct Word {
  std::string_view text;
  Tok kind = Tok::name;
  std::int8_t value = 0;
  std::uint16_t flags = 0;
  WordGroup group = WordGroup::value;
  bool abbreviated = false;  ///< It comes after another spelling, as `sep` does after `september`.
};

/// Lowers a letter, and leaves digits and `-` as they are.
constexpr char folded(char c) { return static_cast<char>(c | 0x20); }

constexpr bool is_ascii_letter(char c) { return folded(c) >= 'a' && folded(c) <= 'z'; }

/// The keyword spelled `text` in any letter case, or a word of the kind `name`.
[[nodiscard]] const Word& look_up(std::string_view text);

/// `did you mean 'tuesday'?` for the keyword nearest to `text`, or nothing. Options are offered only in an action.
[[nodiscard]] std::string suggest_keyword(std::string_view text, bool in_action);

}  // namespace sched::grammar
