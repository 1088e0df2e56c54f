// What a process is given: its command, variables and input.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sched/runtime/registry.hpp"

namespace sched::functions {

struct Launch {
  std::vector<std::string> command;  ///< The file's absolute path, then its arguments.
  /// If it is set, it gives that path, off the reactor. Throws std::runtime_error.
  std::function<std::string()> find_file;
  std::vector<std::string> variables;  ///< `NAME=value`, laid over the scheduler's own.
  std::string folder;
  std::optional<std::string> input;
  std::shared_ptr<const Account> account;  ///< If it is set, the process runs as that, and inherits no variable.

  /// `variables`, and those of the scheduler's own that the process inherits: no credentials of the `state`.
  [[nodiscard]] std::vector<const char*> environment(std::string_view state) const;
};

/// With the step's folder and variables, and no command.
[[nodiscard]] Launch blank_launch(const runtime::Step& step);
/// For a file or a shell command. Throws std::runtime_error if a value is missing or cannot be passed.
[[nodiscard]] Launch prepare_launch(const runtime::Step& step);

}  // namespace sched::functions
