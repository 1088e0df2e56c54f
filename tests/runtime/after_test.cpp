// Jobs that wait for jobs: which runs are paired, and what carries on.
#include <fmt/format.h>

#include "runtime/rig.hpp"
#include "support/catch.hpp"

namespace sched::testing {
namespace {

using namespace std::chrono_literals;
using runtime::Outcome;
using Kind = runtime::Command::Kind;

Instant monday(const std::string& time) { return at("2027-01-04T" + time + "Z"); }

std::string last_detail(Rig& rig, const std::string& job) {
  return rig.reader().history({.job = job, .most = 1}).at(0).result.detail;
}

ast::Params result(const std::string& text) { return {{"file", {.text = text}}}; }

constexpr const char* diamond =
    "join: after [left right] do quick\nright: after middle do slow\nmiddle: after top do quick\n"
    "left: after top do quick\ntop: every hour do slow\n";

TEST_CASE("a job starts in the commit that ends its upstream's run, with that run's results") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("b: after a do quick\na: every hour do slow");
  rig.clock().advance(1h + 5min);
  CHECK(rig.starts() == Lines{"a 01:00:00"});
  const runtime::JobStatus waiting = *rig.loop().job("b");
  CHECK(waiting.waits_for == runtime::Obstacle::upstream);
  CHECK(waiting.held.at(0).awaited == Lines{"a"});

  const std::size_t before = rig.commits;
  rig.finish("a", Outcome::ok, result("x.csv"));
  CHECK(rig.starts() == Lines{"b 01:00:00"});
  CHECK(rig.requests.back().first.params == result("x.csv"));
  CHECK(rig.commits - before == 2);  // The other is for the end of b.
}

TEST_CASE("a run is skipped if its upstream's did not succeed, and so are those after it") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load(diamond);
  rig.clock().advance(1h);
  rig.finish("top", Outcome::failed);
  CHECK(rig.starts() == Lines{"top 01:00:00"});
  CHECK(rig.history("join") == Lines{"01:00:00 skipped upstream"});
  CHECK(last_detail(rig, "left") == "top:1 ended as failed");
  CHECK(last_detail(rig, "right") == "middle:1 was skipped");
}

TEST_CASE("a job with a schedule pairs with the latest occurrence at or before its own") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("b: every hour after a do quick\na: every day at 02:00 do slow");
  rig.clock().advance(2h);
  CHECK(last_detail(rig, "b") == "'a' has no run due at or before then");
  rig.finish("a");
  rig.clock().advance(1h);
  CHECK(rig.history("b") == Lines{"01:00:00 skipped upstream", "02:00:00 ok", "03:00:00 ok"});
}

TEST_CASE("a later occurrence does not wait behind an earlier one") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every hour do slow\nb: after a do quick");
  rig.clock().advance(2h);
  CHECK(rig.history("b") == Lines{"02:00:00 skipped upstream"});
  rig.finish("a");
  CHECK(rig.history("b") == Lines{"02:00:00 skipped upstream", "01:00:00 ok"});
}

TEST_CASE("waiting for an upstream is no overlap") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every hour do slow\nb: after a do slow\nc: after b do quick");
  rig.clock().advance(1h + 40min);
  rig.finish("a");
  rig.clock().advance(30min);
  rig.finish("b");
  rig.finish("a");
  rig.finish("b");
  CHECK(rig.history("c") == Lines{"01:00:00 ok", "02:00:00 ok"});
}

TEST_CASE("jitter does not pair a run with the occurrence before") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every hour do broken jitter 30 mn\nb: every hour after a do quick\nc: after a do quick");
  rig.clock().advance(2h + 31min);
  CHECK(last_detail(rig, "b") == "a:2 ended as failed");
  CHECK(last_detail(rig, "c") == "a:2 ended as failed");
  CHECK(rig.history("c").back().substr(0, 8) == rig.history("a").back().substr(0, 8));
}

TEST_CASE("a pause skips what waits, and what is after it") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every hour do slow\nb: after a do quick\nc: after b do quick");
  rig.clock().advance(1h);
  rig.command(Kind::pause, "b");
  rig.finish("a");
  rig.clock().advance(1h);
  CHECK(rig.history("b") == Lines{"01:00:00 skipped paused"});
  CHECK(rig.history("c") == Lines{"01:00:00 skipped upstream", "02:00:00 skipped upstream"});
  CHECK(last_detail(rig, "c") == "'b' was paused");
}

TEST_CASE("the third skip in a row for an upstream calls on-failure, unless it goes back to a pause") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load(
      "a: every 6 h do broken\nb: after a do quick\nc: every 2 h from 2027-01-04 06:00 after b do quick on-failure "
      "alert");
  const bool paused = GENERATE(false, true);
  if (paused) rig.command(Kind::pause, "a");
  rig.clock().advance(9h);
  static_cast<void>(rig.starts());
  rig.clock().advance(2h);
  CHECK(rig.history("c").size() == 3);
  CHECK(rig.starts() == (paused ? Lines{} : Lines{"c 10:00:00 told skipped"}));
}

TEST_CASE("skips in a row are counted through a restart, a crash and an edit") {
  const std::string plan = "a: every hour until 2100-01-01 do slow\nb: after a do quick on-failure alert";
  const auto how = GENERATE(Rig::Upset::restart, Rig::Upset::crash, Rig::Upset::edit);
  const int upset_after = GENERATE(range(1, 7));
  Rig rig;
  rig.load(plan);
  rig.clock().advance(1min);
  for (int hour = 1; hour <= 9; ++hour) {
    rig.clock().advance(1h);
    rig.finish("a", hour == 2 ? runtime::Outcome::ok : runtime::Outcome::failed);
    if (hour == upset_after) rig.upset(how, plan);
  }
  Lines alerts = rig.starts();
  std::erase_if(alerts, [](const std::string& line) { return line.find("told") == std::string::npos; });
  CHECK(alerts == Lines{"b 05:00:00 told skipped"});
}

TEST_CASE("a skip that goes back to a pause is known for one after a restart") {
  const std::string plan =
      "a: every 6 h do quick\nb: after a do quick\n"
      "c: every hour from 2027-01-04 06:00 after b do quick on-failure alert";
  Rig rig;
  rig.load(plan);
  rig.command(Kind::pause, "a");
  rig.clock().advance(450min);
  rig.upset(Rig::Upset::restart, plan);
  rig.clock().advance(12h);
  CHECK(rig.starts().empty());
}

TEST_CASE("a run that waits outlasts a crash, with the results that it has") {
  Rig rig;
  const std::string plan =
      "a: every hour do slow\nb: every hour do slow\nc: every hour do slow missed once\n"
      "d: after [a c] do quick\ne: after b do quick";
  rig.max_running = 1;
  rig.load(plan);
  rig.clock().advance(1h);
  rig.finish("a", Outcome::ok, result("kept"));
  rig.crash();
  rig.clock().advance(30min);
  rig.load(plan);
  CHECK(last_detail(rig, "e") == "b:1 ended as interrupted");
  rig.finish("c");
  CHECK(rig.history("d") == Lines{"01:00:00 ok"});
  CHECK(rig.requests.back().first.params == result("kept"));
}

TEST_CASE("an upstream that has succeeded stays so when its record is gone") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("fast: every second do quick\nlong: at 00:00:05 do slow\nboth: at 00:00:05 after [fast long] do quick");
  rig.clock().advance(1100s);
  rig.finish("long");
  CHECK(rig.history("both") == Lines{"00:00:05 ok"});
}

TEST_CASE("an edit of 'after' applies to the run that waits") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every hour do slow\nb: every hour after a do quick");
  rig.clock().advance(1h);
  rig.load("b: every hour do quick");
  CHECK(rig.history("b") == Lines{"01:00:00 ok"});
}

TEST_CASE("an upstream that is taken away skips the run that waits") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every hour do slow\nb: after a do quick");
  rig.clock().advance(1h);
  rig.loop().unload("a");
  rig.clock().settle();
  CHECK(last_detail(rig, "b") == "there is no job named 'a' any more");
}

TEST_CASE("a follower that comes later has its leader's phase and count") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  const std::string leader = "a: every 2 days at 01:00 3 times do quick\n";
  rig.load(leader);
  rig.clock().advance(25h);
  rig.load(leader + "b: after a do quick");
  CHECK(rig.loop().job("b")->next == rig.loop().job("a")->next);
  rig.clock().advance(4 * 24h + 1h);
  CHECK(rig.history("b") == Lines{"01:00:00 ok", "01:00:00 ok"});
  CHECK(rig.loop().idle());
}

TEST_CASE("only a run that starts uses up 'N times', and a follower ends with its leader") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every hour 2 times do slow\nb: after a do quick\nc: every hour 1 times after a do quick");
  rig.clock().advance(1h);
  rig.finish("a", Outcome::failed);
  rig.clock().advance(1h);
  rig.finish("a");
  CHECK(rig.history("b") == Lines{"01:00:00 skipped upstream", "02:00:00 ok"});
  CHECK(rig.history("c") == rig.history("b"));
  CHECK(rig.loop().idle());
}

TEST_CASE("a follower outlasts a pause of its leader, and then has all its runs") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every hour 2 times do quick\nb: after a do quick\nc: after b do quick");
  rig.command(Kind::pause, "a");
  rig.clock().advance(5h + 5min);
  CHECK(rig.loop().job("c")->state == runtime::JobState::scheduled);
  rig.command(Kind::resume, "a");
  rig.clock().advance(5h);
  CHECK(rig.starts() == Lines{"a 06:00:00", "b 06:00:00", "c 06:00:00", "a 07:00:00", "b 07:00:00", "c 07:00:00"});
  CHECK(rig.loop().idle());
}

TEST_CASE("a backlog that is skipped for its upstream does not end 'N times'") {
  const std::string plan = "a: every hour 3 times do quick missed all\nb: after a do quick";
  Rig rig;
  rig.load(plan);
  rig.clock().advance(1h + 5min);
  rig.submit({.kind = Kind::pause, .job = "a", .until = monday("05:30:00")});
  rig.crash();
  rig.clock().advance(6h);
  rig.load(plan);
  rig.clock().advance(5h);
  const Lines history = rig.history("b");
  CHECK(std::ranges::count_if(history, [](const std::string& line) { return line.find(" ok") != std::string::npos; }) ==
        3);
  CHECK(history.size() == 7);
  CHECK(rig.loop().idle());
}

TEST_CASE("a follower catches up as its leader does") {
  Rig rig;
  const std::string plan = "b: after a do quick\na: every hour do quick missed all";
  rig.load(plan);
  rig.crash();
  rig.clock().advance(3h + 30min);
  rig.load(plan);
  CHECK(rig.history("b") == Lines{"01:00:00 ok catch-up", "02:00:00 ok catch-up", "03:00:00 ok catch-up"});
}

TEST_CASE("a follower has the runs of a leader without fixed due times") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: at startup do slow\nb: after a do quick\nc: after b do quick");
  rig.finish("a");
  CHECK(rig.starts() == Lines{"a 00:00:00", "b 00:00:00", "c 00:00:00"});
  CHECK(rig.loop().idle());
}

TEST_CASE("such a follower is finished when its leader is") {
  const auto [head, finishes] = GENERATE(table<std::string, bool>({{"at startup", true},
                                                                   {"1 mn after startup", true},
                                                                   {"1 mn after each run 2 times", true},
                                                                   {"1 mn after each run", false},
                                                                   {"at startup also every day", false},
                                                                   {"manual", false}}));
  Rig rig;
  rig.load("a: " + head + GENERATE(" do quick", " do broken") + "\nb: after a do quick\nc: after b do quick");
  rig.clock().advance(10min);
  for (const char* job : {"a", "b", "c"}) CHECK(rig.reader().job(job)->progress.finished == finishes);
}

TEST_CASE("such a follower has each run once and then finishes, through a restart, a crash and an edit") {
  const std::string plan =
      "a: 1 mn after each run 2 times also every day until 2100-01-01 1 times do quick\n"
      "b: after a do quick";
  Rig rig;
  rig.load(plan);
  rig.clock().advance(GENERATE(30s, 90s, 600s, 90'000s));
  rig.upset(GENERATE(Rig::Upset::restart, Rig::Upset::crash, Rig::Upset::edit), plan);
  rig.clock().advance(48h);
  CHECK(rig.history("a").size() == 3);
  CHECK(rig.history("b") == rig.history("a"));
  CHECK(rig.reader().job("b")->progress.finished);
}

TEST_CASE("a follower that has finished runs again with its leader") {
  Rig rig;
  rig.load("a: at startup do quick\nb: after a do quick");
  rig.clock().advance(1min);
  if (GENERATE(false, true)) {
    rig.upset(Rig::Upset::restart, "a: at startup do quick\nb: after a do quick");
  } else {
    rig.load("a: 1 mn after each run 2 times do quick\nb: after a do quick");
    CHECK_FALSE(rig.reader().job("b")->progress.finished);
  }
  rig.clock().advance(10min);
  CHECK(rig.history("b").size() > 1);
  CHECK(rig.history("b") == rig.history("a"));
  CHECK(rig.reader().job("b")->progress.finished);
}

TEST_CASE("such a follower does not fire by the leader's other rules") {
  Rig rig(Rig::State::memory);
  rig.load("a: at startup also every hour do quick\nb: after a do quick");
  CHECK_FALSE(rig.loop().job("b")->next);
  rig.clock().advance(1h);
  CHECK(rig.history("b") == Lines{"00:00:00 ok", "01:00:00 ok"});
}

TEST_CASE("a rerun or a trigger carries on through a diamond, whose join runs once") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load(std::string{diamond} + "report: every 20 mn after join do quick overlap queue");
  rig.clock().advance(1h);
  rig.finish("top");
  rig.finish("right");
  rig.clock().advance(30min);
  static_cast<void>(rig.starts());

  SECTION("a rerun, also to the occurrences that paired with it") {
    rig.submit({.job = "top", .due = monday("01:00:00")});
    rig.finish("top");
    CHECK(rig.starts().size() == 4);
    rig.finish("right");
    CHECK(rig.starts() == Lines{"join 01:00:00", "report 01:00:00", "report 01:20:00"});
  }
  SECTION("a trigger, only to jobs with no schedule") {
    rig.command(Kind::trigger, "top");
    rig.finish("top");
    CHECK(rig.starts().size() == 4);
    rig.finish("right");
    CHECK(rig.starts() == Lines{"join 01:30:00"});
  }
  SECTION("of one branch") {
    rig.command(Kind::trigger, "left");
    CHECK(rig.starts() == Lines{"left 01:30:00", "join 01:30:00"});
  }
  SECTION("not if it is alone, or fails") {
    const bool alone = GENERATE(false, true);
    rig.submit({.job = "top", .due = monday("01:00:00"), .alone = alone});
    rig.finish("top", alone ? Outcome::ok : Outcome::failed);
    CHECK(rig.starts() == Lines{"top 01:00:00"});
  }
}

TEST_CASE("a rerun gives no second run to a job that is still waiting") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every hour do slow\nb: every hour do slow\nc: after [a b] do quick");
  rig.clock().advance(1h);
  rig.finish("a", Outcome::ok, result("first"));
  rig.submit({.job = "a", .due = monday("01:00:00")});
  rig.finish("a", Outcome::ok, result("second"));
  rig.finish("b");
  CHECK(rig.history("c") == Lines{"01:00:00 ok"});
  CHECK(rig.requests.back().first.params == result("second"));
}

TEST_CASE("a rerun of an older occurrence reaches only what waited for that one") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every hour do slow\nb: after a do quick\nc: every day at 01:30 after b do quick");
  for (const Outcome outcome : {Outcome::failed, Outcome::ok}) {
    rig.clock().advance(1h);
    rig.finish("a", outcome);
  }
  rig.submit({.job = "a", .due = monday("02:00:00")});
  rig.finish("a");
  CHECK(rig.history("c") == Lines{"01:30:00 skipped upstream"});
  rig.submit({.job = "a", .due = monday("01:00:00")});
  rig.finish("a");
  CHECK(rig.history("c") == Lines{"01:30:00 skipped upstream", "01:30:00 ok trigger"});
}

TEST_CASE("a rerun reaches what waited for it under an earlier schedule") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  const std::string report = "b: every hour after a do quick\n";
  rig.load(report + "a: every 2 hours do quick");
  rig.clock().advance(4h + 10min);
  rig.load(report + "a: every day at 12:00 do quick");
  static_cast<void>(rig.starts());
  rig.submit({.job = "a", .due = monday("02:00:00")});
  CHECK(rig.starts() == Lines{"a 02:00:00", "b 02:00:00", "b 03:00:00"});
}

TEST_CASE("a trigger waits for no upstream, and has the results of their latest successes") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every hour do slow\nb: after a do quick");
  rig.clock().advance(1h);
  rig.finish("a", Outcome::ok, result("latest"));
  rig.clock().advance(1h + 1s);
  CHECK(rig.command(Kind::trigger, "b").run == 2);
  CHECK(rig.requests.back().first.params == result("latest"));
}

TEST_CASE("a long chain takes one commit for each job") {
  Rig rig(Rig::State::memory);
  std::string plan = "j0: at 00:00:01 do quick\n";
  for (int job = 1; job < 300; ++job) plan += fmt::format("j{}: after j{} do quick\n", job, job - 1);
  rig.load(plan);
  rig.clock().advance(1s);
  CHECK(rig.starts().back() == "j299 00:00:01");
  CHECK(rig.commits <= 303);
}

}  // namespace
}  // namespace sched::testing
