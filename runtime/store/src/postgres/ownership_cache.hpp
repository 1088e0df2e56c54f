// What a node knows of the rows: which there are, which it could run, and which it owns.
#pragma once

#include <set>
#include <unordered_map>
#include <vector>

#include "sql/query.hpp"

namespace sched::store::postgres {

struct CachedRow {
  // As in sched_jobs.
  std::uint64_t spelling = 0;  ///< A hash of the name.
  std::uint64_t hash = 0;
  std::int64_t generation = 0;
  bool live = false;
  bool added = false;

  std::optional<std::uint64_t> offered;  ///< The hash under which this node's plan has it.
  std::int64_t owned = 0;                ///< The generation that this node adopted, or 0.
  bool declined = false;                 ///< An added job that this node's plan lacks a name for.

  [[nodiscard]] bool runnable() const { return live && (added ? !declined : offered == hash); }
  [[nodiscard]] bool revoked() const { return owned != 0 && (!runnable() || owned != generation); }
  bool operator==(const CachedRow&) const = default;
};

/// Edits can be taken back, as those of the transaction that they follow.
class OwnershipCache {
 public:
  struct Totals {
    std::int64_t revision = 0;  ///< Of sched_jobs, as last read.
    std::int64_t live = 0;
    std::int64_t runnable = 0;
    std::int64_t owned = 0;  ///< And live.
  };

  [[nodiscard]] CachedRow operator[](JobId id) const {
    const auto found = rows_.find(id);
    return found == rows_.end() ? CachedRow{} : found->second;
  }
  /// The plan's live row of exactly this name, or 0.
  [[nodiscard]] JobId planned(std::string_view name) const;
  /// The plan's row that already says all that the definition does, or 0.
  [[nodiscard]] JobId matching(const Definition& definition) const;
  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] const std::set<JobId>& revoked() const { return revoked_; }

  template <class Test>
  [[nodiscard]] std::vector<JobId> where(const Test& test) const {
    std::vector<JobId> ids;
    for (const auto& [id, cached] : rows_) {
      if (test(cached)) ids.push_back(id);
    }
    return ids;
  }

  template <class Edit>
  void edit(JobId id, const Edit& change) {
    const CachedRow before = (*this)[id];
    CachedRow after = before;
    change(after);
    if (after == before) return;
    undo_.emplace_back(id, before);
    set(id, after);
  }

  /// Reads what has changed in sched_jobs. Call it in a transaction.
  void catch_up(Session& session);

  void keep();
  void roll_back();

 private:
  void set(JobId id, const CachedRow& cached);

  std::unordered_map<JobId, CachedRow> rows_;
  std::unordered_map<std::uint64_t, JobId> by_spelling_;  ///< The plan's live rows.
  std::set<JobId> revoked_;
  Totals totals_;
  std::vector<std::pair<JobId, CachedRow>> undo_;
  std::int64_t kept_revision_ = 0;
};

}  // namespace sched::store::postgres
