// Folders for their owner alone.
#pragma once

#include <filesystem>

namespace sched {

/// Makes it and any missing parent, and leaves those that exist as they are. Throws std::system_error.
void make_private_folder(const std::filesystem::path& folder);

}  // namespace sched
