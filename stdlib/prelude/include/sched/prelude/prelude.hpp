// What every plan may name without defining it. A plan's own definitions hide these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "sched/text/names.hpp"

namespace sched::prelude {

/// For each set, a plan that defines that one set and uses no other.
[[nodiscard]] const NameMap<std::string_view>& sets();

/// What a built-in function takes.
struct Signature {
  enum class Takes : std::uint8_t { anything, duration, text, job, url, addresses };
  std::string_view name;
  Takes takes = Takes::anything;
  std::size_t least = 0;
  std::size_t most = 0;
  std::string_view example;
};

[[nodiscard]] std::span<const Signature> functions();
/// Null if there is none.
[[nodiscard]] const Signature* find_function(std::string_view name);

}  // namespace sched::prelude
