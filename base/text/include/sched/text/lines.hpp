// The text of a file that a person has saved, and its lines.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sched {

/// Makes UTF-8 of bytes that begin with the mark of UTF-16, and drops any mark. Nothing for damaged UTF-16.
[[nodiscard]] std::optional<std::string> decode_text(std::string bytes);
[[nodiscard]] std::string_view without_bom(std::string_view text);

/// The first line of `text`, which is taken off it with its end: LF, CR or both.
[[nodiscard]] std::string_view take_line(std::string_view& text);
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// Nothing unless the text is all digits of that base.
[[nodiscard]] std::optional<unsigned> number_up_to(std::string_view digits, unsigned most, int base = 10);

}  // namespace sched
