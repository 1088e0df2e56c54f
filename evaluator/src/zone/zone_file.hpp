// One TZif file.
#pragma once

#include <filesystem>

#include "zone/zone_table.hpp"

namespace sched::evaluation {

/// Reads the file as it is now. Throws std::runtime_error, with the path and the cause, if it is not a sound one.
[[nodiscard]] ZoneHistory read_zone_file(const std::filesystem::path& path);

}  // namespace sched::evaluation
