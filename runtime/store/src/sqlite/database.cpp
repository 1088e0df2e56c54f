#include "sqlite/database.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "sqlite/libsqlite.hpp"

namespace sched::store::sqlite {
namespace {

class StatementRow final : public Row {
 public:
  explicit StatementRow(sqlite3_stmt* statement) : statement_(statement) {}

 private:
  std::optional<std::int64_t> integer_at(int column) override {
    const std::int64_t number = lib().column_int64(statement_, column);
    if (number == 0 && lib().column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
    return number;
  }
  std::string_view bytes_at(int column) override {
    const auto* bytes = static_cast<const char*>(lib().column_blob(statement_, column));
    return {bytes, static_cast<std::size_t>(lib().column_bytes(statement_, column))};
  }

  sqlite3_stmt* statement_;
};

int bind_value(sqlite3_stmt* statement, int index, const SqlValue& value) {
  if (value.null) return lib().bind_null(statement, index);
  if (value.type == SqlValue::Type::integer) return lib().bind_int64(statement, index, value.integer);
  // A null pointer would bind NULL.
  const char* bytes = value.bytes.empty() ? "" : value.bytes.data();
  return value.type == SqlValue::Type::text
             ? lib().bind_text64(statement, index, bytes, value.bytes.size(), SQLITE_STATIC, SQLITE_UTF8)
             : lib().bind_blob64(statement, index, bytes, value.bytes.size(), SQLITE_STATIC);
}

}  // namespace

Database::Database(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code ignored;
  const bool had_log = std::filesystem::exists(std::filesystem::weakly_canonical(path_, ignored) += "-wal", ignored);
  // Also for a reader, which could not otherwise remove the empty log that it creates. An absolute path is never
  // taken for a `file:` URI.
  sqlite3* connection = nullptr;
  const int code = lib().open_v2(std::filesystem::absolute(path_, ignored).c_str(), &connection,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_ = {connection, lib().close};
  id_ = file_id(path_);
  check(code);
  lib().db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, had_log ? 1 : 0, nullptr);
  lib().busy_timeout(connection, 3000);
}

bool Database::usable() { return file_id(path_) == id_; }

void Database::keep_log_short() { lib().db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr); }

sqlite3_stmt* Database::prepared(std::string_view sql) {
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
  // SQLite numbers $1 and $2 in order of appearance, and ?1 and ?2 as written.
  std::string text(sql);
  std::ranges::replace(text, '$', '?');
  sqlite3_stmt* statement = nullptr;
  check(lib().prepare_v3(connection_.get(), text.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
  statements_.try_emplace(std::string(sql), statement, lib().finalize);
  return statement;
}

void Database::run(std::string_view sql, SqlValues values, const EachRow& each) { step(prepared(sql), {values}, each); }

void Database::run_rows(std::string_view sql, const std::function<void(const AddRow&)>& rows, SqlValues more,
                        const EachRow& each) {
  sqlite3_stmt* statement = nullptr;
  rows([&](SqlValues row) {
    if (statement == nullptr) {
      statement = prepared(fmt::format(fmt::runtime(sql), fmt::arg("rows", "VALUES (" + placeholders(row.size()) + ')'),
                                       fmt::arg("any", "= $1")));
    }
    step(statement, {row, more}, each);
  });
}

void Database::step(sqlite3_stmt* statement, std::initializer_list<SqlValues> parts, const EachRow& each) {
  const Handle<sqlite3_stmt> reset(statement, lib().reset);
  int index = 0;
  for (const SqlValues& part : parts) {
    for (const SqlValue& value : part) check(bind_value(statement, ++index, value));
  }
  int code = SQLITE_OK;
  while ((code = lib().step(statement)) == SQLITE_ROW) {
    StatementRow row(statement);
    if (each) each(row);
  }
  if (code != SQLITE_DONE) check(code);
}

void Database::script(const std::string& sql) {
  check(lib().exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::transaction(const std::function<void()>& work, std::string_view begin) {
  run(begin);
  try {
    work();
    run("COMMIT");
  } catch (...) {
    // It fails, harmlessly, after the errors that roll back by themselves.
    lib().exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

std::uint64_t Database::size() {
  return static_cast<std::uint64_t>(number("PRAGMA page_count") * number("PRAGMA page_size"));
}

bool Database::changed() const { return lib().changes(connection_.get()) != 0; }

void Database::check(int code) const {
  if (code == SQLITE_OK) return;
  const std::string file = path_.string();
  std::string cause = lib().errmsg(connection_.get());
  const int system = lib().system_errno(connection_.get());
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system != 0) cause = std::generic_category().message(system);
  if (code == SQLITE_NOTADB) refuse(fmt::format("{} is not sched's state: {}", file, cause));
  if (code == SQLITE_CORRUPT || code == SQLITE_ERROR) refuse(fmt::format("{} is damaged: {}", file, cause));
  const bool passes = code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_BUSY || code == SQLITE_PROTOCOL ||
                      code == SQLITE_NOMEM;
  throw StoreError(passes ? StoreError::Kind::passing : kind_of(system), fmt::format("cannot use {}: {}", file, cause));
}

}  // namespace sched::store::sqlite
