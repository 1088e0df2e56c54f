#include "postgres/ownership_cache.hpp"

#include <utility>

#include "sched/text/names.hpp"

namespace sched::store::postgres {

JobId OwnershipCache::planned(std::string_view name) const {
  const auto found = by_spelling_.find(stable_hash(name));
  return found == by_spelling_.end() || rows_.at(found->second).added ? JobId{} : found->second;
}

JobId OwnershipCache::matching(const Definition& definition) const {
  const JobId id = planned(definition.name);
  return !definition.added && (*this)[id].hash == definition.timing->hash ? id : JobId{};
}

void OwnershipCache::catch_up(Session& session) {
  const EachRow read = [&](Row& row) {
    const auto id = row.get<JobId>();
    totals_.revision = std::max(totals_.revision, row.get());
    edit(id, [&](Holding& holding) {
      holding = {stable_hash(row.bytes()), row.get<std::uint64_t>(), row.get(),    row.get<bool>(),
                 row.get<bool>(),          holding.offered,          holding.owned};
    });
  };
  session.run(R"(
    SELECT id, revision, name, timing, generation, retired IS NULL, length(added) > 0 FROM sched_jobs
    WHERE revision > $1)",
              {totals_.revision}, read);
}

void OwnershipCache::keep() {
  undo_.clear();
  undo_.shrink_to_fit();
  kept_revision_ = totals_.revision;
}

void OwnershipCache::take_back() {
  for (; !undo_.empty(); undo_.pop_back()) set(undo_.back().first, undo_.back().second);
  totals_.revision = kept_revision_;
}

void OwnershipCache::set(JobId id, const Holding& holding) {
  const auto count = [this](const Holding& each, int sign) {
    totals_.live += each.live ? sign : 0;
    totals_.runnable += each.runnable() ? sign : 0;
    totals_.owned += each.live && each.owned != 0 ? sign : 0;
  };
  const Holding before = std::exchange(rows_[id], holding);
  count(before, -1);
  count(holding, 1);
  if (before.live != holding.live || before.spelling != holding.spelling) {
    if (before.live) by_spelling_.erase(before.spelling);
    if (holding.live) by_spelling_[holding.spelling] = id;
  }
  if (holding.revoked()) {
    revoked_.insert(id);
  } else {
    revoked_.erase(id);
  }
  if (!holding.live && !holding.offered && holding.owned == 0) rows_.erase(id);
}

}  // namespace sched::store::postgres
