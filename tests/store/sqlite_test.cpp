#include <linux/magic.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <fstream>
#include <future>
#include <map>
#include <sstream>

#include "fixtures.hpp"

/// In this program, a folder named `nfs` is on a network file system.
extern "C" int statfs(const char* file, struct statfs* buf) noexcept {
  const auto result = static_cast<int>(::syscall(SYS_statfs, file, buf));
  if (std::string_view(file).find("/nfs/") != std::string_view::npos) buf->f_type = NFS_SUPER_MAGIC;
  return result;
}

namespace sched::store_tests {
namespace {

namespace fs = std::filesystem;

std::string content_of(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

struct StateFile {
  /// Runs SQL behind the store's back. Returns the last value that it selects.
  std::string sql(const std::string& script) const {
    sqlite3* connection = nullptr;
    sqlite3_open(path.c_str(), &connection);
    std::string last;
    const auto keep = [](void* into, int, char** values, char**) {
      *static_cast<std::string*>(into) = values[0];
      return 0;
    };
    const int code = sqlite3_exec(connection, script.c_str(), keep, &last, nullptr);
    sqlite3_close(connection);
    REQUIRE(code == SQLITE_OK);
    return last;
  }

  [[nodiscard]] std::map<fs::path, std::string> files() const {
    std::map<fs::path, std::string> found;
    for (const auto& entry : fs::directory_iterator(folder.path)) found[entry.path()] = content_of(entry.path());
    return found;
  }

  /// The cause, once it is sure that the attempt has changed nothing.
  [[nodiscard]] std::string refusal() const {
    const auto before = files();
    std::string cause = failure([&] { return store::open(path); });
    CHECK((files() == before));
    return cause;
  }

  TemporaryFolder folder;
  std::string path = folder.path / "state.db";
};

/// A process that does something, says so, and waits to be killed.
class Child {
 public:
  template <class Action>
  explicit Child(const Action& action) {
    std::array<int, 2> ends{};
    REQUIRE(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
    id = ::fork();
    char byte = 0;
    if (id == 0) {
      ::close(ends[0]);
      [[maybe_unused]] const auto kept = action();
      ::_exit(static_cast<int>(::write(ends[1], &byte, 1) + ::read(ends[1], &byte, 1)));
    }
    ::close(ends[1]);
    end_ = ends[0];
    REQUIRE(::read(end_, &byte, 1) == 1);
  }
  ~Child() {
    ::kill(id, SIGKILL);
    ::waitpid(id, nullptr, 0);
    ::close(end_);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  pid_t id = 0;

 private:
  int end_ = -1;
};

}  // namespace

TEST_CASE_METHOD(StateFile, "the file, its logs and its new folders are the owner's alone") {
  path = folder.path / "a" / "b" / "state.db";
  if (GENERATE(false, true)) {
    for (const char* made : {"a", "a/b"}) fs::create_directory(folder.path / made, folder.path);
    std::ofstream(path) << "";
  }
  Scheduler one(path);
  one.load(plan(1));
  int entries = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder.path)) {
    CAPTURE(entry.path());
    CHECK((entry.status().permissions() & ~fs::perms::owner_all) == fs::perms::none);
    ++entries;
  }
  CHECK(entries == 6);
  CHECK(sql("PRAGMA journal_mode") == "wal");
}

TEST_CASE_METHOD(StateFile, "a reader creates nothing, and follows a scheduler that comes and goes") {
  CHECK(store::open_reader(path) == nullptr);
  CHECK(files().empty());
  Scheduler(path).load(plan(1));
  const auto before = files();
  CHECK(names(store::open_reader(path)->jobs()) == Names{"job0"});
  CHECK((files() == before));

  const auto reader = store::open_reader(path);
  Scheduler one(path);
  one.load(plan(2));
  CHECK(names(reader->jobs()) == Names{"job0", "job1"});
}

TEST_CASE_METHOD(StateFile, "what is not this release's state is refused and left untouched") {
  const std::string start = "lasting: " + path;
  SECTION("text") {
    std::ofstream(path) << "every day do %backup.sh\n";
    CHECK(refusal() == start + " is not sched's state: file is not a database");
  }
  SECTION("another program's database") {
    sql("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)");
    CHECK(refusal() == start + " is not sched's state: it is another program's database");
  }
  SECTION("a folder") {
    CHECK(failure([&] { return store::open(folder.path); }) ==
          "lasting: " + folder.path.string() + " is not sched's state: it is a folder");
  }
  SECTION("a newer release's") {
    Scheduler(path).load(plan(1));
    sql("PRAGMA user_version = 99");
    CHECK(refusal() == start + " was written by a newer sched (state version 99; this one knows up to 3)");
    CHECK(failure([&] { return store::open_reader(path); }) == refusal());
  }
  SECTION("cut short") {
    Scheduler(path).load(plan(1000));
    fs::resize_file(path, fs::file_size(path) / 2);
    CHECK(refusal() == start + " is damaged: database disk image is malformed");
  }
  SECTION("written over in the middle") {
    Scheduler(path).load(plan(1000));
    std::fstream(path).seekp(static_cast<std::streamoff>(fs::file_size(path) / 2)) << std::string(5000, 'x');
    CHECK(refusal() == start + " is damaged: it fails SQLite's integrity check");
  }
}

TEST_CASE_METHOD(StateFile, "a second scheduler is refused until the first one dies, which loses nothing") {
  const auto in_use = [](const std::string& file, pid_t id) {
    return "lasting: " + file + " is in use by another scheduler (process " + std::to_string(id) + ")";
  };
  {
    const Child first([&] {
      Scheduler one(path);
      one.commit({.changes = {claim(one.load(plan(1)).adopted.at(0))}});
      return one;
    });
    CHECK(failure([&] { return store::open(path); }) == in_use(path, first.id));
    const std::string link = folder.path / "link.db";
    fs::create_symlink(path, link);
    CHECK(failure([&] { return store::open(link); }) == in_use(link, first.id));
  }
  Scheduler second(path);
  CHECK(lines(second.load(plan(1)).interrupted) == Names{"job0:1 interrupted"});
  CHECK(failure([&] { return store::open(path); }) == in_use(path, ::getpid()));

  const Child job([] { return 0; });
  second.store.reset();
  CHECK(failure([&] { return store::open(path); }) == "no error");
}

TEST_CASE_METHOD(StateFile, "a reader that is held up is in no other's way") {
  // Called in the middle of a statement, at the next row that any connection made from here on gives.
  static std::function<void()> at_next_row;
  const auto trace = +[](sqlite3* connection, char**, const sqlite3_api_routines*) {
    const auto on_row = [](unsigned, void*, void*, void*) {
      if (at_next_row) std::exchange(at_next_row, nullptr)();
      return 0;
    };
    return sqlite3_trace_v2(connection, SQLITE_TRACE_ROW, on_row, nullptr);
  };
  sqlite3_auto_extension(reinterpret_cast<void (*)()>(trace));
  Scheduler one(path);
  sqlite3_reset_auto_extension();
  JobRow row = one.adopt(offer("a"));
  one.commit({.changes = {claim(row)}});

  std::future<std::vector<JobRow>> other;
  auto meanwhile = std::future_status::timeout;
  at_next_row = [&] {
    other = std::async(std::launch::async, [&] { return one.reader().jobs(); });
    meanwhile = other.wait_for(std::chrono::seconds(30));
  };
  CHECK(lines(one.reader().history({})) == Names{"a:1 running"});
  REQUIRE(meanwhile == std::future_status::ready);
  CHECK(names(other.get()) == Names{"a"});
}

TEST_CASE_METHOD(StateFile, "a run reads as interrupted as soon as its scheduler has gone") {
  Scheduler one(path);
  JobRow row = one.adopt(offer("a"));
  one.commit({.changes = {claim(row)}});
  const auto reader = store::open_reader(path);
  for (const Outcome outcome : {Outcome::running, Outcome::interrupted}) {
    CHECK(reader->history({}).at(0).result.outcome == outcome);
    CHECK(reader->tally({at(0), at(9)}, {}).at(0).outcome == outcome);
    const JobSummary summary = reader->summaries().at(0);
    CHECK(summary.running == (outcome == Outcome::running));
    CHECK(summary.last_run.value_or(Outcome::running) == outcome);
    one.store.reset();
  }
}

TEST_CASE_METHOD(StateFile, "a batch that finds no room changes nothing, and goes in when there is room") {
  Scheduler one(path);
  JobRow row = one.adopt(offer("a"));
  const Batch batch{.offers = plan(500), .changes = {claim(row)}};

  rlimit before{};
  ::getrlimit(RLIMIT_FSIZE, &before);
  const rlimit full{fs::file_size(path + "-wal") + 5000, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &full);
  const std::string cause = failure([&] { return one.commit(batch); });
  ::setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  // SQLite 3.40 has lost the system's error by then.
  const std::string prefix = "passing: cannot use " + path;
  CHECK((cause == prefix + ": File too large" || cause == prefix + ": disk I/O error"));
  CHECK(names(one.reader().jobs()) == Names{"a"});

  const Update update = one.commit(batch);
  CHECK(update.adopted.size() == 500);
  CHECK(update.lost.empty());
  CHECK(sql("PRAGMA integrity_check") == "ok");
}

TEST_CASE_METHOD(StateFile, "on a network file system there is no write-ahead log") {
  Scheduler(folder.path / "local" / "state.db").load(plan(1));
  fs::rename(folder.path / "local", folder.path / "nfs");
  path = folder.path / "nfs" / "state.db";
  Scheduler one(path);
  one.commit({.changes = {claim(one.load(plan(1)).adopted.at(0))}});
  CHECK(lines(one.reader().history({})) == Names{"job0:1 running"});
  CHECK_FALSE(fs::exists(path + "-shm"));
  CHECK(sql("PRAGMA journal_mode") != "wal");
}

TEST_CASE_METHOD(StateFile, "a commit into files that were deleted is answered only once they are back") {
  Scheduler one(path);
  JobRow row = one.adopt(offer("a"));
  fs::remove_all(folder.path);
  CHECK(one.commit({.changes = {claim(row)}}).lost.empty());
  CHECK(lines(store::open_reader(path)->history({})) == Names{"a:1 running"});
  CHECK(lines(one.reader().history({})) == Names{"a:1 running"});
}

TEST_CASE_METHOD(StateFile, "a file that is written over in place takes no more commits") {
  Scheduler(path).load(plan(1000));
  Scheduler one(path);
  one.renew();
  fs::resize_file(path, 4096);
  fs::last_write_time(path, fs::last_write_time(path) + std::chrono::seconds(1));
  CHECK(failure([&] { return one.renew(); }).find("was written over while in use") != std::string::npos);
}

TEST_CASE_METHOD(StateFile, "a job is imported with its failures and its counts") {
  const std::string other = folder.path / "other.db";
  Scheduler source(other);
  const JobRow row = source.load({offer("left"), offer("a")}).adopted.at(1);
  Batch batch{.changes = {{row.id, row.progress, {1, at(0), at(1200), {}, 1200}}}};
  for (std::uint64_t number = 1; number <= 1200; ++number)
    batch.records.push_back(record(row, number, number == 5 ? Outcome::failed : Outcome::ok));
  source.commit(batch);

  Scheduler one(path);
  store::import_jobs(*one.store, {other, {{"a", ""}}});
  CHECK(one.load({offer("a")}).adopted.at(0).progress == batch.changes[0].progress);
  CHECK(lines(one.reader().history({.failures = true})) == Names{"a:5 failed"});
  CHECK(counts(one.reader().tally({at(0), at(1800)}, "a")) == Names{"0: 1199 ok", "0: 1 failed"});
  CHECK_FALSE(one.reader().job("left"));
}

TEST_CASE_METHOD(StateFile, "a migration that fails changes nothing") {
  sql(content_of("tests/store/state-version-1.sql") + "CREATE TABLE sched_counts (in_the_way)");
  const std::string before = sql("SELECT group_concat(sql) FROM sqlite_master");
  CHECK(failure([&] { return store::open(path); }) != "no error");
  CHECK(sql("SELECT group_concat(sql) FROM sqlite_master") == before);
  CHECK(store::open_reader(path)->summaries().at(0).last == Outcome::interrupted);
}

TEST_CASE_METHOD(StateFile, "a plan's job is dropped 400 days after it left, with all that is its own") {
  {
    Scheduler one(path);
    for (const JobRow& row : one.load({offer("old", 1), offer("recent", 2)}).adopted) {
      one.commit({.records = {record(row, 1, Outcome::ok)}, .retired = {row.definition.name}});
    }
  }
  sql("UPDATE sched_jobs SET retired = retired - 86400000 * CASE name WHEN 'old' THEN 401 ELSE 399 END");
  Scheduler one(path);
  one.load({});
  CHECK(lines(one.reader().history({})) == Names{"recent:1 ok"});
  for (const std::string table : {"jobs", "runs", "standings", "timings"}) {
    CHECK(sql("SELECT count(*) FROM sched_" + table) == "1");
  }
}

TEST_CASE_METHOD(StateFile, "the timings that edits leave behind do not pile up") {
  for (std::uint64_t hash = 1; hash <= 9; ++hash) {
    Scheduler(path).load(plan(3, hash));
    CHECK(std::stoi(sql("SELECT count(*) FROM sched_timings")) <= 3);
    CHECK(*store::open_reader(path)->job("job0")->definition.timing == *offer("", hash).definition.timing);
  }
}

TEST_CASE_METHOD(StateFile, "a file of version 1 opens") {
  sql(content_of("tests/store/state-version-1.sql"));
  CHECK(names(store::open_reader(path)->jobs()) == Names{"Backup", "reminder"});

  Scheduler one(path);
  const Update update = one.load({offer("Backup", 1, 99)});
  REQUIRE(names(update.adopted) == Names{"Backup", "reminder"});
  CHECK(update.adopted[0].progress == Progress{1, at(0), at(2), {2, 0}, 2, true, false});
  CHECK(update.adopted[1].definition.added.unpack() == added("").definition.added.unpack());
  Timing timing = *added("").definition.timing;
  timing.language = 1;
  CHECK(*update.adopted[1].definition.timing == timing);
  CHECK(lines(update.interrupted) == Names{"Backup:2 interrupted"});
  CHECK(one.reader().job("gone")->retired);
  CHECK(
      one.reader().history({.job = "backup", .number = 1, .details = true}).at(0).result ==
      RunResult{Outcome::failed, 3, 1, "exit 3", "no tape\n", {{"%backup", 1, at(1), at(2), Outcome::failed, 3, "x"}}});
}

}  // namespace sched::store_tests
