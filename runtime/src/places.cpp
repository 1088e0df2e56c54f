#include "sched/runtime/places.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "sched/text/names.hpp"

namespace sched::runtime {
namespace {

struct PoolCount {
  std::uint32_t spoken_for = 0;  ///< Taken, or kept for a run that is ahead in line.
  std::uint32_t by_backfills = 0;
  PoolLoad* own = nullptr;
};

struct Contender {
  const PlaceRequest* request;
  bool own;
};

}  // namespace

Allotment allot(PlaceDemand& own, std::span<const PlaceDemand> others) {
  NameMap<PoolCount> counts;
  std::vector<Contender> line;
  const auto take_in = [&](const PlaceDemand& demand) {
    for (const PoolLoad& load : demand.loads) {
      PoolCount& count = counts[load.pool.name];
      count.spoken_for += load.taken;
      count.by_backfills += load.taken_by_backfills;
    }
    for (const PlaceRequest& request : demand.requests) line.push_back({&request, &demand == &own});
  };
  take_in(own);
  for (const PlaceDemand& other : others) take_in(other);
  for (PoolLoad& load : own.loads) counts[load.pool.name].own = &load;
  // Among equals its own come first, so that no two nodes leave a place to each other.
  std::ranges::sort(line, {}, [](const Contender& each) {
    return std::tuple{each.request->is_backfill(), each.request->due, !each.own, each.request->id};
  });

  Allotment allotment;
  for (const auto& [request, is_own] : line) {
    const bool backfill = request->is_backfill();
    bool fits = true;
    bool behind_backfill = false;
    for (std::size_t index = 0; const Pool& pool : request->pools) {
      PoolCount& count = counts[pool.name];
      const bool full = count.spoken_for++ >= pool.size;
      const bool over_limit = backfill && count.by_backfills++ >= request->backfill_limits.at(index++);
      fits = fits && !full && !over_limit;
      behind_backfill = behind_backfill || (full && !backfill && count.by_backfills > 0);
    }
    if (!is_own) {
      allotment.others_can_go = allotment.others_can_go || fits;
    } else if (behind_backfill) {
      allotment.behind_backfill.push_back(request->id);
    } else if (fits) {
      allotment.granted.push_back(request->id);
      for (const Pool& pool : request->pools) {
        PoolLoad& load = *counts[pool.name].own;
        ++load.taken;
        load.taken_by_backfills += backfill ? 1 : 0;
        --load.waiting;
      }
    }
  }
  std::vector<PlaceId> granted = allotment.granted;
  std::ranges::sort(granted);
  std::erase_if(own.requests, [&](const PlaceRequest& each) { return std::ranges::binary_search(granted, each.id); });
  return allotment;
}

std::vector<PoolLoad> total_loads(std::span<const PlaceDemand> demands) {
  NameMap<PoolLoad> totals;
  for (const PlaceDemand& demand : demands) {
    for (const PoolLoad& load : demand.loads) {
      PoolLoad& total = totals[load.pool.name];
      total.pool = load.pool;
      total.taken += load.taken;
      total.taken_by_backfills += load.taken_by_backfills;
      total.waiting += load.waiting;
      total.waiting_jobs.insert(total.waiting_jobs.end(), load.waiting_jobs.begin(), load.waiting_jobs.end());
    }
  }
  std::vector<PoolLoad> loads;
  loads.reserve(totals.size());
  for (auto& [name, total] : totals) loads.push_back(std::move(total));
  return loads;
}

}  // namespace sched::runtime
