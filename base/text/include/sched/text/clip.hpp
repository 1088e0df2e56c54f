// Cutting text short without splitting a character.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sched {

/// Where to cut `text` at or just before `at`. It takes any bytes, and goes back by three at most.
[[nodiscard]] std::size_t character_start(std::string_view text, std::size_t at);

/// How many bytes at the start of `text` are valid UTF-8.
[[nodiscard]] std::size_t valid_size(std::string_view text);

/// `text` itself or, if it has more than `most` bytes, that many and `…`.
[[nodiscard]] std::string clipped(std::string_view text, std::size_t most);

}  // namespace sched
