// Who gets the places of pools. One scheduler decides alone; the nodes of a cluster take turns, in their store.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sched/ast/time.hpp"
#include "sched/job/links.hpp"

namespace sched::runtime {

/// Names one run's places, from its request until it gives them back. 0 for none.
enum class PlaceId : std::uint64_t {};

/// For a place in each of its pools: it gets all or none, so that no two runs can wait for each other.
struct PlaceRequest {
  PlaceId id{};
  Instant due;
  std::vector<Pool> pools;
  /// Empty unless the run is a backfill's. Then for each pool, how many of its places backfills may hold.
  std::vector<std::uint32_t> backfill_limits;

  [[nodiscard]] bool is_backfill() const { return !backfill_limits.empty(); }
  bool operator==(const PlaceRequest&) const = default;
};

struct PoolLoad {
  Pool pool;
  std::uint32_t taken = 0;
  std::uint32_t taken_by_backfills = 0;
  std::uint32_t waiting = 0;
  std::vector<std::string> waiting_jobs;  ///< The first of them, to show.
  bool operator==(const PoolLoad&) const = default;
};

/// All that one scheduler has and wants.
struct PlaceDemand {
  std::vector<PoolLoad> loads;         ///< Of each pool in which it holds or wants a place.
  std::vector<PlaceRequest> requests;  ///< Those that could be next.
  bool operator==(const PlaceDemand&) const = default;
};

struct Allotment {
  std::vector<PlaceId> granted;
  std::vector<PlaceId> behind_backfill;  ///< Regular runs that lack a place which a backfill holds.
  bool others_can_go = false;
  bool postponed = false;  ///< Another node was taking its turn: ask again.
};

/// Grants what it can of `own`, and counts that as taken there. Regular runs come before backfills, and then the first
/// due is first: one that has to wait keeps later ones from the places that it needs.
[[nodiscard]] Allotment allot(PlaceDemand& own, std::span<const PlaceDemand> others = {});

/// One load for each pool, by name.
[[nodiscard]] std::vector<PoolLoad> total_loads(std::span<const PlaceDemand> demands);

}  // namespace sched::runtime
