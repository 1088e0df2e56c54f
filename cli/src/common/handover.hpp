// How `sched` reaches `sched-run`.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace sched::cli {

/// Beside this program in a build tree, or in its libexec folder when installed. Throws if it is in neither.
[[nodiscard]] std::filesystem::path runner_path(std::string_view name = "sched-run");

/// Replaces this process by `sched-run` with `line`, whose first word names the command.
/// For a line that may ask for the page, it is the build that holds it.
[[noreturn]] void hand_over(std::span<const std::string> line);

}  // namespace sched::cli
