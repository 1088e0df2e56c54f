// State in an SQLite file, for one scheduler.
#include <mutex>
#include <system_error>

#include "back_ends.hpp"
#include "sched/os/file_watch.hpp"
#include "sql/output_cap.hpp"
#include "sql/reader.hpp"
#include "sqlite/import.hpp"
#include "sqlite/schema.hpp"
#include "sqlite/state_file.hpp"

namespace sched::store::sqlite {
namespace {

class FileReader final : public SqlReader {
 public:
  /// `prepare` is called before each connection is made.
  explicit FileReader(
      const std::filesystem::path& path, std::function<void()> prepare = [] {})
      : path_(path), lock_path_(paths_of(path).lock), prepare_(std::move(prepare)) {
    has_state_ = with_session([](Session&) { return true; });
    path_ = std::filesystem::absolute(path);  // A host may change its folder before the next connection is made.
  }
  [[nodiscard]] bool has_state() const { return has_state_; }

 private:
  std::unique_ptr<Session> connect() override {
    prepare_();
    auto database = std::make_unique<Database>(path_);
    database->script("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY");
    return schema_version(*database) != 0 ? std::move(database) : nullptr;
  }

  std::int64_t version_of(Session& session) override { return session.number("PRAGMA user_version"); }
  bool scheduler_up(Session& /*session*/) override { return !SchedulerLock::is_free(lock_path_); }

  std::filesystem::path path_;
  std::filesystem::path lock_path_;
  std::function<void()> prepare_;
  bool has_state_ = false;
};

class FileStore final : public runtime::Store {
 public:
  FileStore(const std::filesystem::path& path, OpenOptions options)
      : options_(std::move(options)),
        file_(path, options_),
        reader_(file_.paths().database, [this] { keep_in_place(); }) {
    cap_.assume_at_most(file_.database().size());
    limit_output(true);
    try {
      watch_.emplace(FileWatch::Subject{.files = [this] { return file_.paths().all(); },
                                        .settled = [this](FileWatch&) { keep_in_place_or_warn(); },
                                        .warn = [](const std::string&) {},
                                        .interest = FileWatch::Interest::removals});
    } catch (const std::system_error&) {
      return;  // Each commit still checks the files.
    }
  }

  ~FileStore() override {
    watch_.reset();
    keep_in_place_or_warn();
  }

  Update commit(const Batch& batch) override {
    const std::scoped_lock lock(mutex_);
    file_.keep_in_place();
    file_.check_foreign_writes();
    if (!unconfirmed_) {
      WriterState state = state_;
      Update update;
      file_.database().transaction([&] { update = apply_batch(file_.database(), state, batch); });
      state_ = std::move(state);
      unconfirmed_ = std::move(update);
      cap_.note_written(batch);
      limit_output(false);
    }
    file_.keep_in_place();
    return *std::exchange(unconfirmed_, std::nullopt);
  }

  void import(const Import& import) {
    const std::scoped_lock lock(mutex_);
    file_.keep_in_place();
    import_jobs(file_.database(), state_, import);
    cap_.start_over();
  }

  runtime::StoreReader& reader() override { return reader_; }

 private:
  /// Drops the output that is over the cap, and shrinks the file: at the start all the way, and later by a short step.
  /// What has been committed stands, whatever becomes of this.
  void limit_output(bool starting) {
    cap_.attempt([&] {
      const bool swept = cap_.due();
      for (bool more = swept; more; more = starting && cap_.due()) {
        file_.database().transaction([&] { cap_.step(file_.database()); });
      }
      if (starting || swept || ++commits_ % commits_per_shrink == 0) file_.shrink(starting);
    });
    file_.note_own_writes();
  }

  void keep_in_place() {
    const std::scoped_lock lock(mutex_);
    file_.keep_in_place();
  }

  void keep_in_place_or_warn() try { keep_in_place(); } catch (const StoreError& error) {
    options_.warn(std::string("the state was deleted or replaced, and cannot be put back: ") + error.what());
  }

  const OpenOptions options_;
  std::mutex mutex_;
  StateFile file_;  ///< It closes after the readers, so that it removes the log.
  FileReader reader_;
  WriterState state_;
  static constexpr std::uint64_t commits_per_shrink = 64;
  OutputCap cap_{options_};
  std::uint64_t commits_ = 0;
  /// The answer to a batch that went into files which were then gone. The batch comes again.
  std::optional<Update> unconfirmed_;
  std::optional<FileWatch> watch_;
};

}  // namespace

std::unique_ptr<runtime::Store> open_store(const std::filesystem::path& path, const OpenOptions& options) {
  return std::make_unique<FileStore>(path, options);
}

std::unique_ptr<runtime::StoreReader> open_reader(const std::filesystem::path& path) {
  if (!file_exists(path)) return nullptr;
  auto reader = std::make_unique<FileReader>(path);
  return reader->has_state() ? std::move(reader) : nullptr;
}

}  // namespace sched::store::sqlite

void sched::store::import_jobs(runtime::Store& store, const Import& import) {
  dynamic_cast<sqlite::FileStore&>(store).import(import);
}
