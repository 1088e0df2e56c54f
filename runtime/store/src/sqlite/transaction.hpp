// One batch, between BEGIN and COMMIT.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "sql/tables.hpp"
#include "sqlite/database.hpp"

namespace sched::store::sqlite {

/// What the store knows beside the file. A batch works on a copy, which counts once it is committed.
struct Memory {
  runtime::SoleOwnership ownership;
  Pruner pruner;
  /// The runs that an earlier scheduler left, until their rows are adopted.
  std::shared_ptr<const std::multimap<JobId, RunRecord>> interrupted;
  std::set<JobId> reported;
  std::int64_t last_id = 0;
};

[[nodiscard]] Update apply_batch(Database& database, Memory& memory, const Batch& batch);

}  // namespace sched::store::sqlite
