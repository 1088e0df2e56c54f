#include "loop/job_table.hpp"

#include <algorithm>
#include <functional>

namespace sched::runtime {
namespace {

/// Past this, the outdated items are swept out of the heap.
std::size_t longest_heap(std::size_t jobs) { return (2 * jobs) + 64; }

}  // namespace

void JobTable::reserve(std::size_t jobs) {
  if (jobs > by_name_.size()) by_name_.reserve(jobs);
  // What is not yet written takes no memory, and moving the heap would hold up a tick.
  heap_.reserve(longest_heap(jobs) + 1);
}

std::optional<Slot> JobTable::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional{*found};
}

std::optional<Slot> JobTable::find_current(std::string_view name) const {
  const auto slot = find(name);
  return slot && (*this)[*slot].current() ? slot : std::nullopt;
}

std::optional<Slot> JobTable::find_owned(std::string_view name) const {
  const auto slot = find(name);
  return slot && (*this)[*slot].owned() ? slot : std::nullopt;
}

Slot JobTable::find_or_add(std::string_view name) {
  if (vacant_.empty()) {
    vacant_.push_back(Slot{extent()});
    entries_.emplace_back();
  }
  const Slot slot = vacant_.back();
  (*this)[slot].rename(name);
  if (const auto [known, is_new] = by_name_.insert(slot); !is_new) return *known;
  vacant_.pop_back();
  return slot;
}

void JobTable::erase(Slot slot) {
  set_ownership(slot, Ownership::none);
  by_name_.erase(slot);
  (*this)[slot] = Entry{};
  if (static_cast<std::size_t>(slot) < links_.size()) edit_link(slot) = {};
  vacant_.push_back(slot);
}

const JobTable::Link& JobTable::link(Slot slot) const {
  static const Link none;
  const auto index = static_cast<std::size_t>(slot);
  return index < links_.size() ? links_[index] : none;
}

JobTable::Link& JobTable::edit_link(Slot slot) {
  const auto index = static_cast<std::size_t>(slot);
  if (index >= links_.size()) links_.resize(index + 1);
  return links_[index];
}

Slot JobTable::set_added(std::string_view name, BindingPtr binding, PackedJob text, bool one_off) {
  const Slot slot = find_or_add(name);
  Entry& entry = (*this)[slot];
  entry.rename(name);
  entry.rebind(std::move(binding));
  entry.retired = false;
  Link& link = edit_link(slot);
  link.added = std::move(text);
  link.one_off = one_off;
  return slot;
}

void JobTable::set_ownership(Slot slot, Ownership ownership) {
  Entry& entry = (*this)[slot];
  if (entry.owned()) --owned_;
  entry.ownership = ownership;
  if (entry.owned()) ++owned_;
  set_due(slot, never);
}

bool JobTable::outdated(Due due) const {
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
  if (due == undecided) return;
  if (heap_.size() > longest_heap(entries_.size())) {
    std::erase_if(heap_, [this](Due item) { return outdated(item); });
    std::ranges::sort(heap_);  // Sorted is a heap too.
    heap_.erase(std::unique(heap_.begin(), heap_.end()), heap_.end());
  }
  heap_.push_back({due, slot});
  std::ranges::push_heap(heap_, std::greater{});
}

void JobTable::plan_next(Slot slot) {
  const Entry& entry = (*this)[slot];
  if (!entry.owned()) return;
  if (entry.is_pushed()) return set_due(slot, never);
  set_due(slot, next_due_of(entry.timeline(), entry.anchors(), entry.horizon(), entry.used()));
}

JobTable::Due JobTable::earliest() {
  while (!heap_.empty() && outdated(heap_.front())) {
    std::ranges::pop_heap(heap_, std::greater{});
    heap_.pop_back();
  }
  return heap_.empty() ? Due{never} : heap_.front();
}

}  // namespace sched::runtime
