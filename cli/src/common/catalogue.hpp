// Every command of both programs, and the help that describes them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "common/command.hpp"

namespace sched::cli {

struct Listing {
  std::string_view group;
  std::string_view name;
  std::string_view summary;
};

[[nodiscard]] std::span<const Listing> catalogue();

/// `sched --help`
[[nodiscard]] std::string overview();
/// `sched NAME --help`
[[nodiscard]] std::string help(const Listing& listing, const Subcommand& command);

}  // namespace sched::cli
