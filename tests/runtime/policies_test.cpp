// Overlap, places, counts, handlers, stopping and a failing store.
#include "runtime/rig.hpp"
#include "sched/runtime/policy.hpp"
#include "support/catch.hpp"

namespace sched::testing {
namespace {

using namespace std::chrono_literals;
using runtime::Outcome;
using Kind = runtime::Command::Kind;

TEST_CASE("overlap is a function of the policy and the job's runs") {
  using ast::Overlap;
  using runtime::policy::Admission;
  const auto [overlap, going, waiting, admission] = GENERATE(table<Overlap, std::size_t, std::size_t, Admission>({
      {Overlap::skip, 0, 0, Admission::run},
      {Overlap::skip, 1, 0, Admission::skip},
      {Overlap::skip, 0, 1, Admission::skip},
      {Overlap::queue, 1, 0, Admission::run},
      {Overlap::queue, 1, 1, Admission::skip},
      {Overlap::allow, 9, 9, Admission::run},
      {Overlap::allow, 9, 1001, Admission::skip},
      {Overlap::replace, 0, 0, Admission::run},
      {Overlap::replace, 1, 1, Admission::replace},
  }));
  CHECK(runtime::policy::admit(overlap, {going, waiting}) == admission);
}

TEST_CASE("each overlap policy accounts for every occurrence") {
  const auto [option, expected] = GENERATE(table<std::string, Lines>({
      {"", {"00:00:10 ok", "00:00:20 skipped overlap", "00:00:30 skipped overlap", "00:00:40 skipped overlap"}},
      {"overlap queue", {"00:00:10 ok", "00:00:20 ok", "00:00:30..00:00:40 2 skipped overlap"}},
      {"overlap allow", {"00:00:10 ok", "00:00:20 ok", "00:00:30 ok", "00:00:40 ok"}},
      {"overlap replace", {"00:00:10 interrupted", "00:00:20 interrupted", "00:00:30 interrupted", "00:00:40 ok"}},
  }));
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every 10 s do slow " + option);
  rig.clock().advance(45s);
  while (rig.going() > 0) rig.finish();
  CHECK(rig.history("a") == expected);
}

TEST_CASE("only a run that starts uses up N times") {
  Rig rig;
  rig.load("a: every 10 s 2 times do slow");
  rig.clock().advance(25s);
  rig.finish();
  rig.command(Kind::trigger, "a");
  rig.finish();
  rig.clock().advance(1h);
  rig.finish();
  CHECK(rig.history("a") == Lines{"00:00:10 ok", "00:00:20 skipped overlap", "00:00:25 ok trigger", "00:00:30 ok"});
  CHECK(rig.loop().idle());
}

TEST_CASE("an occurrence waits for a triggered run and is not skipped by it") {
  Rig rig;
  rig.load("a: every 10 s do slow");
  CHECK(rig.command(Kind::trigger, "a").run == 1);
  rig.clock().advance(15s);
  CHECK(rig.going() == 1);
  rig.finish();
  CHECK(rig.history("a") == Lines{"00:00:00 ok trigger", "00:00:10 running"});
}

TEST_CASE("a trigger that waits gets the outcome") {
  Rig rig;
  rig.load("a: every day do broken");
  const auto result = rig.submit({.kind = Kind::trigger, .job = "A", .wait = true});
  CHECK(result.outcome == Outcome::failed);
  CHECK(result.status == runtime::CommandResult::Status::failed);
}

TEST_CASE("runs past max_running wait their turn, unclaimed, so a crash loses none") {
  const std::string plan = "a: in 10 s do slow\nb: in 10 s do slow\nc: in 10 s do slow";
  Rig rig;
  rig.max_running = 1;
  rig.load(plan);
  rig.clock().advance(5min);
  rig.finish();
  CHECK(rig.starts() == Lines{"a 00:00:10", "b 00:00:10"});
  CHECK(rig.history("c").empty());
  rig.crash();
  rig.load(plan);
  CHECK(rig.starts() == Lines{"c 00:00:10"});
  CHECK(rig.history("b") == Lines{"00:00:10 interrupted"});
}

TEST_CASE("on-success and on-failure follow the runs that they are for") {
  Rig rig;
  rig.load("a: every 10 s do slow on-success alert on-failure alert");
  rig.clock().advance(10s);
  rig.finish();
  rig.clock().advance(10s);
  rig.finish(Outcome::timed_out);
  CHECK(rig.starts() == Lines{"a 00:00:10", "a 00:00:10 told ok", "a 00:00:20", "a 00:00:20 told timed-out"});
  rig.clock().advance(90s);
  CHECK(rig.starts() == Lines{"a 00:00:30", "a 00:01:00 told skipped"});
  rig.crash();
  rig.load("a: every 10 s do slow on-failure alert");
  CHECK(rig.starts() == Lines{"a 00:00:30 told interrupted"});
}

TEST_CASE("on-failure hears, once, of skips behind a queued run while the one before it hangs") {
  Rig rig;
  rig.load("a: every 10 s do slow overlap queue on-failure alert");
  rig.clock().advance(75s);
  CHECK(rig.starts() == Lines{"a 00:00:10", "a 00:00:50 told skipped"});
  rig.finish();
  CHECK(rig.starts() == Lines{"a 00:00:20"});
  CHECK(rig.history("a") == Lines{"00:00:10 ok", "00:00:20 running", "00:00:30..00:01:10 5 skipped overlap"});
}

TEST_CASE("a one-off that a stop leaves waiting is not finished, and runs at the next start") {
  const std::string plan = "hog: in 1 s do slow\na: in 5 s do quick";
  Rig rig;
  rig.max_running = 1;
  rig.load(plan);
  rig.clock().advance(10s);
  rig.loop().stop(30s);
  rig.finish();
  CHECK(rig.loop().job("a")->state == runtime::JobState::scheduled);
  rig.crash();
  rig.load(plan);
  CHECK(rig.history("a") == Lines{"00:00:05 ok catch-up"});
}

TEST_CASE("a stop starts no more runs, and waits out the grace") {
  Rig rig;
  rig.load("a: every 10 s do quick\nb: in 10 s do slow\nc: in 10 s do slow on-failure alert");
  rig.clock().advance(10s);
  rig.starts();
  rig.loop().stop(30s);
  rig.clock().advance(29s);
  rig.finish();
  CHECK_FALSE(rig.loop().idle());
  if (GENERATE(true, false)) {
    rig.clock().advance(1s);
  } else {
    rig.loop().stop(30s);
    rig.clock().settle();
  }
  CHECK(rig.loop().idle());
  CHECK(rig.history("b") == Lines{"00:00:10 ok"});
  CHECK(rig.history("c") == Lines{"00:00:10 interrupted"});
  CHECK(rig.starts() == Lines{"c 00:00:10 told interrupted"});
}

TEST_CASE("while the store fails no run starts, and work resumes when it does") {
  Rig rig;
  rig.load("a: every 10 s 3 times do quick\nb: in 20 s do quick");
  rig.clock().advance(10s);
  rig.store_fails = true;
  rig.clock().advance(5min);
  CHECK(rig.starts() == Lines{"a 00:00:10"});
  CHECK(rig.loop().health().store_failure == "the disk is full");
  CHECK(rig.command(Kind::pause, "a").message == "the store is failing: the disk is full");

  rig.store_fails = false;
  rig.clock().advance(1min);
  CHECK(rig.log == Lines{"no run can start, since the store is failing: the disk is full", "the store works again"});
  CHECK(rig.history("a") == Lines{"00:00:10 ok", "00:00:20 missed late", "00:00:30..00:05:00 28 missed late",
                                  "00:05:10 ok", "00:05:20 ok"});
  CHECK(rig.history("b") == Lines{"00:00:20 ok"});
}

TEST_CASE("a stop does not wait for a store that is failing") {
  Rig rig;
  rig.load("a: every 10 s do quick");
  rig.store_fails = true;
  rig.clock().advance(15s);
  rig.loop().stop(30s);
  rig.clock().settle();
  CHECK(rig.loop().idle());
}

}  // namespace
}  // namespace sched::testing
