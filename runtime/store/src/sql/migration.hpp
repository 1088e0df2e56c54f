// The steps of migration that are the same in both databases. A released step is never edited.
#pragma once

#include "sched/store/open.hpp"
#include "sql/query.hpp"

namespace sched::store {

inline constexpr std::int64_t state_version = 3;

/// Throws StoreError for state that a later release has written.
void check_version(std::string_view location, std::int64_t version);

/// From version 1, once the view sched_rows is dropped and sched_runs has its `lease`.
void migrate_to_version_2(Session& session, const Warn& warn);

}  // namespace sched::store
