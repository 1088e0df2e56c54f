#include "sqlite/store.hpp"

#include "sql/reader.hpp"
#include "sqlite/file.hpp"
#include "sqlite/schema.hpp"
#include "sqlite/transaction.hpp"

namespace sched::store::sqlite {
namespace {

class FileReader final : public SqlReader {
 public:
  explicit FileReader(const std::filesystem::path& path) : path_(path), lock_path_(SchedulerLock::path_for(path)) {
    has_state_ = sessions.borrow() != nullptr;
    path_ = std::filesystem::absolute(path);  // A host may change its folder before the next connection is made.
  }
  [[nodiscard]] bool has_state() const { return has_state_; }

 private:
  std::unique_ptr<Session> connect() override {
    auto database = std::make_unique<Database>(path_);
    database->script("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY");
    return schema_version(*database) != 0 ? std::move(database) : nullptr;
  }

  std::int64_t version_of(Session& session) override { return session.number("PRAGMA user_version"); }
  bool scheduler_up(Session& /*session*/) override { return !SchedulerLock::is_free(lock_path_); }

  std::filesystem::path path_;
  std::filesystem::path lock_path_;
  bool has_state_ = false;
};

/// A commit that fails has changed nothing, so a batch that comes again is simply applied.
class FileStore final : public runtime::Store {
 public:
  FileStore(const std::filesystem::path& path, const Options& options) : database_(path) {
    // A file that is refused gets no lock beside it.
    if (schema_version(database_) != 0) check_integrity(database_);
    lock_.emplace(path);
    make_private(path);
    database_.keep_log_short();
    database_.script(R"(PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;
                        PRAGMA secure_delete = FAST; PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 16777216)");
    migrate(database_, options.warn);
    reader_.emplace(path);
  }

  Update commit(const Batch& batch) override {
    Memory memory = memory_;
    Update update;
    database_.transaction([&] { update = apply_batch(database_, memory, batch); });
    memory_ = std::move(memory);
    return update;
  }

  runtime::StoreReader& reader() override { return *reader_; }

 private:
  // Destroyed from the last: the writer closes after the readers, so that it removes the log, and then unlocks.
  std::optional<SchedulerLock> lock_;
  Database database_;
  std::optional<FileReader> reader_;
  Memory memory_;
};

}  // namespace

std::unique_ptr<runtime::Store> open_store(const std::filesystem::path& path, const Options& options) {
  if (!file_exists(path)) create_private(path);
  return std::make_unique<FileStore>(path, options);
}

std::unique_ptr<runtime::StoreReader> open_reader(const std::filesystem::path& path) {
  if (!file_exists(path)) return nullptr;
  auto reader = std::make_unique<FileReader>(path);
  return reader->has_state() ? std::move(reader) : nullptr;
}

}  // namespace sched::store::sqlite
