#include "loop/job_table.hpp"

#include <algorithm>
#include <bit>

namespace sched::runtime {

std::size_t JobTable::bucket_of(std::string_view name) const {
  const std::size_t mask = buckets_.size() - 1;
  std::size_t bucket = hash_name(name) & mask;
  while (buckets_[bucket] != no_slot && !same_name((*this)[buckets_[bucket]].name, name)) bucket = (bucket + 1) & mask;
  return bucket;
}

void JobTable::reserve(std::size_t jobs) {
  if (2 * jobs <= buckets_.size()) return;
  heap_.reserve(jobs);
  for (const Slot slot : std::exchange(buckets_, std::vector<Slot>(std::bit_ceil(2 * jobs), no_slot))) {
    if (slot != no_slot) buckets_[bucket_of((*this)[slot].name)] = slot;
  }
}

std::optional<Slot> JobTable::find(std::string_view name) const {
  const Slot slot = buckets_[bucket_of(name)];
  return slot == no_slot ? std::nullopt : std::optional{slot};
}

Slot JobTable::find_or_add(const std::string& name) {
  reserve(entries_.size() - vacant_.size() + 1);
  Slot& slot = buckets_[bucket_of(name)];
  if (slot != no_slot) return slot;
  if (vacant_.empty()) {
    slot = Slot{extent()};
    entries_.emplace_back();
  } else {
    slot = vacant_.back();
    vacant_.pop_back();
  }
  (*this)[slot].name = name;
  return slot;
}

void JobTable::erase(Slot slot) {
  set_due(slot, never);
  const std::size_t mask = buckets_.size() - 1;
  std::size_t bucket = bucket_of((*this)[slot].name);
  buckets_[bucket] = no_slot;
  // The rest of the cluster may have been placed past the bucket that is now free.
  for (bucket = (bucket + 1) & mask; buckets_[bucket] != no_slot; bucket = (bucket + 1) & mask) {
    const Slot displaced = std::exchange(buckets_[bucket], no_slot);
    buckets_[bucket_of((*this)[displaced].name)] = displaced;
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
