// Folders and files for their owner alone.
#pragma once

#include <filesystem>
#include <string_view>

namespace sched {

/// Makes it and any missing parent, and leaves those that exist as they are. Throws std::system_error.
void make_private_folder(const std::filesystem::path& folder);
/// Makes or replaces it. A reader sees all of the text or none. Throws std::system_error.
void write_private_file(const std::filesystem::path& path, std::string_view text);
/// Whether it is a plain file that this user owns, and that nobody else may read or write.
[[nodiscard]] bool is_private_file(const std::filesystem::path& path);

}  // namespace sched
