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

/// Bits `first` to `last` of `count`, round the end if need be.
constexpr std::uint32_t wrapping_bits(unsigned first, unsigned last, int count) {
  const auto from = static_cast<int>(first);
  const auto to = static_cast<int>(last);
  return from <= to ? bits(from, to) : bits(from, count - 1) | bits(0, to);
}

constexpr bool has_bit(std::uint64_t mask, int bit) { return ((mask >> bit) & 1) != 0; }

/// Quicker than counting them, where the compiler cannot assume an instruction for that.
constexpr bool has_several_bits(std::uint64_t mask) { return (mask & (mask - 1)) != 0; }

constexpr int highest_bit(std::uint64_t mask) { return static_cast<int>(std::bit_width(mask)) - 1; }

/// The bits of `mask` whose place among them, from the lowest, is a bit of `ranks`.
constexpr std::uint32_t pick_lowest(std::uint32_t mask, std::uint32_t ranks) {
  std::uint32_t picked = 0;
  for (; ranks != 0; ranks >>= 1, mask &= mask - 1) {
    if ((ranks & 1) != 0) picked |= mask & (~mask + 1);
  }
  return picked;
}

/// The same, counted from the highest.
constexpr std::uint32_t pick_highest(std::uint32_t mask, std::uint32_t ranks) {
  std::uint32_t picked = 0;
  for (; ranks != 0; ranks >>= 1, mask ^= std::bit_floor(mask)) {
    if ((ranks & 1) != 0) picked |= std::bit_floor(mask);
  }
  return picked;
}

template <class Visit>
void each_bit(std::uint64_t mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

}  // namespace sched::evaluation
