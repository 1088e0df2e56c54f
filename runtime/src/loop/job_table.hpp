// The loop's jobs, found by name or by due time.
#pragma once

#include <boost/container/deque.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "loop/entry.hpp"
#include "sched/text/names.hpp"

namespace sched::runtime {

/// References to entries stay valid until they are erased.
class JobTable {
 public:
  /// What ties a job to the store. Apart from the entries, since with state in memory few jobs have any.
  struct Link {
    JobId row{};
    PackedJob added;                 ///< None for a job of the plan.
    std::uint32_t awaited_load = 0;  ///< Rows that come before the answer to this load are out of date.
    bool one_off = false;            ///< As in `added`.
  };
  struct Due {
    Instant at;
    Slot slot;
    auto operator<=>(const Due&) const = default;
  };

  JobTable() = default;
  JobTable(const JobTable&) = delete;

  [[nodiscard]] Entry& operator[](Slot slot) { return entries_[static_cast<std::size_t>(slot)]; }
  [[nodiscard]] const Entry& operator[](Slot slot) const { return entries_[static_cast<std::size_t>(slot)]; }
  /// Slots run from 0 to here; some may be vacant.
  [[nodiscard]] std::uint32_t extent() const { return static_cast<std::uint32_t>(entries_.size()); }
  template <class Visit>
  void each(const Visit& visit) {
    for (std::uint32_t index = 0; index < extent(); ++index) {
      if (entries_[index].binding) visit(Slot{index}, entries_[index]);
    }
  }

  void reserve(std::size_t jobs);
  [[nodiscard]] std::optional<Slot> find(std::string_view name) const;
  [[nodiscard]] std::optional<Slot> find_current(std::string_view name) const;
  [[nodiscard]] std::optional<Slot> find_owned(std::string_view name) const;
  /// The job of that name, or a vacant entry that now has the name.
  [[nodiscard]] Slot find_or_add(std::string_view name);
  void erase(Slot slot);

  [[nodiscard]] const Link& link(Slot slot) const;
  [[nodiscard]] Link& edit_link(Slot slot);
  /// Makes the job of that name, or a new one, an added job.
  Slot set_added(std::string_view name, BindingPtr binding, PackedJob text, bool one_off);

  /// A job that is not owned has no due time.
  void set_ownership(Slot slot, Ownership ownership);
  [[nodiscard]] std::size_t owned() const { return owned_; }

  /// The one way to change an entry's `next_due`. A paused job has one but is not woken for it.
  void set_due(Slot slot, Instant due);
  /// Gives an owned job the due time that follows all that it has reached.
  void plan_next(Slot slot);
  /// The job that is due first; among equals, the first in the table. With none, the time is `never`.
  [[nodiscard]] Due earliest();
  /// How many jobs have a next due time.
  [[nodiscard]] std::size_t live() const { return live_; }

 private:
  struct NameAt {
    const JobTable* table;
    std::string_view operator()(Slot slot) const { return (*table)[slot].name(); }
  };
  using BySlotName = ByName<NameAt>;

  [[nodiscard]] bool outdated(Due due) const;

  /// In blocks that fit the room which a plan's Jobs leave as they are taken: std::deque's are a little too large.
  boost::container::deque<Entry, void, boost::container::deque_options_t<boost::container::block_size<7>>> entries_;
  std::deque<Link> links_;
  std::vector<Slot> vacant_;
  boost::unordered_flat_set<Slot, BySlotName, BySlotName> by_name_{0, BySlotName{{this}}, BySlotName{{this}}};
  std::vector<Due> heap_;  ///< Outdated items are dropped when they surface.
  std::size_t owned_ = 0;
  std::size_t live_ = 0;
};

}  // namespace sched::runtime
