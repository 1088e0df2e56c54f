#include "postgres/holdings.hpp"

#include <utility>

namespace sched::store::postgres {

void Holdings::catch_up(Session& session) {
  session.run(
      "SELECT id, revision, timing, generation, retired IS NULL, length(added) > 0 FROM sched_jobs "
      "WHERE revision > $1",
      {totals_.revision}, [&](Row& row) {
        const auto id = row.get<JobId>();
        totals_.revision = std::max(totals_.revision, row.get());
        edit(id, [&](Holding& holding) {
          holding = {row.get<std::uint64_t>(), row.get(),       row.get<bool>(),
                     row.get<bool>(),          holding.offered, holding.owned};
        });
      });
}

void Holdings::keep() {
  undo_.clear();
  undo_.shrink_to_fit();
  kept_revision_ = totals_.revision;
}

void Holdings::take_back() {
  for (; !undo_.empty(); undo_.pop_back()) set(undo_.back().first, undo_.back().second);
  totals_.revision = kept_revision_;
}

void Holdings::set(JobId id, const Holding& holding) {
  const auto count = [this](const Holding& each, int sign) {
    totals_.live += each.live ? sign : 0;
    totals_.runnable += each.runnable() ? sign : 0;
    totals_.owned += each.live && each.owned != 0 ? sign : 0;
  };
  count(std::exchange(rows_[id], holding), -1);
  count(holding, 1);
  if (holding.revoked()) {
    revoked_.insert(id);
  } else {
    revoked_.erase(id);
  }
  if (!holding.live && !holding.offered && holding.owned == 0) rows_.erase(id);
}

}  // namespace sched::store::postgres
