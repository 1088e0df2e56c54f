// The functions of SQLite that sched calls.
#pragma once

#include <sqlite3.h>

#include "sched/os/shared_library.hpp"

namespace sched::store::sqlite {

struct Libsqlite : SharedLibrary {
  Libsqlite() : SharedLibrary(SCHED_LIBSQLITE) {}

  SCHED_IMPORT(sqlite3_, bind_blob64);
  SCHED_IMPORT(sqlite3_, bind_int64);
  SCHED_IMPORT(sqlite3_, bind_null);
  SCHED_IMPORT(sqlite3_, bind_text64);
  SCHED_IMPORT(sqlite3_, busy_timeout);
  SCHED_IMPORT(sqlite3_, changes);
  SCHED_IMPORT(sqlite3_, close);
  SCHED_IMPORT(sqlite3_, column_blob);
  SCHED_IMPORT(sqlite3_, column_bytes);
  SCHED_IMPORT(sqlite3_, column_int64);
  SCHED_IMPORT(sqlite3_, column_type);
  SCHED_IMPORT(sqlite3_, db_config);
  SCHED_IMPORT(sqlite3_, errmsg);
  SCHED_IMPORT(sqlite3_, exec);
  SCHED_IMPORT(sqlite3_, finalize);
  SCHED_IMPORT(sqlite3_, open_v2);
  SCHED_IMPORT(sqlite3_, prepare_v3);
  SCHED_IMPORT(sqlite3_, reset);
  SCHED_IMPORT(sqlite3_, step);
  SCHED_IMPORT(sqlite3_, system_errno);
};

/// The first call loads the library, or throws LoadError.
[[nodiscard]] inline const Libsqlite& lib() {
  static const Libsqlite functions;
  return functions;
}

}  // namespace sched::store::sqlite
