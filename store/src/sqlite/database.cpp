#include "sqlite/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace sched::store::sqlite {
namespace {

class StatementRow final : public Row {
 public:
  explicit StatementRow(sqlite3_stmt* statement) : statement_(statement) {}

 private:
  std::optional<std::int64_t> integer_at(int column) override {
    const std::int64_t number = sqlite3_column_int64(statement_, column);
    if (number == 0 && sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
    return number;
  }
  std::string_view bytes_at(int column) override {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
  }

  sqlite3_stmt* statement_;
};

int bind_value(sqlite3_stmt* statement, int index, const Value& value) {
  if (value.null) return sqlite3_bind_null(statement, index);
  if (value.type == Value::Type::integer) return sqlite3_bind_int64(statement, index, value.integer);
  // A null pointer would bind NULL.
  const char* bytes = value.bytes.empty() ? "" : value.bytes.data();
  return value.type == Value::Type::text
             ? sqlite3_bind_text64(statement, index, bytes, value.bytes.size(), SQLITE_STATIC, SQLITE_UTF8)
             : sqlite3_bind_blob64(statement, index, bytes, value.bytes.size(), SQLITE_STATIC);
}

}  // namespace

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }
void Database::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code ignored;
  const bool had_log = std::filesystem::exists(std::filesystem::weakly_canonical(path_, ignored) += "-wal", ignored);
  // Also for a reader, which could not otherwise remove the empty log that it creates. An absolute path is never
  // taken for a `file:` URI.
  sqlite3* connection = nullptr;
  const int code = sqlite3_open_v2(std::filesystem::absolute(path_, ignored).c_str(), &connection,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  check(code);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, had_log ? 1 : 0, nullptr);
  sqlite3_busy_timeout(connection, 3000);
}

void Database::keep_log_short() { sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr); }

sqlite3_stmt* Database::prepared(std::string_view sql) {
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
  // SQLite numbers $1 and $2 in order of appearance, and ?1 and ?2 as written.
  std::string text(sql);
  std::ranges::replace(text, '$', '?');
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v3(connection_.get(), text.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
  statements_[std::string(sql)].reset(statement);
  return statement;
}

void Database::run(std::string_view sql, Values values, const EachRow& each) {
  sqlite3_stmt* const statement = prepared(sql);
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> reset(statement, sqlite3_reset);
  int index = 0;
  for (const Value& value : values) check(bind_value(statement, ++index, value));
  int code = SQLITE_OK;
  while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
    StatementRow row(statement);
    if (each) each(row);
  }
  if (code != SQLITE_DONE) check(code);
}

void Database::script(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::transaction(const std::function<void()>& work) {
  run("BEGIN IMMEDIATE");
  try {
    work();
    run("COMMIT");
  } catch (...) {
    // It fails, harmlessly, after the errors that roll back by themselves.
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

bool Database::changed() const { return sqlite3_changes(connection_.get()) != 0; }

void Database::check(int code) const {
  if (code == SQLITE_OK) return;
  using enum StoreError::Kind;
  const std::string file = path_.string();
  std::string cause = sqlite3_errmsg(connection_.get());
  const int system = sqlite3_system_errno(connection_.get());
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system != 0) cause = std::generic_category().message(system);
  switch (code) {
    case SQLITE_NOTADB:
      throw StoreError(lasting, fmt::format("{} is not sched's state: {}", file, cause));
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:
      throw StoreError(lasting, fmt::format("{} is damaged: {}", file, cause));
    case SQLITE_FULL:
    case SQLITE_IOERR:
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:
    case SQLITE_NOMEM:
      throw StoreError(passing, fmt::format("cannot use {}: {}", file, cause));
    default:
      throw StoreError(system == ENOSPC || system == EDQUOT || system == EMFILE || system == ENFILE ? passing : lasting,
                       fmt::format("cannot use {}: {}", file, cause));
  }
}

}  // namespace sched::store::sqlite
