// Small sets of numbers, as the bits of a word.
#pragma once

#include <bit>
#include <cstdint>

namespace sched::evaluation {

/// Bits `first` to `last`; none if `last` is less.
constexpr std::uint32_t bits(int first, int last) {
  if (last < first) return 0;
  return static_cast<std::uint32_t>((std::uint64_t{2} << last) - (std::uint64_t{1} << first));
}

constexpr bool has_bit(std::uint64_t mask, int bit) { return ((mask >> bit) & 1) != 0; }

/// Quicker than counting them, where the compiler cannot assume an instruction for that.
constexpr bool has_several_bits(std::uint64_t mask) { return (mask & (mask - 1)) != 0; }

template <class Visit>
void each_bit(std::uint64_t mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

}  // namespace sched::evaluation
