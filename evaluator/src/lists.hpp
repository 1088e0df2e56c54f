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

/// Keeps each element that `absorb(the last one kept, it)` does not take in, and returns how many those are.
template <class List, class Absorb>
std::size_t join_neighbours(List& values, const Absorb& absorb) {
  std::size_t kept = 0;
  for (const auto& value : values) {
    if (kept == 0 || !absorb(values[kept - 1], value)) values[kept++] = value;
  }
  return kept;
}

}  // namespace sched::evaluation
