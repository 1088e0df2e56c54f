// Pools and backfills on one scheduler.
#include <algorithm>

#include "runtime/rig.hpp"
#include "support/catch.hpp"

namespace sched::testing {
namespace {

using namespace std::chrono_literals;
using Kind = runtime::Command::Kind;
using Rest = runtime::RunRequest::Rest;
using Status = runtime::CommandResult::Status;

/// The rig begins on 4 January at midnight; these times are of the day before.
runtime::CommandResult backfill(Rig& rig, const std::string& job, const std::string& from, const std::string& until,
                                runtime::BackfillRequest request = {}) {
  request.from = at("2027-01-03T" + from + 'Z');
  request.until = at("2027-01-03T" + until + 'Z');
  return rig.submit({.kind = Kind::backfill, .job = job, .request = request});
}

runtime::Backfill last_backfill(Rig& rig, const std::string& job) { return rig.loop().job(job)->backfills.back(); }

TEST_CASE("a pool's places go to the runs that were due first") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load(
      "pool db 2\nd: in 4 s do slow uses db\nc: in 3 s do slow uses db\n"
      "b: in 2 s do slow uses db\na: in 1 s do slow uses db");
  rig.clock().advance(5s);
  CHECK(rig.starts() == Lines{"a 00:00:01", "b 00:00:02"});
  CHECK(rig.loop().job("d")->waits_for == runtime::Obstacle::pool);
  CHECK(rig.loop().pools().at(0).waiting == 2);
  rig.finish();
  CHECK(rig.starts() == Lines{"c 00:00:03"});
  rig.finish(runtime::Outcome::failed);
  CHECK(rig.starts() == Lines{"d 00:00:04"});
}

TEST_CASE("a run that needs two pools is not overtaken in either") {
  Rig rig;
  rig.load("pool x 1\npool y 1\na: in 1 s do slow uses x\nb: in 2 s do slow uses [y x]\nc: in 3 s do slow uses y");
  rig.clock().advance(4s);
  CHECK(rig.starts() == Lines{"a 00:00:01"});
  rig.finish();
  CHECK(rig.starts() == Lines{"b 00:00:02"});
  rig.finish();
  CHECK(rig.starts() == Lines{"c 00:00:03"});
}

TEST_CASE("a pool takes a new size at once, and ends no run") {
  const std::string jobs =
      "\na: in 1 s do slow uses db\nb: in 2 s do slow uses db\nc: in 3 s do slow uses db\nd: in 4 s do slow uses db";
  Rig rig;
  rig.load("pool db 1" + jobs);
  rig.clock().advance(5s);
  rig.load("pool db 3" + jobs);
  CHECK(rig.going() == 3);
  rig.load("pool db 1" + jobs);
  rig.finish();
  rig.finish();
  CHECK(rig.going() == 1);
  rig.finish();
  CHECK(rig.newest_run().request.job == "d");
}

TEST_CASE("a trigger takes a place, and a run that is stopped leaves the line") {
  Rig rig;
  rig.load("pool db 1\na: every day do slow uses db\nb: every day do slow uses db\nc: every day do slow uses db");
  CHECK(rig.command(Kind::trigger, "a").run == 1);
  CHECK(rig.command(Kind::trigger, "b").run == 0);
  rig.command(Kind::trigger, "c");
  rig.command(Kind::stop, "b");
  rig.finish();
  CHECK(rig.starts() == Lines{"a 00:00:00", "c 00:00:00"});
}

TEST_CASE("a run that waits for a pool outlasts a stop or a crash, unless its job says 'missed skip'") {
  const bool skips = GENERATE(false, true);
  const std::string plan = std::string{"pool db 1\nhog: in 1 s do slow uses db\na: every hour do quick uses db"} +
                           (skips ? " missed skip" : "");
  Rig rig;
  rig.load(plan);
  rig.clock().advance(1h);
  if (GENERATE(false, true)) {
    rig.loop().stop(0s);
    rig.clock().settle();
  }
  rig.crash();
  rig.clock().advance(30min);
  rig.load(plan);
  CHECK(rig.history("a") == Lines{skips ? "01:00:00 missed down" : "01:00:00 ok"});
}

TEST_CASE("a run that waits for a pool runs once, and counts once, through a restart, a crash and an edit") {
  const std::string plan =
      "pool db 1\nhog: in 1 s do slow uses db\na: every hour 2 times until 2100-01-01 do quick uses db";
  Rig rig;
  rig.load(plan);
  rig.clock().advance(90min);
  rig.upset(GENERATE(Rig::Upset::restart, Rig::Upset::crash, Rig::Upset::edit), plan);
  if (rig.going() > 0) rig.finish("hog");
  rig.clock().advance(5h);
  CHECK(rig.history("a") == Lines{"01:00:00 ok", "02:00:00 ok"});
}

TEST_CASE("a run that waits for a pool and never starts uses up none of 'N times'") {
  Rig rig;
  rig.load("pool db 1\nhog: in 1 s do slow uses db\na: every hour 1 times do quick uses db");
  rig.clock().advance(1h);
  rig.command(GENERATE(Kind::stop, Kind::pause), "a");
  rig.command(Kind::resume, "a");
  rig.finish();
  rig.clock().advance(3h);
  CHECK(rig.starts() == Lines{"hog 00:00:01", "a 02:00:00"});
}

TEST_CASE("a run that waits to retry holds no place of a pool") {
  Rig rig;
  rig.load("pool db 1\na: in 1 s do slow uses db\nb: in 2 s do slow uses db");
  rig.clock().advance(3s);
  rig.oldest_run().request.on_rest(Rest::begins);
  rig.clock().settle();
  CHECK(rig.starts() == Lines{"a 00:00:01", "b 00:00:02"});
  rig.oldest_run().request.on_rest(Rest::ends);
  rig.clock().settle();
  CHECK(rig.loop().pools().at(0).waiting == 1);
  rig.newest_run().end(runtime::Outcome::ok);
  rig.clock().settle();
  CHECK(rig.loop().pools().at(0).waiting == 0);
  CHECK(rig.loop().pools().at(0).taken == 1);
}

TEST_CASE("a backfill runs its span oldest first, and leaves out what is ok") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every hour do slow");
  backfill(rig, "a", "01:00:00", "03:00:00", {.parallel = 2});
  CHECK(rig.starts() == Lines{"a 01:00:00", "a 02:00:00"});
  CHECK(backfill(rig, "a", "00:00:00", "05:00:00").status == Status::failed);
  rig.finish();
  rig.finish(runtime::Outcome::failed);
  rig.finish();
  CHECK(rig.history("a") == Lines{"01:00:00 ok backfill", "02:00:00 failed backfill", "03:00:00 ok backfill"});
  CHECK_FALSE(last_backfill(rig, "a").succeeded());
  CHECK(backfill(rig, "a", "00:30:00", "04:00:00", {.dry_run = true}).dues ==
        std::vector{at("2027-01-03T02:00:00Z"), at("2027-01-03T04:00:00Z")});
  CHECK(backfill(rig, "a", "00:30:00", "04:00:00", {.all = true, .dry_run = true}).dues.size() == 4);
  CHECK(rig.going() == 0);
}

TEST_CASE("a backfill knows what was ok beyond the records that are kept", "[slow]") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every 10 s do quick");
  const bool backfilled = GENERATE(false, true);
  runtime::BackfillRequest again{at("2027-01-04T00:00:10Z"), at("2027-01-04T03:00:00Z")};
  if (backfilled) {
    backfill(rig, "a", "00:07:00", "03:07:00");
    CHECK(last_backfill(rig, "a").ok == 1081);
    again = {at("2027-01-03T00:06:50Z"), at("2027-01-03T03:07:00Z")};
  } else {
    rig.clock().advance(3h);
  }
  again.dry_run = true;
  CHECK(rig.submit({.kind = Kind::backfill, .job = "a", .request = again}).dues.size() == (backfilled ? 1U : 0U));
}

TEST_CASE("a backfill goes on after a crash and an edit, and repeats nothing") {
  Rig rig;
  rig.load("a: every hour do slow");
  backfill(rig, "a", "01:00:00", "04:00:00");
  rig.clock().advance(1s);
  rig.finish();
  rig.crash();
  rig.load("a: every 2 hours do quick");
  CHECK(rig.history("a") == Lines{"01:00:00 ok backfill", "02:00:00 interrupted backfill", "04:00:00 ok backfill"});
  CHECK(last_backfill(rig, "a").failed == 1);
  CHECK_FALSE(last_backfill(rig, "a").going());
}

TEST_CASE("a backfill ends when it is stopped, with those downstream") {
  Rig rig;
  rig.load("a: every hour do slow\nb: after a do slow");
  backfill(rig, "a", "01:00:00", "09:00:00");
  rig.command(GENERATE(Kind::stop, Kind::stop_backfill), "a");
  rig.crash();
  rig.load("a: every hour do slow\nb: after a do slow");
  CHECK(rig.history("a") == Lines{"01:00:00 stopped backfill"});
  CHECK(rig.history("b").empty());
  CHECK(last_backfill(rig, "b").stopped);
}

TEST_CASE("a backfill neither delays nor skips a regular run") {
  Rig rig;
  rig.max_running = GENERATE(2U, 100U);
  rig.load(std::string{"pool db 2\na: every 10 s do slow "} + GENERATE("", "uses db", "overlap replace"));
  backfill(rig, "a", "01:00:00", "01:00:30", {.parallel = 4});
  rig.starts();
  rig.clock().advance(10s);
  CHECK(rig.starts() == Lines{"a 00:00:10"});
  CHECK(rig.history("a").front() == "01:00:00 running backfill");
}

TEST_CASE("regular runs that wait for the only place, which a backfill holds, all run and come first") {
  Rig rig;
  const bool pooled = GENERATE(false, true);
  rig.max_running = pooled ? 100 : 1;
  rig.load(std::string{"pool db 1\na: every 10 s do slow"} + (pooled ? " uses db" : ""));
  backfill(rig, "a", "01:00:00", "01:00:10");
  rig.clock().advance(25s);
  for (int run = 0; run < 3; ++run) rig.finish();
  CHECK(rig.starts() == Lines{"a 01:00:00", "a 00:00:10", "a 00:00:20", "a 01:00:10"});
}

TEST_CASE("a backfill has a whole pool while no regular run is near") {
  Rig rig;
  rig.load("pool db 2\na: every day at [01:30 02:30 03:30] do slow uses db");
  backfill(rig, "a", "00:00:00", "23:00:00", {.parallel = 3});
  CHECK(rig.going() == 2);
}

TEST_CASE("a backfill carries on through a diamond, to the runs that pair with its own") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load(
      "a: every hour do slow\nb: after a do quick\nc: after a do quick\n"
      "d: every day at [00:30 01:30 02:30 03:30] after [b c] do quick");
  backfill(rig, "a", "01:00:00", "02:00:00");
  rig.finish();
  rig.finish(runtime::Outcome::failed);
  CHECK(rig.history("b") == Lines{"01:00:00 ok backfill", "02:00:00 skipped upstream"});
  CHECK(rig.history("d") == Lines{"01:30:00 ok backfill", "02:30:00 skipped upstream"});
  CHECK(backfill(rig, "a", "01:00:00", "02:00:00", {.alone = true}).backfills.size() == 1);
  rig.finish();
  CHECK(rig.history("b").size() == 2);
  backfill(rig, "b", "01:00:00", "03:00:00", {.alone = true});
  CHECK(rig.history("b") == Lines{"01:00:00 ok backfill", "02:00:00 skipped upstream", "02:00:00 ok backfill",
                                  "03:00:00 skipped upstream"});
}

TEST_CASE("a backfill does not outrun the history that a slower job downstream needs", "[slow]") {
  Rig rig(Rig::State::memory);
  rig.load("a: every 10 s do quick\nb: after a do slow");
  backfill(rig, "a", "00:00:00", "04:00:00");
  CHECK(last_backfill(rig, "a").ok < runtime::kept_runs);
  rig.load("a: every 10 s do quick\nb: after a do quick");
  rig.finish();
  CHECK(last_backfill(rig, "b").ok == 1441);
}

TEST_CASE("a backfill is refused for a huge span, with its count, and for a job with no due times") {
  Rig rig;
  rig.load("a: every second do quick\nm: manual do quick");
  const auto result = rig.submit(
      {.kind = Kind::backfill, .job = "a", .request = {at("2026-01-01T00:00:00Z"), at("2026-12-31T23:59:59Z")}});
  CHECK(result.status == Status::refused);
  CHECK(result.message == "that span has 31,536,000 occurrences of 'a', and a backfill takes 1,000,000 at most");
  CHECK(backfill(rig, "m", "01:00:00", "02:00:00").status == Status::refused);
  CHECK(backfill(rig, "a", "02:00:00", "01:00:00").status == Status::refused);
}

}  // namespace
}  // namespace sched::testing
