// A hash table of positions in someone else's array: eight bytes an entry, and no allocation for each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace sched {

/// It keeps no keys: `matches(position)` says whether the item there is the one looked for.
class FlatIndex {
 public:
  /// Makes room for `count` entries in all, and little more.
  void reserve(std::size_t count);

  template <class Matches>
  [[nodiscard]] std::optional<std::uint32_t> find(std::uint64_t hash, const Matches& matches) const {
    if (size_ == 0) return std::nullopt;
    const Bucket bucket = buckets_[search(hash, matches)];
    return bucket.position == vacant ? std::nullopt : std::optional{bucket.position};
  }

  /// The position that matches. If there is none, stores `fresh` and returns that.
  template <class Matches>
  std::uint32_t find_or_add(std::uint64_t hash, std::size_t fresh, const Matches& matches) {
    if (!has_room_for(size_ + 1)) reserve((2 * size_) + 8);
    Bucket& bucket = buckets_[search(hash, matches)];
    if (bucket.position == vacant) {
      bucket = {tag_of(hash), static_cast<std::uint32_t>(fresh)};
      ++size_;
    }
    return bucket.position;
  }

  /// For a key that is not there.
  void add(std::uint64_t hash, std::size_t position) {
    find_or_add(hash, position, [](std::uint32_t) { return false; });
  }

  /// `position` must have been stored under `hash`.
  void erase(std::uint64_t hash, std::uint32_t position);

  /// Starts to fetch the memory that a search for `hash` will want. In a large table that is most of its time, so a
  /// loop over many keys asks `lookahead` keys early.
  void expect(std::uint64_t hash) const { __builtin_prefetch(buckets_.data() + home(tag_of(hash))); }
  static constexpr std::size_t lookahead = 8;

 private:
  static constexpr std::uint32_t vacant = ~std::uint32_t{0};
  struct Bucket {
    std::uint32_t tag = 0;
    std::uint32_t position = vacant;
  };

  [[nodiscard]] static std::uint32_t tag_of(std::uint64_t hash) { return static_cast<std::uint32_t>(hash); }
  [[nodiscard]] std::size_t home(std::uint32_t tag) const { return (std::uint64_t{tag} * buckets_.size()) >> 32U; }
  [[nodiscard]] std::size_t after(std::size_t at) const { return at + 1 == buckets_.size() ? 0 : at + 1; }
  [[nodiscard]] bool has_room_for(std::size_t count) const { return 5 * count <= 4 * buckets_.size(); }

  /// The bucket that matches, or the vacant one where it would be.
  template <class Matches>
  [[nodiscard]] std::size_t search(std::uint64_t hash, const Matches& matches) const {
    const std::uint32_t tag = tag_of(hash);
    for (std::size_t at = home(tag);; at = after(at)) {
      const Bucket bucket = buckets_[at];
      if (bucket.position == vacant || (bucket.tag == tag && matches(bucket.position))) return at;
    }
  }

  void put(Bucket bucket);

  std::vector<Bucket> buckets_;
  std::size_t size_ = 0;
};

}  // namespace sched
