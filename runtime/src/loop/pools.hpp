// The places of pools that this scheduler's runs hold, and the runs that wait for one.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "loop/workspace.hpp"
#include "sched/runtime/places.hpp"

namespace sched::runtime {

class Pools {
 public:
  /// Whom to tell of a grant.
  struct Grantee {
    Slot slot{};
    std::optional<Ticket> retry;  ///< For a run that has begun, and gave its places back while it rested.
  };

  explicit Pools(Workspace& space) : space_(space) {}

  /// Joins the line for the job's pools.
  [[nodiscard]] PlaceId ask(Grantee grantee, Instant due, std::vector<std::uint32_t> backfill_limits = {});
  [[nodiscard]] bool holds(PlaceId id) const { return id != PlaceId{} && places_.at(id).held; }
  /// Gives the places back, or leaves the line, and clears `id`.
  void release(PlaceId& id);

  /// The gate for the first run in a job's queue: false, until it has its places. They are given out once all that is
  /// due has asked, unless `at_once` is set and nothing else waits.
  [[nodiscard]] bool pass(Slot slot, Instant due, bool at_once);
  /// The places of that run, as it is claimed.
  [[nodiscard]] PlaceId take(Slot slot);
  /// Whether that run is in line.
  [[nodiscard]] bool waits(Slot slot) const;
  /// Gives up what was asked for a run that no longer waits, or cannot use its places.
  void review(Slot slot);
  void review_all();
  /// After a load: those in line ask for the pools that their jobs have now.
  void follow_plan();

  /// Acts on what has changed. A shared store is asked, and its answer goes to `answered`.
  [[nodiscard]] std::vector<Grantee> give_out();
  /// With nothing if the answer is from an earlier lease.
  [[nodiscard]] std::vector<Grantee> answered(const Allotment& allotment);
  /// Another node may have freed a place.
  void ask_again() { changed_ = changed_ || !lines_.empty(); }
  [[nodiscard]] bool asking() const { return asking_; }
  [[nodiscard]] bool changed() const { return changed_ && !asking_; }

  [[nodiscard]] PlaceDemand demand(bool with_names) const;

 private:
  struct Place {
    Grantee grantee;
    PlaceRequest request;
    bool held = false;
    bool behind_backfill = false;
  };
  /// The requests for the same pools, by due time. Backfills have lines of their own.
  using Line = std::set<std::pair<Instant, PlaceId>>;

  void join_line(Place& place);
  void leave_line(const Place& place);
  void count(const Place& place, bool joins);
  [[nodiscard]] std::size_t most_next(const PlaceRequest& request) const;

  Workspace& space_;
  std::unordered_map<PlaceId, Place> places_;
  std::unordered_map<Slot, PlaceId> fronts_;
  std::map<std::string, Line> lines_;
  NameMap<PoolLoad> loads_;
  std::uint64_t last_id_ = 0;
  bool changed_ = false;
  /// A demand is with the store. The next must count what that one is granted, so it waits for the answer.
  bool asking_ = false;
  bool answer_outdated_ = false;  ///< Some of that demand's requests are for other pools by now.
};

}  // namespace sched::runtime
