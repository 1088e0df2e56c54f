#include "postgres/ownership_cache.hpp"

#include <utility>

#include "sched/text/names.hpp"

namespace sched::store::postgres {

JobId OwnershipCache::planned(std::string_view name) const {
  const auto found = by_spelling_.find(stable_hash(name));
  return found == by_spelling_.end() ? JobId{} : found->second;
}

JobId OwnershipCache::matching(const Definition& definition) const {
  const JobId id = planned(definition.name);
  return !definition.added && (*this)[id].hash == definition.timing->hash ? id : JobId{};
}

void OwnershipCache::catch_up(Session& session) {
  std::size_t rows = 0;
  const EachRow read = [&](Row& row) {
    ++rows;
    const auto id = row.get<JobId>();
    totals_.revision = std::max(totals_.revision, row.get());
    edit(id, [&](CachedRow& cached) {
      cached = {stable_hash(row.bytes()), row.get<std::uint64_t>(), row.get(),   row.get<bool>(),
                row.get<bool>(),          cached.offered,           cached.owned};
    });
  };
  const std::string changed =
      "SELECT id, revision, name, timing, generation, retired IS NULL, length(added) > 0 FROM sched_jobs "
      "WHERE revision > $1";
  const std::int64_t known = totals_.revision;
  constexpr std::size_t page = 20'000;
  session.run(changed + " LIMIT $2", {known, page}, read);
  if (rows < page) return;
  // In pages, since libpq holds a whole result, and the server allows a statement and a pause only a few seconds.
  session.run("DECLARE changed NO SCROLL CURSOR FOR " + changed, {known});
  while (std::exchange(rows, 0) == page) session.run("FETCH " + std::to_string(page) + " FROM changed", {}, read);
  session.script("CLOSE changed");
}

void OwnershipCache::keep() {
  undo_.clear();
  undo_.shrink_to_fit();
  kept_revision_ = totals_.revision;
}

void OwnershipCache::roll_back() {
  for (; !undo_.empty(); undo_.pop_back()) set(undo_.back().first, undo_.back().second);
  totals_.revision = kept_revision_;
}

void OwnershipCache::set(JobId id, const CachedRow& cached) {
  const auto count = [this](const CachedRow& each, int sign) {
    totals_.live += each.live ? sign : 0;
    totals_.runnable += each.runnable() ? sign : 0;
    totals_.owned += each.live && each.owned != 0 ? sign : 0;
  };
  const CachedRow before = std::exchange(rows_[id], cached);
  count(before, -1);
  count(cached, 1);
  const auto is_planned = [](const CachedRow& each) { return each.live && !each.added; };
  if (is_planned(before) != is_planned(cached) || before.spelling != cached.spelling) {
    if (is_planned(before)) by_spelling_.erase(before.spelling);
    if (is_planned(cached)) by_spelling_[cached.spelling] = id;
  }
  if (cached.revoked()) {
    revoked_.insert(id);
  } else {
    revoked_.erase(id);
  }
  if (!cached.live && !cached.offered && cached.owned == 0) rows_.erase(id);
}

}  // namespace sched::store::postgres
