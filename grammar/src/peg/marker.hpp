// What a PEGTL input hands out to go back to a place.
#pragma once

#include <tao/pegtl/rewind_mode.hpp>

namespace sched::grammar {

/// If a rewind is required, it restores `place` unless it is told of success.
template <class Place, tao::pegtl::rewind_mode Mode>
class Marker {
  static constexpr bool required = Mode == tao::pegtl::rewind_mode::required;

 public:
  static constexpr auto next_rewind_mode = required ? tao::pegtl::rewind_mode::active : Mode;

  explicit Marker(Place& place) : place_(place), saved_(place) {}
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;
  ~Marker() {
    if (required && !matched_) place_ = saved_;
  }

  bool operator()(bool matched) { return matched_ = matched; }
  [[nodiscard]] const Place& iterator() const { return saved_; }

 private:
  Place& place_;
  Place saved_;
  bool matched_ = false;
};

}  // namespace sched::grammar
