// Which jobs exist: loads, edits, added jobs, retirements and new zone files.
#pragma once

#include <deque>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "loop/node_share.hpp"
#include "loop/pause_heirs.hpp"

namespace sched::runtime {

/// One load, taken in slices.
struct Loading {
  Loop::Load how = Loop::Load::add;
  std::uint32_t number = 0;
  Instant now;
  bool whole = false;  ///< The store is told the whole plan, not what changed.
  Binder binder;
  std::vector<bool> named;  ///< For each slot that it replaces: whether it has taken that job.
  std::vector<Offer> offers;
  NameMap<InheritedPause> pause_heirs;
  std::function<void(Batch&)> preparation;  ///< If it is set, for the batch that has the offers.
  /// Freed with it, outside the lock: now and then the allocator takes milliseconds over one.
  std::deque<BindingPtr> outgoing;
};

/// One move to newer zone files, taken in slices.
struct Rezoning {
  std::shared_ptr<const ZoneDatabase> zones;
  /// Each old schedule, kept so that its address stays its own, with the new one.
  std::unordered_map<std::shared_ptr<const Schedule>, std::shared_ptr<const Schedule>> schedules;
  Binder binder;
};

class Roster {
 public:
  Roster(Workspace& space, Dispatcher& dispatcher, NodeShare& share)
      : space_(space), dispatcher_(dispatcher), share_(share) {}

  [[nodiscard]] Loading begin_load(Loop::Load how, std::size_t jobs);
  /// Takes a job of the plan. An unnamed one may get another name.
  void take(Loading& loading, Job& job);
  /// After the last `take`, for each slot of `named`: retires a job of the plan that the load left out.
  void review(Loading& loading, Slot slot);
  void end_load(Loading& loading);
  [[nodiscard]] bool loading() const { return loading_; }
  /// The pause that the job inherits, unless that is over by `now`. The log hears of it.
  [[nodiscard]] std::optional<InheritedPause> inherit_pause(const NameMap<InheritedPause>& heirs, std::string_view job,
                                                            Instant now) const;

  /// Gives an added job what its text compiles to under the plan's new sets and functions.
  void recompiled(std::string_view name, const PackedJob& text, BindingPtr binding);
  /// Offers added jobs to the store in one transaction, each in place of any job of its name.
  void add(std::span<Addition* const> additions, bool replace);
  /// Runs that are going are left alone.
  void retire(Slot slot, Instant at);
  bool unload(const std::string& name);
  void rezone(Rezoning& rezoning, Slot slot);

  /// Jobs that come at run time have no end in number, so only the latest to finish are kept.
  void note_finished(Slot slot);
  void forget_finished();
  void say_displaced(std::string_view name) const;

 private:
  /// A job that has no run left. If it has more records by now, it has been started over since.
  struct Finished {
    std::string name;
    std::uint64_t records = 0;
  };

  void tell_apart(Job& job) const;
  bool displace_added(Slot slot, Instant at);
  void begin(Loading& loading, Slot slot, const Job& job, bool restart);
  void redefine(Slot slot, BindingPtr binding, Binder& binder);
  [[nodiscard]] std::optional<Slot> pop_finished(std::deque<Finished>& finished);

  Workspace& space_;
  Dispatcher& dispatcher_;
  NodeShare& share_;
  std::deque<Finished> finished_added_;
  std::deque<Finished> finished_piecemeal_;
  std::set<std::string, NameOrder> unloaded_;  ///< Loaded again, these start over.
  bool loading_ = false;
};

}  // namespace sched::runtime
