// Reading no more of a file than is wanted.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

namespace sched {

/// Appends until the input ends or `text` holds `most` bytes. False, with `errno` set, if it cannot be read. If memory
/// runs out, `text` holds all that was read.
[[nodiscard]] bool read_up_to(int descriptor, std::size_t most, std::string& text);

/// Up to `most` bytes from the start of a file; nothing, with `errno` set, if it cannot be read.
[[nodiscard]] std::optional<std::string> read_top(const std::filesystem::path& file, std::size_t most);

}  // namespace sched
