// Small numbers kept as the bits of a word, as cron's fields and a block's weekdays and months are.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "sched/ast/cron.hpp"

namespace sched::explaining {

constexpr std::uint64_t bit(std::int64_t n) { return std::uint64_t{1} << n; }
constexpr bool has_bit(std::uint64_t bits, std::int64_t n) { return (bits & bit(n)) != 0; }
inline int lowest(std::uint64_t bits) { return std::countr_zero(bits); }
inline int highest(std::uint64_t bits) { return 63 - std::countl_zero(bits); }

/// A run of consecutive values.
struct ValueRange {
  int first = 0;
  int last = 0;
};
std::vector<int> values_of(std::uint64_t bits);
std::vector<ValueRange> ranges_of(std::uint64_t bits);
/// The common difference of two or more values, else 0.
int stride_of(std::uint64_t bits);

/// `*`, or `*/step`, in a field that goes from `first` to `last`.
ast::CronField star(int first, int last, int step = 1);

}  // namespace sched::explaining
