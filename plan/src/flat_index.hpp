// A hash table of positions in someone else's array: eight bytes an entry, and no allocation for each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace sched::plan {

class FlatIndex {
 public:
  /// The position stored under `hash` for which `matches` holds. If there is none, stores `fresh` and returns that.
  template <class Matches>
  std::uint32_t find_or_add(std::uint64_t hash, std::size_t fresh, const Matches& matches) {
    if (4 * (size_ + 1) > 3 * slots_.size()) grow();
    const auto tag = static_cast<std::uint32_t>(hash);
    for (std::size_t at = home(tag);; at = home(at + 1)) {
      Slot& slot = slots_[at];
      if (slot.position == vacant) {
        slot = {tag, static_cast<std::uint32_t>(fresh)};
        ++size_;
        return slot.position;
      }
      if (slot.tag == tag && matches(slot.position)) return slot.position;
    }
  }

  /// Starts to fetch the memory that `find_or_add` will want for `hash`.
  void expect(std::uint64_t hash) const {
    if (!slots_.empty()) __builtin_prefetch(&slots_[home(static_cast<std::uint32_t>(hash))]);
  }

 private:
  static constexpr std::uint32_t vacant = ~std::uint32_t{0};
  struct Slot {
    std::uint32_t tag = 0;
    std::uint32_t position = vacant;
  };

  [[nodiscard]] std::size_t home(std::size_t tag) const { return tag & (slots_.size() - 1); }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.empty() ? 8 : 2 * slots_.size()))) {
      if (slot.position == vacant) continue;
      std::size_t at = home(slot.tag);
      while (slots_[at].position != vacant) at = home(at + 1);
      slots_[at] = slot;
    }
  }

  std::vector<Slot> slots_;
  std::size_t size_ = 0;
};

}  // namespace sched::plan
