// `manual`, `D after each run` and `D after startup`, through all that can befall a job.
#include <map>

#include "runtime/rig.hpp"
#include "support/catch.hpp"

namespace sched::testing {
namespace {

using namespace std::chrono_literals;
using HeadCommand = runtime::Command::Kind;

TEST_CASE("a manual job runs only when triggered, and is never done") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: manual do quick\nb: after a do quick");
  rig.clock().advance(1h);
  CHECK(rig.starts().empty());
  CHECK_FALSE(rig.clock().alarm());
  rig.command(HeadCommand::trigger, "a");
  CHECK(rig.starts() == Lines{"a 01:00:00", "b 01:00:00"});
  CHECK_FALSE(rig.loop().idle());
  CHECK_FALSE(rig.loop().job("a")->next);
  CHECK(rig.add("c: manual do quick").status == runtime::CommandResult::Status::done);
  CHECK(rig.command(HeadCommand::remove, "c").status == runtime::CommandResult::Status::done);
}

TEST_CASE("`after each run` counts from the end of any run, and skips nothing meanwhile") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: 10 mn after each run do slow");
  rig.clock().advance(1h);
  CHECK(rig.loop().job("a")->state == runtime::JobState::running);
  rig.finish(runtime::Outcome::failed);
  rig.clock().advance(5min);
  rig.command(HeadCommand::trigger, "a");
  rig.clock().advance(20min);
  rig.finish();
  rig.clock().advance(11min);
  CHECK(rig.history("a") == Lines{"00:10:00 failed", "01:05:00 ok trigger", "01:35:00 running"});
}

TEST_CASE("`after each start` counts from the start, and follows a long run at once") {
  Rig rig;
  rig.load("a: 10 mn after each start do slow");
  rig.clock().advance(13min);
  rig.finish();
  rig.clock().advance(47min);
  rig.finish();
  rig.clock().advance(1s);
  CHECK(rig.history("a") == Lines{"00:10:00 ok", "00:20:00 ok", "01:00:00 running"});
}

TEST_CASE("the wait goes on through a restart, runs once if it is over, and begins anew after a crash in a run") {
  const std::string plan = "a: 10 mn after each run do slow";
  Rig rig;
  const auto down_for = [&](Duration time) {
    rig.crash();
    rig.clock().advance(time);
    rig.load(plan);
  };
  rig.load(plan);
  rig.clock().advance(12min);
  rig.finish();
  down_for(5min);
  rig.clock().advance(6min);
  rig.finish();
  down_for(3h);
  down_for(7min);
  rig.clock().advance(11min);
  CHECK(rig.history("a") == Lines{"00:10:00 ok", "00:22:00 ok", "00:33:00 interrupted catch-up", "03:40:00 running"});
}

TEST_CASE("an edit keeps the wait's beginning, unless the new wait would be over") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: 1 h after each run do quick");
  rig.clock().advance(70min);
  rig.load("a: 30 mn after each run do quick");
  rig.clock().advance(40min);
  rig.load("a: 5 mn after each run do quick");
  rig.clock().advance(6min);
  rig.load("a: manual do quick");
  rig.clock().advance(1h);
  CHECK(rig.history("a") == Lines{"01:00:00 ok", "01:30:00 ok", "01:55:00 ok"});
}

TEST_CASE("a pause skips one run, and the wait begins at its end") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: 10 mn after each run do quick");
  rig.command(HeadCommand::pause, "a");
  rig.clock().advance(1h);
  rig.command(HeadCommand::resume, "a");
  rig.clock().advance(11min);
  CHECK(rig.history("a") == Lines{"00:10:00 skipped paused", "01:10:00 ok"});
}

TEST_CASE("`after each run` keeps to its sets and its count, and takes its followers along") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: 10 mn after each run not 00:15 - 00:45 2 times do quick\nb: after a do quick");
  rig.clock().advance(5h);
  CHECK(rig.starts() == Lines{"a 00:10:00", "b 00:10:00", "a 00:50:00", "b 00:50:00"});
  CHECK(rig.loop().idle());
}

TEST_CASE("jitter lengthens each wait after a run, by less than the wait, and through a restart") {
  const std::string plan = "a: 10 mn after each run do quick jitter 1 h\nb: after a do quick";
  Rig rig;
  rig.load(plan);
  Instant last = at("2027-01-04T00:00:00Z");
  for (int run = 0; run < 5; ++run) {
    const Instant due = rig.loop().job("a")->next.value();
    CHECK(due - last > 10min + 1ms);
    CHECK(due - last <= 20min);
    rig.clock().advance(10min + 1ms);
    rig.crash();
    rig.load(plan);
    CHECK(rig.loop().job("a")->next == due);
    rig.clock().advance(due - last - 10min - 1ms);
    last = due;
  }
  CHECK(rig.history("a").size() == 5);
  CHECK(rig.history("b") == rig.history("a"));
}

TEST_CASE("with jitter, a wait after each run neither repeats nor loses the occurrences of other heads") {
  const std::string job = GENERATE("a", "b", "c", "d", "e", "f");
  const std::string rest = GENERATE("7 mn", "45 mn", "2 h");
  Rig rig;
  rig.load(job + ": every hour with [k: 1] also 20 mn after startup with [k: 2] also " + rest +
           " after each run with [k: 3] do quick jitter 55 mn");
  rig.clock().advance(23h + 59min);
  std::map<std::uint32_t, std::vector<Instant>> dues;
  for (const runtime::RunRecord& run : rig.reader().history({.job = job, .most = 1000})) {
    CHECK(run.result.outcome == runtime::Outcome::ok);
    dues[run.rule].push_back(run.due);
  }
  REQUIRE(dues[0].size() == 23);
  for (std::size_t hour = 1; const Instant due : dues[0]) {
    CHECK(std::chrono::floor<std::chrono::hours>(due) == at("2027-01-04T00:00:00Z") + 1h * hour++);
  }
  CHECK(dues[1].size() == 1);
  CHECK(dues[2].empty() == (rest == "2 h"));
}

TEST_CASE("a run at startup that gives way to a delayed one does not come on its heels") {
  Rig rig;
  rig.load("a: every hour also 61 mn after startup do quick jitter 55 mn");
  rig.clock().advance(2h - 1ms);
  const auto runs = rig.reader().history({.job = "a", .most = 10});
  REQUIRE(runs.size() == 2);
  CHECK(runs[0].rule == 0);
  CHECK(runs[1].due - runs[0].due > 1s);
}

TEST_CASE("a follower has the whole backlog of a leader without fixed due times") {
  const std::string plan = "a: every hour also 10 h after startup do quick missed all\nb: after a do slow";
  Rig rig;
  rig.load(plan);
  rig.crash();
  rig.clock().advance(3h + 30min);
  rig.load(plan);
  for (int run = 0; run < 3; ++run) rig.finish("b");
  CHECK(rig.history("a").size() == 3);
  CHECK(rig.history("b") == rig.history("a"));
}

TEST_CASE("`after startup` runs once after each start, whatever is reloaded") {
  const std::string plan = "a: 10 mn after startup do quick\nb: after a do quick";
  Rig rig;
  rig.load(plan);
  rig.clock().advance(5min);
  rig.load(plan);
  rig.clock().advance(1h);
  CHECK(rig.loop().idle());
  for (const Duration up : {5min, 15min}) {
    rig.crash();
    rig.clock().advance(1h);
    rig.load(plan);
    rig.clock().advance(up);
  }
  CHECK(rig.history("a") == Lines{"00:10:00 ok", "03:20:00 ok"});
  CHECK(rig.history("b") == rig.history("a"));
}

TEST_CASE("beside a rule for the startup, the wait counts from that run") {
  const std::string plan =
      "a: 30 mn after startup also 10 mn after each run do quick\n"
      "b: at startup also 1 h after each run do quick";
  Rig rig;
  rig.load(plan);
  rig.clock().advance(45min);
  rig.crash();
  rig.clock().advance(75min);
  rig.load(plan);
  rig.clock().advance(35min);
  CHECK(rig.history("a") == Lines{"00:30:00 ok", "00:40:00 ok", "02:30:00 ok"});
  CHECK(rig.history("b") == Lines{"00:00:00 ok", "02:00:00 ok"});
}

}  // namespace
}  // namespace sched::testing
