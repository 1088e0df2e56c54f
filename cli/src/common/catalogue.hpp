// Every command of both programs, and the help that describes them.
#pragma once

#include <string>
#include <string_view>

#include "common/command.hpp"

namespace sched::cli {

[[nodiscard]] bool is_command(std::string_view word);
/// `did you mean 'next'?`, or nothing.
[[nodiscard]] std::string guess_command(std::string_view word);

/// `sched --help`
[[nodiscard]] std::string overview();
/// `sched NAME --help`
[[nodiscard]] std::string help(const Subcommand& command);

}  // namespace sched::cli
