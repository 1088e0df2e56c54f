// Small sets of numbers, as the bits of a word. For the evaluator and its explanations.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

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

constexpr std::uint64_t bit(std::int64_t n) { return std::uint64_t{1} << n; }
constexpr bool has_bit(std::uint64_t mask, std::int64_t n) { return ((mask >> n) & 1) != 0; }
constexpr int lowest(std::uint64_t mask) { return std::countr_zero(mask); }
constexpr int highest(std::uint64_t mask) { return 63 - std::countl_zero(mask); }

/// Quicker than counting them, where the compiler cannot assume an instruction for that.
constexpr bool has_several_bits(std::uint64_t mask) { return (mask & (mask - 1)) != 0; }

/// The common difference of two or more values, else 0.
constexpr int stride_of(std::uint64_t mask) {
  if (!has_several_bits(mask)) return 0;
  const std::uint64_t later = mask & (mask - 1);
  const int stride = lowest(later) - lowest(mask);
  return later >> stride == (mask ^ std::bit_floor(mask)) ? stride : 0;
}

/// The step with which the values go evenly round a circle of `size`, else 0. That of one value is `size`.
constexpr int even_step(std::uint64_t mask, int size) {
  const int round_the_end = size - highest(mask) + lowest(mask);
  return round_the_end == size || round_the_end == stride_of(mask) ? round_the_end : 0;
}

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
  for (; mask != 0; mask &= mask - 1) visit(lowest(mask));
}

/// Calls `visit(first, last)` for each run of consecutive values.
template <class Visit>
void each_range(std::uint64_t mask, const Visit& visit) {
  each_bit(mask & ~(mask << 1), [&](int first) { visit(first, first + std::countr_one(mask >> first) - 1); });
}

inline std::vector<int> values_of(std::uint64_t mask) {
  std::vector<int> values;
  each_bit(mask, [&values](int value) { values.push_back(value); });
  return values;
}

constexpr int count_ranges(std::uint64_t mask) { return std::popcount(mask & ~(mask << 1)); }

}  // namespace sched::evaluation
