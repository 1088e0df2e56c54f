// Inputs to texts: files read, folders listed, scripts told from plans.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sched/plan/plan.hpp"
#include "texts.hpp"

namespace sched::plan {

/// What cannot be read, or passes the limit on a plan's size, is reported and left out.
[[nodiscard]] std::vector<Text> gather(std::vector<Input> inputs, const Settings& settings, Reports& reports);

/// Up to `most` bytes from the start of a file; nothing, with `errno` set, if it cannot be read.
[[nodiscard]] std::optional<std::string> read_top(const std::filesystem::path& file, std::size_t most);

/// What `errno` stands for, to follow a colon: `no such file or directory`.
[[nodiscard]] std::string last_cause();

}  // namespace sched::plan
