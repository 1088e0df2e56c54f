#include "sqlite/state_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "sqlite/schema.hpp"

namespace sched::store::sqlite {

namespace fs = std::filesystem;

void copy_database(Database& database, const fs::path& path) {
  std::error_code absent;
  fs::remove(path, absent);
  create_private(path);
  try {
    database.run("VACUUM INTO $1", {path.string()});
  } catch (const StoreError&) {
    fs::remove(path, absent);
    throw;
  }
}

StateFile::StateFile(const fs::path& path, const OpenOptions& options)
    : options_(options), claim_(paths_of(path).database) {
  if (const auto rival = claim_.rival()) fail_in_use(path, *rival);
  if (!file_exists(path)) create_private(path);
  paths_ = paths_of(path);  // Only now, since a link may have led nowhere.
  database_ = std::make_unique<Database>(path);
  // A file that is refused gets no lock beside it.
  if (schema_version(*database_) != 0) check_integrity(*database_);
  lock_.emplace(path, paths_.lock);
  for (const fs::path& file : paths_.all()) {
    std::error_code ignored;  // The logs may not exist, and some file systems have no permissions.
    fs::permissions(file, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove, ignored);
  }
  configure();
}

void StateFile::configure() {
  database_->keep_log_short();
  if (database_->number("PRAGMA page_count") == 0) database_->script("PRAGMA auto_vacuum = INCREMENTAL");
  // A write-ahead log needs shared memory.
  database_->script(fmt::format(R"(PRAGMA journal_mode = {}; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;
                                   PRAGMA secure_delete = FAST; PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 16777216)",
                                is_on_network(paths_.database) ? "TRUNCATE" : "WAL"));
  migrate(*database_, options_.warn);  // Its read also makes the logs.
  for (const fs::path& file : paths_.all()) ids_[file] = file_id(file);
  note_own_writes();
}

void StateFile::keep_in_place() try {
  if (overwritten_ || std::ranges::all_of(ids_, [](const auto& known) { return file_id(known.first) == known.second; }))
    return;
  restore();
  options_.on_restored();
} catch (const std::system_error& error) {
  fail_on_file("put back", paths_.database, error.code().value());
}

/// The open connection still has the files that are gone.
void StateFile::restore() {
  const auto& [file, lock, log, index] = paths_;
  const fs::path draft = file.native() + "-draft";
  database_->script("PRAGMA wal_checkpoint(TRUNCATE)");
  copy_database(*database_, draft);
  flush_to_disk(draft);
  if (file_id(lock) != ids_[lock]) {
    lock_.reset();
    lock_.emplace(file, lock);
    ids_[lock] = file_id(lock);
  }

  std::string message =
      fmt::format("the state at {} was deleted or replaced while in use, and has been put back whole", file.string());
  if (file_id(file) != ids_[file] && fs::exists(file)) {
    std::string aside = file.native() + "-replaced";
    for (int rank = 2; fs::exists(aside); ++rank) aside = fmt::format("{}-replaced-{}", file.native(), rank);
    fs::rename(file, aside);
    if (file_id(log) != ids_[log] && fs::exists(log)) fs::rename(log, aside + "-wal");
    message += fmt::format("; the file that was there is now {}", aside);
  }
  fs::remove(log);
  fs::remove(index);
  fs::rename(draft, file);
  flush_to_disk(file.parent_path());
  database_ = std::make_unique<Database>(file);
  ids_[file] = file_id(file);
  configure();
  options_.warn(message);
}

void StateFile::shrink(bool all) {
  // In pages. A few free ones are soon used again.
  constexpr std::int64_t few = 64;
  constexpr std::int64_t quickly_moved = 4096;
  const std::int64_t free = database_->number("PRAGMA freelist_count");
  if (free < few) return;
  const std::int64_t used = database_->number("PRAGMA page_count") - free;
  if (free < used / 4) return;
  if (database_->number("PRAGMA auto_vacuum") != 0) {
    database_->script(fmt::format("PRAGMA incremental_vacuum({})", all ? free : quickly_moved));
  } else if (all || used < quickly_moved) {
    // A file of an earlier release is written anew, once.
    database_->script("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY");
  } else {
    return;
  }
  database_->script(all ? "PRAGMA wal_checkpoint(TRUNCATE)" : "PRAGMA wal_checkpoint(PASSIVE)");
}

void StateFile::note_own_writes() {
  std::error_code gone;
  written_ = fs::last_write_time(paths_.database, gone);
}

void StateFile::check_foreign_writes() {
  std::error_code gone;
  if (!overwritten_ && fs::last_write_time(paths_.database, gone) != written_) {
    try {
      database_->script("PRAGMA shrink_memory");
      check_integrity(*database_);
    } catch (const StoreError& error) {
      if (error.kind() == StoreError::Kind::passing) throw;
      overwritten_ = true;
    }
  }
  if (!overwritten_) return;
  refuse(fmt::format("{} was written over while in use: stop the scheduler before you restore a backup",
                     paths_.database.string()));
}

}  // namespace sched::store::sqlite
