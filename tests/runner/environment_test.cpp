#include <pwd.h>

#include <atomic>
#include <cerrno>

#include "runner/rig.hpp"

namespace {

std::atomic<int> look_ups = 0;
std::atomic<bool> directory_hangs = false;

}  // namespace

/// Stands in for the C library's: a directory server that may hang, and then fails.
extern "C" int getpwnam_r(const char* /*name*/, passwd* /*entry*/, char* /*buffer*/, size_t /*size*/, passwd** found) {
  ++look_ups;
  directory_hangs.wait(true);
  *found = nullptr;
  return EIO;
}

namespace sched::testing {

TEST_CASE_METHOD(RunnerRig, "an account that does not come holds up only its own jobs, and only one thread") {
  const auto other = request("[]");
  preamble = "user slow";
  const auto asked = request("[] timeout 1 s");
  look_ups = 0;
  directory_hangs = true;
  for (int round = 0; round < 3; ++round) {
    const auto started = start(asked);
    until([] { return look_ups > 0; });
    CHECK(summary(finish(start(other))) == "ok");
    clock.advance(1s);
    CHECK(summary(finish(started)) == "timed-out: timed out after 1 s");
  }
  const auto stopped = start(asked);
  stopped->run->stop(runtime::Run::Force::terminate, "bye");
  CHECK(summary(finish(stopped)) == "interrupted: bye");

  const auto patient = start(asked);
  CHECK(look_ups == 1);
  directory_hangs = false;
  directory_hangs.notify_all();
  CHECK(summary(finish(patient)) == "failed: cannot look up the user 'slow': Input/output error");
  CHECK(look_ups == 2);
}

TEST_CASE_METHOD(RunnerRig, "a runner does not wait for an account that does not come") {
  preamble = "user slow";
  const auto asked = request("[]");
  look_ups = 0;
  directory_hangs = true;
  auto started = start(asked);
  until([] { return look_ups > 0; });
  started.reset();
  runner.reset();

  const auto holders = asked.spec->task->scope.use_count();
  directory_hangs = false;
  directory_hangs.notify_all();
  until([&] { return asked.spec->task->scope.use_count() < holders; });
}

}  // namespace sched::testing
