#include "loop/job_table.hpp"

#include <algorithm>
#include <bit>

namespace sched::runtime {

JobTable::Place JobTable::place_of(std::string_view name) const {
  const std::uint64_t hash = hash_name(name);
  const std::size_t mask = buckets_.size() - 1;
  Place place{hash & mask, std::max(1U, static_cast<std::uint32_t>(hash >> (64 - Bucket::tag_bits)))};
  for (;; place.bucket = (place.bucket + 1) & mask) {
    const Bucket bucket = buckets_[place.bucket];
    if (bucket.tag == 0 || (bucket.tag == place.tag && same_name(entries_[bucket.slot].name, name))) return place;
  }
}

void JobTable::put(Bucket bucket) { buckets_[place_of(entries_[bucket.slot].name).bucket] = bucket; }

void JobTable::reserve(std::size_t jobs) {
  if (2 * jobs <= buckets_.size()) return;
  heap_.reserve(jobs);
  for (const Bucket bucket : std::exchange(buckets_, std::vector<Bucket>(std::bit_ceil(2 * jobs)))) {
    if (bucket.tag != 0) put(bucket);
  }
}

std::optional<Slot> JobTable::find(std::string_view name) const {
  const Bucket bucket = buckets_[place_of(name).bucket];
  return bucket.tag == 0 ? std::nullopt : std::optional{static_cast<Slot>(bucket.slot)};
}

Slot JobTable::find_or_add(const std::string& name) {
  reserve(entries_.size() - vacant_.size() + 1);
  const Place place = place_of(name);
  Bucket& bucket = buckets_[place.bucket];
  if (bucket.tag != 0) return static_cast<Slot>(bucket.slot);
  if (vacant_.empty()) {
    vacant_.push_back(Slot{extent()});
    entries_.emplace_back();
  }
  const Slot slot = vacant_.back();
  vacant_.pop_back();
  bucket = {static_cast<std::uint32_t>(slot), place.tag};
  (*this)[slot].name = name;
  return slot;
}

void JobTable::erase(Slot slot) {
  set_due(slot, never);
  const std::size_t mask = buckets_.size() - 1;
  std::size_t bucket = place_of((*this)[slot].name).bucket;
  buckets_[bucket] = {};
  // The rest of the cluster may have been placed past the bucket that is now free.
  for (bucket = (bucket + 1) & mask; buckets_[bucket].tag != 0; bucket = (bucket + 1) & mask) {
    put(std::exchange(buckets_[bucket], {}));
  }
  (*this)[slot] = {};
  vacant_.push_back(slot);
}

bool JobTable::outdated(const Due& due) const {
  const Entry& entry = (*this)[due.slot];
  return entry.next_due != due.at || entry.paused;
}

void JobTable::set_due(Slot slot, Instant due) {
  Entry& entry = (*this)[slot];
  if (entry.next_due == due) return;
  if (entry.next_due == never) ++live_;
  entry.next_due = due;
  if (due == never) {
    --live_;
    return;
  }
  if (heap_.size() > 2 * entries_.size() + 64) {
    std::erase_if(heap_, [this](const Due& item) { return outdated(item); });
    std::ranges::sort(heap_);  // Sorted is a heap too.
    heap_.erase(std::unique(heap_.begin(), heap_.end()), heap_.end());
  }
  heap_.push_back({due, slot});
  std::ranges::push_heap(heap_, std::greater{});
}

std::optional<Slot> JobTable::earliest() {
  while (!heap_.empty() && outdated(heap_.front())) {
    std::ranges::pop_heap(heap_, std::greater{});
    heap_.pop_back();
  }
  return heap_.empty() ? std::nullopt : std::optional{heap_.front().slot};
}

}  // namespace sched::runtime
