// The loop's jobs, found by name or by due time.
#pragma once

#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "loop/entry.hpp"

namespace sched::runtime {

/// References to entries stay valid until they are erased.
class JobTable {
 public:
  [[nodiscard]] Entry& operator[](Slot slot) { return entries_[static_cast<std::size_t>(slot)]; }
  [[nodiscard]] const Entry& operator[](Slot slot) const { return entries_[static_cast<std::size_t>(slot)]; }
  /// Slots run from 0 to here; some may be vacant.
  [[nodiscard]] std::uint32_t extent() const { return static_cast<std::uint32_t>(entries_.size()); }

  void reserve(std::size_t jobs);
  [[nodiscard]] std::optional<Slot> find(std::string_view name) const;
  /// The job of that name, or a vacant entry that now has the name.
  [[nodiscard]] Slot find_or_add(const std::string& name);
  void erase(Slot slot);

  /// The one way to change an entry's `next_due`. A paused job has one but is not woken for it.
  void set_due(Slot slot, Instant due);
  /// The job that is due first; among equals, the first in the table.
  [[nodiscard]] std::optional<Slot> earliest();
  /// How many jobs have a next due time.
  [[nodiscard]] std::size_t live() const { return live_; }

 private:
  /// The tag is a little of the name's hash, so that a search seldom has to fetch another job's entry.
  struct Bucket {
    static constexpr unsigned tag_bits = 6;
    std::uint32_t slot : 32 - tag_bits = 0;
    std::uint32_t tag : tag_bits = 0;  ///< 0 if the bucket is free.
  };
  /// Where a name is, or would go.
  struct Place {
    std::size_t bucket;
    std::uint32_t tag;
  };

  struct Due {
    Instant at;
    Slot slot;
    auto operator<=>(const Due&) const = default;
  };

  [[nodiscard]] Place place_of(std::string_view name) const;
  void put(Bucket bucket);
  [[nodiscard]] bool outdated(const Due& due) const;

  std::deque<Entry> entries_;
  std::vector<Slot> vacant_;
  std::vector<Bucket> buckets_ = std::vector<Bucket>(16);  ///< Open addressing, at most half full.
  std::vector<Due> heap_;                                  ///< Outdated items are dropped when they surface.
  std::size_t live_ = 0;
};

}  // namespace sched::runtime
