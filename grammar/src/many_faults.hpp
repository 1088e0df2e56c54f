// A log or a program that is given by mistake has an error on each line, and their reports would fill the memory.
#pragma once

#include <string>

#include "token.hpp"

namespace sched::grammar {

/// Call it after each error. Throws the Refusal that ends the parse.
inline void give_up_on_many_faults(const Diagnostics& diagnostics) {
  constexpr std::size_t most = 10'000;
  if (diagnostics.size() < most) return;
  const std::uint32_t end = diagnostics.back().span.end;
  refuse({end, end}, "that is the limit of " + std::to_string(most) + " errors, and the rest is not read");
}

}  // namespace sched::grammar
