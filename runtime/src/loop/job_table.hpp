// The loop's jobs, found by name or by due time.
#pragma once

#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "loop/entry.hpp"
#include "sched/compact/flat_index.hpp"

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
  [[nodiscard]] Slot find_or_add(std::string_view name);
  /// Makes a search for `name` quicker if it comes FlatIndex::lookahead searches later.
  void expect(std::string_view name) const { by_name_.expect(hash_name(name)); }
  void erase(Slot slot);

  /// The row that holds a job's progress; 0 if none does.
  [[nodiscard]] JobId row(Slot slot) const;
  void set_row(Slot slot, JobId row);

  /// The one way to change an entry's `next_due`. A paused job has one but is not woken for it.
  void set_due(Slot slot, Instant due);
  /// The job that is due first; among equals, the first in the table.
  [[nodiscard]] std::optional<Slot> earliest();
  /// How many jobs have a next due time.
  [[nodiscard]] std::size_t live() const { return live_; }

 private:
#pragma pack(push, 4)  // Twelve bytes, not sixteen.
  struct Due {
    Duration::rep at;
    Slot slot;
    auto operator<=>(const Due&) const = default;
  };
#pragma pack(pop)

  [[nodiscard]] bool outdated(Due due) const;

  std::deque<Entry> entries_;
  std::deque<JobId> rows_;  ///< Apart from the entries, since with state in memory few jobs have one.
  std::vector<Slot> vacant_;
  FlatIndex by_name_;
  std::vector<Due> heap_;  ///< Outdated items are dropped when they surface.
  std::size_t live_ = 0;
};

}  // namespace sched::runtime
