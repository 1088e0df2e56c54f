// A hash for finding equal sets in one process. It is never stored.
#pragma once

#include <compare>
#include <cstdint>

namespace sched::evaluation {

class Digest {
 public:
  /// Of numbers, enumerators and other digests.
  void add(auto... values) { (mix(static_cast<std::uint64_t>(values)), ...); }

  explicit operator std::uint64_t() const { return value_; }
  auto operator<=>(const Digest&) const = default;

 private:
  void mix(std::uint64_t more) {
    value_ = (value_ + more + 1) * 0x9e3779b97f4a7c15;
    value_ ^= value_ >> 32;
  }

  std::uint64_t value_ = 0;
};

}  // namespace sched::evaluation
