// The tables of a state file, and how an older file gets them.
#pragma once

#include "sql/migration.hpp"
#include "sqlite/database.hpp"

namespace sched::store::sqlite {

/// 0 for an empty database. Throws StoreError for another program's, or a newer one. Writes nothing.
[[nodiscard]] std::int64_t schema_version(Database& database);

/// Throws StoreError if the file is damaged. Writes nothing.
void check_integrity(Database& database);

/// Brings the tables up to this release's version.
void migrate(Database& database, const Warn& warn);

}  // namespace sched::store::sqlite
