// Characters that word processors and web pages slip into a text, and that pass for others or cannot be seen.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sched/ast/source.hpp"

namespace sched::grammar {

/// The first one in `text`, which is at the offset `begin`. The message only names it: `the curly quote '“'`.
[[nodiscard]] std::optional<Diagnostic> find_lookalike(std::string_view text, std::uint32_t begin);

}  // namespace sched::grammar
