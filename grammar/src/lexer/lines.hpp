// How a plan is laid out in lines, which decides where its statements end.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace sched::grammar {

struct Line {
  std::size_t offset;
  std::size_t indent;
};

/// The width of the gaps that `line` begins with, or nothing if it holds only those and a comment.
[[nodiscard]] std::optional<std::size_t> indent_of(std::string_view line);

/// The first line of `text` from `offset` on that holds more than gaps and a comment, or else the end of the text.
[[nodiscard]] Line next_line(std::string_view text, std::size_t offset);

}  // namespace sched::grammar
