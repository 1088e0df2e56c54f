#include "sched/compact/flat_index.hpp"

#include <algorithm>
#include <utility>

namespace sched {

void FlatIndex::put(Bucket bucket) {
  buckets_[search(bucket.tag, [](std::uint32_t) { return false; })] = bucket;
}

void FlatIndex::reserve(std::size_t count) {
  if (has_room_for(count)) return;
  // Never by a little, or many small requests would each move every entry.
  const std::size_t buckets = std::max(count + (count / 4) + 8, buckets_.size() + (buckets_.size() / 2));
  for (const Bucket bucket : std::exchange(buckets_, std::vector<Bucket>(buckets))) {
    if (bucket.position != vacant) put(bucket);
  }
}

void FlatIndex::erase(std::uint64_t hash, std::uint32_t position) {
  std::size_t at = search(hash, [position](std::uint32_t other) { return other == position; });
  buckets_[at] = {};
  --size_;
  // The rest of the cluster may have been placed past the bucket that is now free.
  for (at = after(at); buckets_[at].position != vacant; at = after(at)) put(std::exchange(buckets_[at], {}));
}

}  // namespace sched
