// What restarts, reloads, edits and orders do to a job.
#include <fmt/format.h>

#include "runtime/rig.hpp"
#include "support/catch.hpp"

namespace sched::testing {
namespace {

using namespace std::chrono_literals;
using Kind = runtime::Command::Kind;
using Load = runtime::Loop::Load;
using Status = runtime::CommandResult::Status;

/// A job must come through each of these in the same way.
enum class Passage { reload_in_memory, reload, restart };

class Moving : public Rig {
 public:
  explicit Moving(Passage passage)
      : Rig(passage == Passage::reload_in_memory ? State::memory : State::sqlite), passage_(passage) {}

  void go_on_with(const std::string& plan) {
    if (passage_ == Passage::restart) crash();
    load(plan);
  }

 private:
  Passage passage_;
};

TEST_CASE("a named job keeps its start and its count") {
  Moving rig(GENERATE(Passage::reload_in_memory, Passage::reload, Passage::restart));
  rig.load("a: every 7 s from now 4 times do quick");
  rig.clock().advance(10s);
  rig.go_on_with("a: every 7 s from now 4 times do quick");
  rig.clock().advance(5s);

  SECTION("through a spell out of the plan, which is not missed") {
    rig.go_on_with("other: every day do quick");
    rig.clock().advance(20s);
    rig.go_on_with("A: every 7 s from now 4 times do quick missed all");
    rig.clock().advance(1h);
    CHECK(rig.history("a") ==
          Lines{"00:00:07 ok", "00:00:14 ok", "00:00:21..00:00:35 3 skipped removed", "00:00:42 ok", "00:00:49 ok"});
  }
  SECTION("through an edit, which does not fire for the past") {
    rig.clock().advance(4s);
    rig.go_on_with("a: every 4 s from now 3 times do quick missed all");
    rig.clock().advance(1h);
    CHECK(rig.history("a") == Lines{"00:00:07 ok", "00:00:14 ok", "00:00:20 ok"});
  }
  CHECK(rig.loop().idle());
}

TEST_CASE("a finished one-off stays finished, and an edited one starts anew") {
  Moving rig(GENERATE(Passage::reload_in_memory, Passage::reload, Passage::restart));
  rig.load("a: in 5 s do quick");
  rig.clock().advance(10s);
  rig.go_on_with("a: in 5 s do broken");
  CHECK(rig.loop().idle());
  rig.go_on_with("a: in 6 s do quick");
  rig.clock().advance(10s);
  CHECK(rig.history("a") == Lines{"00:00:05 ok", "00:00:16 ok"});
}

TEST_CASE("the run of a one-off that an edit takes out uses up none of a new rule's times") {
  Moving rig(GENERATE(Passage::reload_in_memory, Passage::reload, Passage::restart));
  rig.load("a: in 5 s also every day at 12:00 do quick");
  rig.clock().advance(10s);
  rig.go_on_with("a: every minute 2 times do quick");
  rig.clock().advance(10min);
  CHECK(rig.history("a") == Lines{"00:00:05 ok", "00:01:00 ok", "00:02:00 ok"});
}

TEST_CASE("a new jitter does not run the same occurrence again") {
  Moving rig(GENERATE(Passage::reload, Passage::restart));
  rig.load("a: every day at 01:00 do quick");
  rig.clock().advance(1h);
  rig.go_on_with("a: every day at 01:00 do quick jitter 10 h");
  rig.clock().advance(23h);
  CHECK(rig.history("a") == Lines{"01:00:00 ok"});
}

TEST_CASE("a fresh load starts jobs over") {
  Rig rig;
  rig.load("a: every 10 s 1 times do quick");
  rig.clock().advance(1min);
  rig.crash();
  rig.load("a: every 10 s 1 times do quick", Load::fresh);
  rig.clock().advance(1min);
  CHECK(rig.history("a") == Lines{"00:00:10 ok", "00:01:10 ok"});
}

TEST_CASE("a reload leaves a running job alone, also one that leaves the plan and comes back") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every 10 s do slow");
  rig.clock().advance(10s);
  rig.load("b: every day do quick");
  rig.load("a: every 10 s do slow on-failure alert");
  rig.clock().advance(10s);
  CHECK(rig.going() == 1);
  rig.finish();
  CHECK(rig.history("a") == Lines{"00:00:10 ok", "00:00:20 skipped overlap"});
  CHECK(rig.starts() == Lines{"a 00:00:10"});
}

TEST_CASE("a run that is going is found by its job and number") {
  Rig rig;
  rig.load("a: every 10 s do slow overlap allow\nb: every 20 s do slow\nidle: every day do quick");
  rig.clock().advance(20s);
  const auto second = rig.loop().live_run("A", 2);
  REQUIRE(second);
  CHECK(rig.loop().live_run("a", 1) != second);
  CHECK(rig.loop().live_run("b", 1));
  for (const char* job : {"b", "idle", "other"}) CHECK_FALSE(rig.loop().live_run(job, 2));
  rig.finish("b");
  CHECK_FALSE(rig.loop().live_run("b", 1));
}

TEST_CASE("`at startup` runs at each start and not at a reload") {
  Rig rig;
  rig.load("a: at startup do quick");
  rig.load("a: at startup do quick\nb: at startup do quick");
  rig.crash();
  rig.load("a: at startup do quick");
  CHECK(rig.starts() == Lines{"a 00:00:00", "a 00:00:00"});
}

TEST_CASE("a pause lasts through restarts, and its occurrences are one record") {
  Moving rig(GENERATE(Passage::reload_in_memory, Passage::reload, Passage::restart));
  rig.load("a: every 10 s 2 times do quick missed all");
  rig.clock().advance(15s);
  CHECK(rig.command(Kind::pause, "a").status == Status::done);
  rig.go_on_with("a: every 10 s 2 times do quick missed all");
  CHECK_FALSE(rig.clock().alarm());
  CHECK_FALSE(rig.loop().idle());
  rig.clock().advance(30s);
  CHECK(rig.command(Kind::resume, "a").next == at("2027-01-04T00:00:50Z"));
  rig.clock().advance(1h);
  CHECK(rig.history("a") == Lines{"00:00:10 ok", "00:00:20..00:00:40 3 skipped paused", "00:00:50 ok"});
}

TEST_CASE("an added job outlasts reloads and restarts") {
  Moving rig(GENERATE(Passage::reload_in_memory, Passage::reload, Passage::restart));
  rig.load("a: every day do quick");
  const auto result = rig.add("in 1 h do quick");
  CHECK(result.next == at("2027-01-04T01:00:00Z"));
  CHECK(rig.add("in 1 h do quick").job != result.job);
  rig.clock().advance(30min);
  rig.go_on_with("b: every day do quick");
  rig.clock().advance(30min);
  CHECK(rig.history(result.job) == Lines{"01:00:00 ok"});
}

TEST_CASE("a job of the plan that takes an added job's name says so, and inherits nothing") {
  Moving rig(GENERATE(Passage::reload_in_memory, Passage::reload, Passage::restart));
  rig.load("other: every day do quick");
  rig.add("a: every 10 s 2 times do broken");
  rig.clock().advance(10s);
  rig.command(Kind::pause, "a");
  rig.go_on_with("a: every 5 s 2 times do quick");
  rig.clock().advance(1min);
  CHECK(rig.log == Lines{"the plan's job 'a' takes the place of the added job of that name"});
  CHECK(rig.history("a") == Lines{"00:00:10 failed", "00:00:15 ok", "00:00:20 ok"});
}

TEST_CASE("an added job that can no longer run keeps its name until another takes it") {
  Rig rig;
  rig.load("");
  rig.add("a: every day do quick");
  rig.crash();
  rig.added_jobs_compile = false;
  rig.load("");
  rig.added_jobs_compile = true;
  CHECK(rig.add("a: in 5 s do quick").status == Status::refused);
  if (GENERATE(true, false)) {
    CHECK(rig.add("a: in 5 s do quick", true).status == Status::done);
  } else {
    rig.load("a: in 5 s do quick");
    CHECK(rig.log.back() == "the plan's job 'a' takes the place of the added job of that name");
  }
  rig.clock().advance(5s);
  CHECK(rig.starts() == Lines{"a 00:00:05"});
}

TEST_CASE("a one-off that is moved while its run waits runs at the new time") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.max_running = 1;
  rig.load("hog: in 1 s do slow\na: in 5 s do quick");
  rig.clock().advance(10s);
  rig.load("hog: in 1 s do slow\na: in 20 s do quick");
  rig.finish();
  rig.clock().advance(1min);
  CHECK(rig.history("a") == Lines{"00:00:05 skipped removed", "00:00:30 ok"});
}

TEST_CASE("a one-off's run that waits through an edit uses up none of a new rule's times") {
  const auto [old_rules, first] = GENERATE(table<std::string, std::string>(
      {{"in 5 s", "00:00:05 skipped removed"}, {"in 5 s also every day at 12:00", "00:00:05 ok"}}));
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.max_running = 1;
  rig.load("hog: in 1 s do slow\na: " + old_rules + " do quick");
  rig.clock().advance(10s);
  rig.load("hog: in 1 s do slow\na: every minute 2 times do quick");
  rig.finish();
  rig.clock().advance(10min);
  CHECK(rig.history("a") == Lines{first, "00:01:00 ok", "00:02:00 ok"});
}

TEST_CASE("a run that waits through an edit and a stop is accounted for") {
  Rig rig;
  rig.load("a: every 10 s do slow overlap queue");
  rig.clock().advance(25s);
  rig.load("a: every hour do slow overlap queue");
  rig.loop().stop(30s);
  rig.finish();
  CHECK(rig.history("a") == Lines{"00:00:10 ok", "00:00:20 missed down"});
}

TEST_CASE("the occurrences of a pause are recorded when the job is edited or taken out") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every 10 s do quick");
  rig.command(Kind::pause, "a");
  rig.clock().advance(35s);
  rig.load(GENERATE("a: every hour do quick", "b: every hour do quick"));
  CHECK(rig.history("a") == Lines{"00:00:10..00:00:30 3 skipped paused"});
}

TEST_CASE("a job that is planned, removed and planned again before the store answers runs as last planned") {
  Rig rig;
  rig.load("");
  rig.store_fails = true;
  rig.load("a: in 5 s do broken", Load::add);
  rig.loop().unload("a");
  rig.load("a: in 20 s do quick", Load::add);
  rig.store_fails = false;
  rig.clock().advance(1min);
  CHECK(rig.history("a") == Lines{"00:00:20 ok"});
}

TEST_CASE("a host's jobs that say the same are told apart, and old ones are let go") {
  Rig rig(Rig::State::memory);
  std::string many;
  for (int job = 0; job < 10'000; ++job) many += fmt::format("j{}: in 20 s do quick\n", job);
  rig.load("first: in 5 s do quick\n" + many, Load::add);
  for (int job = 0; job < 20; ++job) rig.load("every day do quick", Load::add);
  rig.clock().advance(1min);
  CHECK(rig.loop().jobs().size() == 10'020);
  CHECK(rig.history("first").empty());
  rig.load("first: in 5 s do quick", Load::add);
  rig.clock().advance(5s);
  CHECK(rig.history("first") == Lines{"00:01:05 ok"});
}

TEST_CASE("orders that cannot be carried out say why") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every day do quick");
  rig.add("b: in 1 h do quick");
  rig.add("done: in 1 s do quick");
  rig.clock().advance(1s);
  const auto says = [](const runtime::CommandResult& result) {
    return fmt::format("{} {}", static_cast<int>(result.status), result.message);
  };
  CHECK(says(rig.add("a: in 1 s do quick", true)) == "2 the plan has a job named 'a'; edit it there");
  CHECK(says(rig.add("B: in 1 s do quick")) ==
        "2 there is already a job named 'b'; sched add --replace can put this one in its place");
  CHECK(says(rig.add("0 0 30 2 * do quick")) == "2 this job would never run");
  CHECK(rig.add("every tusday do quick").reports.size() == 1);
  CHECK(says(rig.command(Kind::remove, "a")) == "2 'a' is in the plan: take it out there, or pause it");
  CHECK(says(rig.command(Kind::remove, "done")) == "1 'done' is already done");
  CHECK(says(rig.command(Kind::pause, "c")) == "1 there is no job named 'c'");

  CHECK(says(rig.add("b: in 2 s do quick", true)) == "0 ");
  CHECK(says(rig.add("done: in 1 h do quick")) == "0 ");
  CHECK(says(rig.command(Kind::remove, "done")) == "0 ");
  rig.clock().advance(2h);
  CHECK(rig.starts() == Lines{"done 00:00:01", "b 00:00:03"});
}

TEST_CASE("a host's loads add up, and a job that is done or unloaded starts over") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("in 5 s do quick\na: in 5 s do quick\nb: in 5 s do quick", Load::add);
  rig.load("in 5 s do quick", Load::add);
  CHECK(rig.loop().unload("b"));
  rig.clock().advance(5s);
  CHECK(rig.starts().size() == 3);
  CHECK_FALSE(rig.loop().unload("b"));
  rig.load("a: in 5 s do quick\nb: in 5 s do quick", Load::add);
  rig.clock().advance(5s);
  CHECK(rig.history("a") == Lines{"00:00:05 ok", "00:00:10 ok"});
  CHECK(rig.history("b") == Lines{"00:00:10 ok"});
}

TEST_CASE("many jobs that come and go are each found by name, and old added ones are let go") {
  Rig rig(Rig::State::memory);
  rig.load("");
  rig.add("boot: at startup do quick");
  for (int job = 0; job < 1500; ++job) rig.add(fmt::format("j{}: in {} s do quick", job, 1 + job % 50));
  for (int job = 0; job < 1500; job += 5)
    REQUIRE(rig.command(Kind::remove, fmt::format("j{}", job)).status == Status::done);
  for (int job = 0; job < 1500; ++job) REQUIRE(rig.loop().job(fmt::format("J{}", job)).has_value() == (job % 5 != 0));
  rig.clock().advance(1min);
  CHECK(rig.requests.size() == 1200);
  CHECK(rig.loop().jobs().size() == 1001);
  CHECK(rig.loop().job("boot"));
}

}  // namespace
}  // namespace sched::testing
