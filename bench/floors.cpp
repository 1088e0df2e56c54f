// What no scheduler can beat, in milliseconds.
//   floors timer N         how late a bare timerfd wakes, at each of N whole seconds
//   floors timer N FILE    the same, after one durable SQLite commit
//   floors commit N FILE   each of N durable SQLite commits in a row
//   floors spawn N         N times posix_spawn of /bin/true, until all have exited
#include <fmt/format.h>
#include <spawn.h>
#include <sqlite3.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <string>

namespace {

using namespace std::chrono_literals;
using std::chrono::system_clock;

/// A statement that changes one row of a new database. Null if that cannot be made.
sqlite3_stmt* prepare_claim(const char* file) {
  sqlite3* database = nullptr;
  sqlite3_stmt* claim = nullptr;
  sqlite3_open(file, &database);
  sqlite3_exec(database, "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE t AS SELECT 0 AS n", nullptr,
               nullptr, nullptr);
  sqlite3_prepare_v2(database, "UPDATE t SET n = n + 1", -1, &claim, nullptr);
  return claim;
}

bool commit(sqlite3_stmt* claim) { return sqlite3_step(claim) == SQLITE_DONE && sqlite3_reset(claim) == SQLITE_OK; }

bool time_commits(int samples, const char* file) {
  sqlite3_stmt* claim = prepare_claim(file);
  for (int sample = 0; sample < samples; ++sample) {
    const auto began = system_clock::now();
    if (!commit(claim)) return false;
    fmt::print("{}\n", (system_clock::now() - began) / 1.0ms);
  }
  return true;
}

bool time_timer(int samples, const char* file) {
  sqlite3_stmt* claim = file != nullptr ? prepare_claim(file) : nullptr;
  const int timer = timerfd_create(CLOCK_REALTIME, 0);
  for (int sample = 0; sample < samples; ++sample) {
    const auto due = std::chrono::ceil<std::chrono::seconds>(system_clock::now());
    const itimerspec setting{.it_value = {.tv_sec = due.time_since_epoch().count()}};
    timerfd_settime(timer, TFD_TIMER_ABSTIME, &setting, nullptr);
    std::uint64_t expiries = 0;
    if (read(timer, &expiries, sizeof expiries) < 0) return false;
    if (file != nullptr && !commit(claim)) return false;
    fmt::print("{}\n", (system_clock::now() - due) / 1.0ms);
  }
  return true;
}

bool time_spawns(int count) {
  std::string program = "/bin/true";
  const std::array<char*, 2> arguments{program.data(), nullptr};
  const auto began = system_clock::now();
  for (int spawned = 0; spawned < count; ++spawned) {
    if (posix_spawn(nullptr, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0) return false;
  }
  while (wait(nullptr) > 0) continue;
  fmt::print("{}\n", (system_clock::now() - began) / 1.0ms);
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const int count = std::stoi(argv[2]);
  if (argv[1] == std::string{"commit"}) return time_commits(count, argv[3]) ? 0 : 1;
  return (argv[1] == std::string{"spawn"} ? time_spawns(count) : time_timer(count, argv[3])) ? 0 : 1;
}
