#include "loop/pools.hpp"

#include <algorithm>
#include <limits>

namespace sched::runtime {
namespace {

/// For each line, so many of its jobs are named to the other nodes.
constexpr std::size_t most_named = 200;

std::string line_key(const PlaceRequest& request) {
  std::string key = request.is_backfill() ? "+" : "";
  for (const Pool& pool : request.pools) key += ' ' + pool.name;
  return key;
}

}  // namespace

PlaceId Pools::ask(Grantee grantee, Instant due, std::vector<std::uint32_t> backfill_limits) {
  const PlaceId id{++last_id_};
  const std::vector<Pool>& pools = space_.jobs[grantee.slot].links().pools;
  join_line(places_[id] = {grantee, {id, due, pools, std::move(backfill_limits)}});
  return id;
}

void Pools::release(PlaceId& id) {
  if (id == PlaceId{}) return;
  const auto node = places_.extract(std::exchange(id, {}));
  const Place& place = node.mapped();
  place.held ? count(place, false) : leave_line(place);
  changed_ = true;
}

void Pools::join_line(Place& place) {
  lines_[line_key(place.request)].emplace(place.request.due, place.request.id);
  count(place, true);
  for (const Pool& pool : place.request.pools) loads_.at(pool.name).pool = pool;
  changed_ = true;
}

void Pools::leave_line(const Place& place) {
  const auto line = lines_.find(line_key(place.request));
  line->second.erase({place.request.due, place.request.id});
  if (line->second.empty()) lines_.erase(line);
  count(place, false);
}

void Pools::count(const Place& place, bool joins) {
  const auto step = [joins](std::uint32_t& number) { joins ? ++number : --number; };
  for (const Pool& pool : place.request.pools) {
    PoolLoad& load = loads_.try_emplace(pool.name, PoolLoad{pool}).first->second;
    step(place.held ? load.taken : load.waiting);
    if (place.held && place.request.is_backfill()) step(load.taken_by_backfills);
    if (load.taken == 0 && load.waiting == 0) loads_.erase(pool.name);
  }
  ++space_.health.revision;
}

bool Pools::pass(Slot slot, Instant due, bool at_once) {
  if (space_.jobs[slot].links().pools.empty()) return true;
  PlaceId& id = fronts_[slot];
  if (id != PlaceId{} && places_.at(id).request.due != due) release(id);
  if (id == PlaceId{}) id = ask({slot}, due);
  const bool only_waiter = !holds(id) && lines_.size() == 1 && lines_.begin()->second.size() == 1;
  if (at_once && only_waiter && !space_.shared) static_cast<void>(give_out());
  return holds(id);
}

PlaceId Pools::take(Slot slot) {
  const auto node = fronts_.extract(slot);
  return node ? node.mapped() : PlaceId{};
}

bool Pools::waits(Slot slot) const {
  const auto front = fronts_.find(slot);
  return front != fronts_.end() && !holds(front->second);
}

void Pools::review(Slot slot) {
  const auto front = fronts_.find(slot);
  if (front == fronts_.end()) return;
  const Entry& entry = space_.jobs[slot];
  const Place& place = places_.at(front->second);
  if (const Activity& activity = entry.peek(); entry.owned() && !activity.pending.empty() && !space_.stopping) {
    // It keeps its places while it waits under --max-running: the runs that are ahead of it there need none.
    if (activity.pending.front().stretch.first == place.request.due && (!place.held || activity.in_line)) return;
  }
  release(front->second);
  fronts_.erase(front);
}

void Pools::review_all() {
  for (const auto& [slot, id] : std::map<Slot, PlaceId>(fronts_.begin(), fronts_.end())) review(slot);
  // A new lease begins with no places.
  changed_ = changed_ || !places_.empty();
}

void Pools::follow_plan() {
  for (auto& [id, place] : places_) {
    const Entry& entry = space_.jobs[place.grantee.slot];
    if (!entry.binding) continue;
    const std::vector<Pool>& pools = entry.links().pools;
    if (place.held) {
      for (const Pool& pool : pools) {
        if (const auto load = loads_.find(pool.name); load != loads_.end()) load->second.pool = pool;
      }
    } else if (place.request.pools != pools) {
      leave_line(place);
      place.request.pools = pools;
      if (place.request.is_backfill()) place.request.backfill_limits.assign(pools.size(), 1);
      join_line(place);
      answer_outdated_ = asking_;
    }
  }
  changed_ = changed_ || !places_.empty();
}

/// How many of a line could have places at once, and so have a say in who gets them.
std::size_t Pools::most_next(const PlaceRequest& request) const {
  std::size_t most = std::numeric_limits<std::size_t>::max();
  for (const Pool& pool : request.pools) {
    const std::uint32_t taken = request.pools.size() == 1 ? loads_.at(pool.name).taken : 0;
    most = std::min<std::size_t>(most, pool.size - std::min(taken, pool.size - 1));
  }
  return most;
}

PlaceDemand Pools::demand(bool with_names) const {
  PlaceDemand demand;
  NameMap<PoolLoad> loads = loads_;
  for (const auto& [key, line] : lines_) {
    const std::size_t next = most_next(places_.at(line.begin()->second).request);
    std::size_t rank = 0;
    for (auto each = line.begin(); each != line.end() && (rank < next || (with_names && rank < most_named)); ++each) {
      const Place& place = places_.at(each->second);
      if (rank++ < next) demand.requests.push_back(place.request);
      if (!with_names || place.request.is_backfill()) continue;
      for (const Pool& pool : place.request.pools) {
        loads.at(pool.name).waiting_jobs.emplace_back(space_.jobs[place.grantee.slot].name());
      }
    }
  }
  for (auto& [name, load] : loads) demand.loads.push_back(std::move(load));
  return demand;
}

std::vector<Pools::Grantee> Pools::give_out() {
  if (!changed()) return {};
  changed_ = false;
  if (space_.shared) {
    asking_ = true;
    space_.journal.batch().places = demand(true);
    return {};
  }
  if (lines_.empty()) return {};
  PlaceDemand own = demand(false);
  return answered(allot(own));
}

std::vector<Pools::Grantee> Pools::answered(const Allotment& allotment) {
  asking_ = false;
  if (std::exchange(answer_outdated_, false)) return {};
  changed_ = changed_ || allotment.postponed || (space_.shared && !allotment.granted.empty());
  const auto note_delay = [this](const Place& place) {
    Entry& entry = space_.jobs[place.grantee.slot];
    if (place.behind_backfill && entry.activity) entry.activity->held_up_until = space_.now();
  };
  for (const PlaceId id : allotment.behind_backfill) {
    const auto found = places_.find(id);
    if (found == places_.end()) continue;
    found->second.behind_backfill = true;
    note_delay(found->second);
  }
  std::vector<Grantee> grantees;
  for (const PlaceId id : allotment.granted) {
    const auto found = places_.find(id);
    if (found == places_.end()) continue;
    Place& place = found->second;
    leave_line(place);
    place.held = true;
    count(place, true);
    note_delay(place);
    grantees.push_back(place.grantee);
  }
  return grantees;
}

}  // namespace sched::runtime
