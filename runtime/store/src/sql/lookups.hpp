// Where the jobs stand that other jobs are `after`.
#pragma once

#include <vector>

#include "sql/query.hpp"

namespace sched::store {

/// In the same order. Each result has the row and any history; the inbox is the caller's to fill.
[[nodiscard]] std::vector<runtime::LookupResult> look_up_jobs(Session& session,
                                                              const std::vector<runtime::Lookup>& lookups);

}  // namespace sched::store
