// Nothing runs twice and nothing vanishes across an edit, whether or not the scheduler is up for it.
#include <fmt/format.h>

#include <algorithm>

#include "runtime/rig.hpp"
#include "support/catch.hpp"

namespace sched::testing {
namespace {

using namespace std::chrono_literals;
using Kind = runtime::Command::Kind;

TEST_CASE("a finished one-off stays finished until its own words change") {
  const std::string rule = GENERATE("in 1 s", "in 1 s zone UTC", "at 09:00", "tomorrow at 9am", "this friday at 9am",
                                    "at 2027-01-05 09:00", "in 1 day");
  const std::string edited = GENERATE("zone America/New_York\na: {} do quick", "zone Asia/Tokyo\na: {} do quick",
                                      "a: {} do quick jitter 1 h", "A:   {}   do broken");
  CAPTURE(rule, edited);
  Rig rig;
  rig.load("a: " + rule + " do quick");
  rig.clock().advance(*rig.loop().job("a")->next - at("2027-01-04T00:00:00Z") + 1s);
  if (GENERATE(false, true)) rig.crash();
  rig.load(fmt::format(fmt::runtime(edited), rule));
  CHECK(rig.loop().idle());
  rig.clock().advance(5h);
  rig.crash();
  rig.load("a: " + rule + " do quick");
  rig.clock().advance(std::chrono::days{15});
  CHECK(rig.starts().size() == 1);
}

TEST_CASE("another spelling of a one-off is no edit") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: in 60 s do quick");
  rig.clock().advance(30s);
  rig.load("zone Asia/Tokyo\na: in 1 minute do quick");
  rig.clock().advance(1h);
  CHECK(rig.history("a") == Lines{"00:01:00 ok"});
}

TEST_CASE("a one-off that a new zone moves into the past runs at once") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: at 2027-01-04 12:00 do quick");
  rig.clock().advance(5h);
  rig.load("zone Asia/Tokyo\na: at 2027-01-04 12:00 do quick");
  rig.clock().advance(24h);
  CHECK(rig.history("a") == Lines{"03:00:00 ok catch-up"});
}

TEST_CASE("what fell due before an edit that was made while down is left to `missed`") {
  const auto [option, expected] = GENERATE(table<std::string, Lines>({
      {"", {"01:00:00..03:00:00 3 missed down"}},
      {"missed once", {"01:00:00..02:00:00 2 missed down", "03:00:00 ok catch-up"}},
      {"missed all", {"01:00:00 ok catch-up", "02:00:00 ok catch-up", "03:00:00 ok catch-up"}},
  }));
  Rig rig;
  rig.load("a: every hour do quick " + option);
  rig.crash();
  rig.clock().advance(3h + 30min);
  rig.load(GENERATE("a: every hour until 2099-01-01 do quick ", "a: every 7 hours do quick ") + option);
  CHECK(rig.history("a") == expected);
}

TEST_CASE("a backlog from before an edit survives a crash, and keeps its presets") {
  Rig rig;
  rig.load("a: every day at 01:00 with [n: 1] also every day at 02:00 with [n: 2] do slow missed all");
  rig.crash();
  rig.clock().advance(3h);
  const std::string edited = "a: every day at 05:00 with [n: 2] also every day at 01:00 with [n: 1] do slow missed all";
  rig.load(edited);
  CHECK(rig.requests.back().first.rule == 1);
  rig.crash();
  rig.load(edited);
  CHECK(rig.requests.back().first.rule == 0);
  rig.finish();
  CHECK(rig.history("a") == Lines{"01:00:00 interrupted catch-up", "02:00:00 ok catch-up"});
}

TEST_CASE("a job that is taken out while the scheduler is down has its misses recorded") {
  Rig rig;
  rig.load("a: every hour do quick missed all");
  rig.crash();
  rig.clock().advance(2h + 30min);
  rig.load("b: every day do quick");
  rig.clock().advance(1h);
  rig.crash();
  rig.load("b: every day do quick");
  CHECK(rig.history("a") == Lines{"01:00:00..02:00:00 2 missed down"});
}

TEST_CASE("a run whose jitter is shortened after its due time is made, once") {
  Rig rig;
  rig.load("a: every day at 01:00 do quick jitter 10 h");
  const Instant delayed = *rig.loop().job("a")->next;
  REQUIRE(delayed > at("2027-01-04T01:05:00Z"));
  rig.clock().advance(1h + 4min);
  if (GENERATE(false, true)) rig.crash();
  rig.load(GENERATE("a: every day at 01:00 do quick jitter 1 s", "a: every day at 01:00 do quick"));
  rig.clock().advance(20h);
  CHECK(rig.starts() == Lines{"a 01:00:00"});
}

TEST_CASE("a one-off that is out of the plan over its due time has a record") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: in 5 s do quick");
  rig.clock().advance(4500ms);
  rig.load("b: every day do quick");
  rig.clock().advance(1s);
  rig.load("a: in 5 s do quick");
  CHECK(rig.history("a") == Lines{"00:00:05 skipped removed"});
}

TEST_CASE("one coming day keeps its `missed once` beside a job with the same action") {
  const std::string plan = "b: every hour do quick\na: this friday at 9am do quick";
  Rig rig;
  rig.load(plan);
  rig.crash();
  rig.clock().advance(std::chrono::days{5} + 30min);
  rig.load(plan);
  CHECK(rig.starts() == Lines{"a 09:00:00"});
}

TEST_CASE("a paused unnamed job stays paused through an edit, and no other job is paused") {
  const std::string other = "every 30 s do alert\n";
  const std::string edited = GENERATE("every 20 s do quick\n", "every 10 s do broken\n", "every 20 s do broken\n",
                                      "named: every 10 s do quick\n", "every 20 s do quick\nevery day do broken\n");
  CAPTURE(edited);
  const auto [state, restart] = GENERATE(
      table<Rig::State, bool>({{Rig::State::memory, false}, {Rig::State::sqlite, false}, {Rig::State::sqlite, true}}));
  Rig rig(state);
  rig.load("every 10 s do quick\n" + other);
  rig.command(Kind::pause, rig.loop().jobs().front().name);
  if (restart) rig.crash();
  rig.load(edited + other);
  rig.clock().advance(45s);
  CHECK(rig.starts().size() == 1);
  CHECK(std::ranges::count_if(rig.loop().jobs(), &runtime::JobStatus::paused) == 1);
}

}  // namespace
}  // namespace sched::testing
