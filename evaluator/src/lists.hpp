// What std::vector lacks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace sched::evaluation {

template <class T, class Range>
void append(std::vector<T>& values, const Range& more) {
  values.insert(values.end(), more.begin(), more.end());
}

template <class T>
void sort_distinct(std::vector<T>& values) {
  if (values.size() < 2) return;
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// Drops each element that `absorb(the last one kept, it)` takes in.
template <class List, class Absorb>
void join_neighbours(List& values, const Absorb& absorb) {
  std::size_t kept = 0;
  for (const auto& value : values) {
    if (kept == 0 || !absorb(values[kept - 1], value)) values[kept++] = value;
  }
  values.resize(kept);
}

/// Sorts ranges, which include both their ends, and joins those that overlap or are at most `gap` apart.
template <class Range, class End, class Gap = decltype(End{} - End{})>
void join_ranges(std::vector<Range>& ranges, End Range::* first, End Range::* last, Gap gap = {}) {
  std::ranges::sort(ranges, {}, first);
  join_neighbours(ranges, [&](Range& kept, const Range& next) {
    const bool joins = next.*first <= kept.*last + gap;
    if (joins) kept.*last = std::max(kept.*last, next.*last);
    return joins;
  });
}

}  // namespace sched::evaluation
