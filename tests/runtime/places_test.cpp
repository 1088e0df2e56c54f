// Triggers that wait, retries, and the places that jobs share.
#include "runtime/rig.hpp"
#include "sched/runtime/policy.hpp"
#include "support/catch.hpp"

namespace sched::testing {
namespace {

using namespace std::chrono_literals;
using Kind = runtime::Command::Kind;
using Rest = runtime::RunRequest::Rest;

TEST_CASE("a trigger that waits its turn is visible, and outlasts a stop, a crash and an edit") {
  Rig rig;
  rig.load("a: in 1 s do slow");
  rig.clock().advance(2s);
  CHECK(rig.command(Kind::trigger, "a").run == 0);
  CHECK(rig.loop().job("a")->waiting == 1);
  if (GENERATE(false, true)) {
    rig.loop().stop(0s);
    rig.clock().settle();
  }
  rig.crash();
  rig.clock().advance(24h);
  rig.load(GENERATE("a: in 1 s do slow", "a: every year do slow"));
  rig.finish();
  CHECK(rig.history("a") == Lines{"00:00:01 interrupted", "00:00:02 ok trigger"});
}

TEST_CASE("a trigger that waits for a job that is removed has a record") {
  Rig rig;
  rig.load("a: in 1 s do slow");
  rig.clock().advance(2s);
  rig.command(Kind::trigger, "a");
  rig.load("b: every day do quick");
  CHECK(rig.history("a") == Lines{"00:00:01 running", "00:00:02 skipped removed"});
}

TEST_CASE("a pause holds back a step's trigger, and not the command's") {
  Rig rig;
  rig.load("a: every day do quick");
  rig.command(Kind::pause, "a");
  rig.submit({.kind = Kind::trigger, .job = "a", .from_job = true});
  rig.command(Kind::trigger, "a");
  CHECK(rig.history("a") == Lines{"00:00:00 skipped paused", "00:00:00 ok trigger"});
}

TEST_CASE("a job's further runs leave places for other jobs") {
  const auto [size, free, held, others, may] =
      GENERATE(table<std::size_t, std::size_t, std::size_t, std::size_t, bool>({{1, 1, 0, 9, true},
                                                                                {1, 0, 0, 9, false},
                                                                                {2, 1, 1, 0, true},
                                                                                {2, 1, 1, 1, false},
                                                                                {100, 26, 74, 99, true},
                                                                                {100, 25, 75, 99, false},
                                                                                {100, 25, 3, 99, true},
                                                                                {100, 3, 97, 2, true}}));
  CHECK(runtime::policy::may_take_place(size, free, held, others) == may);
}

TEST_CASE("a hanging `overlap allow` job starves no other, and the log names it") {
  Rig rig;
  rig.max_running = 8;
  rig.load("hog: every second do slow overlap allow\nb: every 20 s do quick");
  rig.clock().advance(1min);
  CHECK(rig.going() == 7);
  CHECK(rig.history("b") == Lines{"00:00:20 ok", "00:00:40 ok", "00:01:00 ok"});
  CHECK(rig.log == Lines{"'hog' waits for one of the 8 places of --max-running; 'hog' holds 7"});
}

TEST_CASE("a run that waits to retry holds no place, and needs one to go on") {
  Rig rig;
  rig.max_running = 1;
  rig.load("a: in 1 s do slow retry 1\nb: in 2 s do slow");
  rig.clock().advance(3s);
  FakeRun& resting = rig.oldest_run();
  resting.request.on_rest(Rest::begins);
  rig.clock().settle();
  CHECK(rig.starts() == Lines{"a 00:00:01", "b 00:00:02"});
  resting.request.on_rest(Rest::ends);
  rig.clock().settle();
  CHECK(resting.resumed == 0);
  rig.newest_run().end(runtime::Outcome::ok);
  rig.clock().settle();
  CHECK(resting.resumed == 1);
}

TEST_CASE("an added job is compiled while the loop is free, at an add, a reload and a restart") {
  Rig rig;
  std::size_t compiled = 0;
  // The loop's lock is not recursive, so this would never return under it.
  rig.on_compile = [&] { compiled += rig.loop().health().running + 1; };
  rig.load("");
  rig.add("a: every day do quick");
  rig.load("b: every day do quick");
  rig.crash();
  rig.load("");
  CHECK(compiled == 3);
}

TEST_CASE("a job that is paused or removed makes no more attempts") {
  Rig rig;
  rig.load("a: every 10 s do slow retry 5");
  rig.add("b: in 11 s do slow retry 5");
  rig.clock().advance(11s);
  CHECK(rig.oldest_run().retries);
  if (GENERATE(false, true)) {
    rig.command(Kind::pause, "a");
  } else {
    rig.load("");
  }
  CHECK_FALSE(rig.oldest_run().retries);
  CHECK(rig.newest_run().retries);
  rig.command(Kind::remove, "b");
  CHECK_FALSE(rig.newest_run().retries);
}

}  // namespace
}  // namespace sched::testing
