// Works through the jobs' backfills, oldest first. Their runs pass a job's queue by, and take only places to spare.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "loop/active_runs.hpp"

namespace sched::runtime {

class Backfills {
 public:
  Backfills(Workspace& space, Pools& pools, ActiveRuns& runs, Gate& gate)
      : space_(space), pools_(pools), runs_(runs), gate_(gate) {}

  /// Gives an owned job the backfill, less the occurrences that it is about to run anyway. Nothing if another has some.
  [[nodiscard]] std::optional<Backfill> begin(Slot slot, Backfill backfill);
  /// Stops the job's backfills and their runs: those that `origin` began, or all. Returns them.
  std::vector<Backfill> stop(Slot slot, std::string_view origin = {});

  /// Counts the runs that have ended.
  void take_ends();
  /// Starts and claims what the job's backfills have next, as far as there is room.
  void advance(Slot slot);
  /// The same for those that had no room under --max-running.
  void fill_places();
  void advance_all();
  /// Looks again at the other nodes' jobs that a backfill is not to leave behind.
  void poll();
  void looked_up(const std::vector<LookupResult>& results);

 private:
  struct Item {
    Occurrence occurrence;
    std::optional<GateTicket> asked;
    std::optional<Passage> passage;
  };

  /// What is not stored of a job's backfills.
  struct Lane {
    // The next occurrences of one owed span, under one binding.
    std::deque<Item> items;
    BindingPtr binding;
    std::size_t asked = 0;  ///< So many of the first items have been put to the gate.
    PlaceId place{};        ///< For the first of them.

    std::deque<Ticket> claimed;  ///< Not yet started.
    std::size_t started = 0;
    std::size_t open = 0;  ///< Claims that have not ended.
    std::size_t parallel = 1;
    std::deque<Instant> recent;     ///< The latest due times that it has claimed.
    std::vector<BackfillEnd> ends;  ///< To be counted, once the job's row can be written.

    std::optional<Timestamp::duration> longest;
    Timestamp::duration usual{};
    std::size_t ahead = 0;  ///< How many to claim beyond those that can start.
    std::vector<std::uint32_t> pool_limits;
    Instant pool_limits_until;
  };

  void count_ends(Slot slot, Lane& lane);
  void start_claimed(Slot slot, Lane& lane);
  [[nodiscard]] bool claim_next(Slot slot, Lane& lane);
  [[nodiscard]] Backfill* look_ahead(Slot slot, Lane& lane);
  void ask_gate(Slot slot, Lane& lane);
  [[nodiscard]] bool is_too_far_ahead(Slot slot, const Lane& lane, const Backfill& backfill);
  void wake_upstreams(std::string_view job);
  void wait_for_room(Slot slot, Lane& lane);
  [[nodiscard]] bool has_places(Slot slot, Lane& lane);
  [[nodiscard]] const std::vector<std::uint32_t>& pool_limits(Slot slot, Lane& lane);
  void forget_items(Lane& lane);
  [[nodiscard]] std::size_t room() const;

  Workspace& space_;
  Pools& pools_;
  ActiveRuns& runs_;
  Gate& gate_;
  std::unordered_map<Slot, Lane> lanes_;
  std::set<Slot> without_room_;
  NameMap<std::set<Slot>> ahead_of_;          ///< The jobs whose backfills wait for each job to come closer.
  NameMap<std::vector<Backfill>> elsewhere_;  ///< Those of other nodes' jobs, as they were last looked up.
};

}  // namespace sched::runtime
