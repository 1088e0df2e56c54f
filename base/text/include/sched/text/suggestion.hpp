// The known word that a mistyped one was meant to be.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace sched {

/// `did you mean 'tuesday'?` for the candidate nearest to `word`, or nothing if none is near.
[[nodiscard]] std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace sched
