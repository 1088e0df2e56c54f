// Who and where this process is. A container's user may have no entry in the system's list of users.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace sched {

/// Empty for a user with no entry.
[[nodiscard]] std::string user_name();

/// `HOME` if that is an absolute path, or else the folder in the user's entry.
[[nodiscard]] std::optional<std::filesystem::path> home_folder();

[[nodiscard]] std::string host_name();

}  // namespace sched
