// A connection to an SQLite file, which prepares each statement once.
#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "sql/query.hpp"
#include "sqlite/file.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace sched::store::sqlite {

class Database final : public Session {
 public:
  /// The file must exist. Until `keep_log_short`, closing changes nothing in it.
  explicit Database(std::filesystem::path path);

  void run(std::string_view sql, SqlValues values = {}, const EachRow& each = {}) override;
  void run_rows(std::string_view sql, const std::function<void(const AddRow&)>& rows, SqlValues more = {},
                const EachRow& each = {}) override;
  void script(const std::string& sql) override;
  void snapshot(const std::function<void()>& read) override { transaction(read, "BEGIN"); }
  /// False once its path leads to another file.
  bool usable() override;
  /// Commits what `work` does, or nothing if it throws.
  void transaction(const std::function<void()>& work, std::string_view begin = "BEGIN IMMEDIATE");
  /// Lets closing move the write-ahead log into the file.
  void keep_log_short();

  /// In bytes.
  [[nodiscard]] std::uint64_t size();
  /// Of the latest statement.
  [[nodiscard]] bool changed() const;
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  template <class Object>
  using Handle = std::unique_ptr<Object, int (*)(Object*)>;

  sqlite3_stmt* prepared(std::string_view sql);
  void step(sqlite3_stmt* statement, std::initializer_list<SqlValues> parts, const EachRow& each);
  void check(int code) const;

  std::filesystem::path path_;
  FileId id_;
  Handle<sqlite3> connection_{nullptr, nullptr};
  std::map<std::string, Handle<sqlite3_stmt>, std::less<>> statements_;
};

}  // namespace sched::store::sqlite
