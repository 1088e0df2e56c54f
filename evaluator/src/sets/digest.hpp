// A hash for finding equal clauses in one process. It is never stored.
#pragma once

#include <cstdint>

namespace sched::evaluation {

struct Digest {
  std::uint64_t value = 0;

  void add(std::uint64_t more) {
    value = (value + more + 1) * 0x9e3779b97f4a7c15;
    value ^= value >> 32;
  }
};

}  // namespace sched::evaluation
