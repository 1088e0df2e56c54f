// UTF-8, one character at a time.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sched::utf8 {

inline constexpr char32_t replacement = 0xFFFD;

struct Character {
  char32_t code = replacement;
  std::size_t size = 1;
  /// A byte that starts no valid sequence counts as one character.
  [[nodiscard]] bool valid() const { return code != replacement || size > 1; }
};

/// The character that starts `text`, which is not empty.
[[nodiscard]] Character first(std::string_view text);
void append(std::string& out, char32_t code);

/// The terminal cells of a character: none for accents and joiners, two for East Asian scripts and emoji.
[[nodiscard]] std::size_t cells(char32_t code);

}  // namespace sched::utf8
