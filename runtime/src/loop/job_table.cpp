#include "loop/job_table.hpp"

#include <algorithm>
#include <functional>

namespace sched::runtime {
namespace {

/// Past this, the outdated items are swept out of the heap.
std::size_t longest_heap(std::size_t jobs) { return (2 * jobs) + 64; }

}  // namespace

void JobTable::reserve(std::size_t jobs) {
  by_name_.reserve(jobs);
  // What is not yet written takes no memory, and moving the heap would hold up a tick.
  heap_.reserve(longest_heap(jobs) + 1);
}

std::optional<Slot> JobTable::find(std::string_view name) const {
  const auto found =
      by_name_.find(hash_name(name), [&](std::uint32_t index) { return same_name(entries_[index].name, name); });
  return found ? std::optional{Slot{*found}} : std::nullopt;
}

Slot JobTable::find_or_add(std::string_view name) {
  const Slot fresh = vacant_.empty() ? Slot{extent()} : vacant_.back();
  const Slot slot{by_name_.find_or_add(hash_name(name), static_cast<std::size_t>(fresh),
                                       [&](std::uint32_t index) { return same_name(entries_[index].name, name); })};
  if (slot != fresh) return slot;
  if (vacant_.empty()) {
    entries_.emplace_back();
  } else {
    vacant_.pop_back();
  }
  (*this)[slot].name = SmallText{name};
  return slot;
}

void JobTable::erase(Slot slot) {
  set_due(slot, never);
  by_name_.erase(hash_name((*this)[slot].name), static_cast<std::uint32_t>(slot));
  (*this)[slot] = Entry{};
  set_row(slot, {});
  vacant_.push_back(slot);
}

JobId JobTable::row(Slot slot) const {
  const auto index = static_cast<std::size_t>(slot);
  return index < rows_.size() ? rows_[index] : JobId{};
}

void JobTable::set_row(Slot slot, JobId row) {
  const auto index = static_cast<std::size_t>(slot);
  if (index >= rows_.size() && row == JobId{}) return;
  if (index >= rows_.size()) rows_.resize(index + 1);
  rows_[index] = row;
}

bool JobTable::outdated(Due due) const {
  const Entry& entry = (*this)[due.slot];
  return entry.next_due.time_since_epoch().count() != due.at || entry.paused;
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
  if (heap_.size() > longest_heap(entries_.size())) {
    std::erase_if(heap_, [this](Due item) { return outdated(item); });
    std::ranges::sort(heap_);  // Sorted is a heap too.
    heap_.erase(std::unique(heap_.begin(), heap_.end()), heap_.end());
  }
  heap_.push_back({due.time_since_epoch().count(), slot});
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
