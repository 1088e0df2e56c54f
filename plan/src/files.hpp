// Inputs to texts: files read, folders listed, scripts told from plans.
#pragma once

#include <cerrno>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "sched/plan/plan.hpp"
#include "texts.hpp"

namespace sched::plan {

/// What cannot be read, or passes the limit on a plan's size, is reported and left out.
[[nodiscard]] Texts gather(std::vector<Input> inputs, const Settings& settings);

/// Why a scheduler that is root must refuse this file or folder as a part of its plan, if it must.
[[nodiscard]] std::optional<std::string> why_unfit_for_root(const std::filesystem::path& path,
                                                            const Settings& settings);
inline constexpr const char* unfit_hint = "give it to root and take the others' right to write: chown root, chmod go-w";

/// In order, without hidden files and the copies that editors and package managers leave.
[[nodiscard]] std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder,
                                                             std::error_code& error);

/// False also if that cannot be told.
[[nodiscard]] inline bool is_present(const std::filesystem::path& path) {
  std::error_code unknown;
  return exists(path, unknown);
}

/// What `errno` stands for, to follow a colon: `no such file or directory`.
[[nodiscard]] std::string last_cause(int error = errno);
[[nodiscard]] Report unreadable(const std::filesystem::path& file, int error = errno);

}  // namespace sched::plan
