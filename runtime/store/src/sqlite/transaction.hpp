// One batch, between BEGIN and COMMIT.
#pragma once

#include "sql/tables.hpp"
#include "sqlite/database.hpp"

namespace sched::store::sqlite {

/// What the store knows beside the file. A batch works on a copy, which counts once it is committed.
struct WriterState {
  runtime::SoleOwnership ownership;
  Pruner pruner;
  bool took_over = false;              ///< The runs that an earlier scheduler left have been interrupted.
  std::vector<RunRecord> interrupted;  ///< Those runs, until their rows are adopted.
  std::int64_t last_id = 0;
  /// The added jobs are handed over a page at a time. Nothing once they all have been.
  std::optional<JobId> adopted_up_to = JobId{};
};

[[nodiscard]] Update apply_batch(Database& database, WriterState& state, const Batch& batch);

}  // namespace sched::store::sqlite
