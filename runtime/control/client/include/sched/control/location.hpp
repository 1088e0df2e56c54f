// What tells one scheduler from another, and where its files are.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sched/json/json.hpp"
#include "sched/os/url.hpp"

namespace sched::control {

struct Identity {
  std::vector<std::string> plans;   ///< Canonical paths, sorted. None for standard input and `-e`.
  std::string state{memory_state};  ///< `:memory:`, a canonical path, or a URL less its passwords.

  /// From the paths and the state as they were typed. An empty state is `:memory:`.
  [[nodiscard]] static Identity of(std::span<const std::string> plans, std::string_view state);

  [[nodiscard]] JsonLine json() const;
  [[nodiscard]] static std::optional<Identity> from(const JsonValue& json);
  bool operator==(const Identity&) const = default;
};

/// An absolute path with every link followed.
[[nodiscard]] std::string canonical_path(std::string_view typed);
/// An absolute path with no link followed, not even one that the shell took to the working folder.
[[nodiscard]] std::string typed_path(std::string_view typed);

/// `$XDG_STATE_HOME/sched`, else `~/.local/state/sched`. Throws std::runtime_error if the user has no home.
[[nodiscard]] std::filesystem::path state_folder();

/// Where these plan files and folders keep their state, however the paths are spelled or ordered: a file in
/// `state_folder()`. Creates nothing.
[[nodiscard]] std::filesystem::path default_state(std::span<const std::string> plans);

/// Makes `default_state` give the same for these paths even after a link on the way to them has been moved, as a
/// deployment moves `current`. The state folder must exist.
void remember_default_state(std::span<const std::string> plans);

}  // namespace sched::control
