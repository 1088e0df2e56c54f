// When runs start: as previewed, never early, never twice, whatever the clock does.
#include <algorithm>

#include "runtime/rig.hpp"
#include "support/catch.hpp"

namespace sched::testing {
namespace {

using namespace std::chrono_literals;
using runtime::Outcome;
constexpr auto century = std::chrono::days{36'525};

TEST_CASE("a year of runs starts at the previewed instants, across both daylight-saving changes", "[slow]") {
  const std::string rule = GENERATE("every day at 02:30", "every day at 01:30", "every hour", "*/30 1-3 * * *",
                                    "every 7 hours", "every weekday not us-holidays at 9am also 0 0 L * *");
  const std::string jitter = GENERATE("", " jitter 20 mn");
  CAPTURE(rule, jitter);
  Rig rig(Rig::State::memory);
  rig.load("zone America/New_York\njob: " + rule + " do quick" + jitter);
  const auto status = *rig.loop().job("job");
  const Instant end = status.last_due + std::chrono::days{365};
  std::vector<Instant> previewed;
  for (const Occurrence& occurrence : status.timeline->after(status.last_due)) {
    if (occurrence.at > end) break;
    previewed.push_back(occurrence.at);
  }
  rig.clock().advance(std::chrono::days{365});
  std::vector<Instant> started;
  started.reserve(rig.requests.size());
  for (const auto& [request, time] : rig.requests) started.push_back(std::chrono::floor<Duration>(time));
  CHECK(previewed.size() > 250);
  CHECK(started == previewed);
}

TEST_CASE("the loop is idle once every job is done, and sets no alarm") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: every 10 s 2 times do quick\nb: in 15 s do slow\nc: at startup do quick");
  CHECK(rig.clock().alarm() == at("2027-01-04T00:00:10Z"));
  rig.clock().advance(1h);
  CHECK(rig.starts() == Lines{"c 00:00:00", "a 00:00:10", "b 00:00:15", "a 00:00:20"});
  CHECK_FALSE(rig.loop().idle());
  rig.finish();
  CHECK(rig.loop().idle());
  CHECK_FALSE(rig.clock().alarm());
}

TEST_CASE("a timer that wakes early starts nothing, and is set again") {
  Rig rig;
  rig.load("a: every 10 s do quick");
  rig.clock().advance(9999ms);
  rig.clock().ring_early();
  CHECK(rig.starts().empty());
  rig.clock().advance(1ms);
  CHECK(rig.starts() == Lines{"a 00:00:10"});
}

TEST_CASE("all that is due in one tick is claimed in one commit, before it starts") {
  Rig rig;
  rig.load("a: every 10 s do slow\nb: every 10 s do slow\nc: every 10 s do slow");
  rig.commits = 0;
  rig.clock().advance(10s);
  CHECK(rig.commits == 1);
  CHECK(rig.history("b") == Lines{"00:00:10 running"});
}

TEST_CASE("rules with different presets run one after the other") {
  Rig rig;
  rig.load("a: every 10 s with [n: 1] also every 20 s with [n: 2] also every 20 s with [n: 1] do slow");
  rig.clock().advance(10s);
  rig.finish();
  rig.clock().advance(10s);
  CHECK(rig.going() == 1);
  rig.finish();
  CHECK(rig.requests.back().first.rule == 1);
  rig.finish();
  CHECK(rig.history("a") == Lines{"00:00:10 ok", "00:00:20 ok", "00:00:20 ok"});
}

TEST_CASE("after a small step back a job waits until the clock passes its last due time") {
  const Duration back = GENERATE(1s, 2h);
  Rig rig;
  rig.load("a: every second do quick");
  rig.clock().advance(2s);
  CHECK(rig.starts().size() == 2);
  rig.clock().step(-back);
  rig.clock().advance(back);
  CHECK(rig.starts().empty());
  rig.clock().advance(1s);
  CHECK(rig.starts() == Lines{"a 00:00:03"});
  CHECK(rig.log.empty());
}

TEST_CASE("after a step forward or a suspend, the latest runs and the rest are one record") {
  Rig rig;
  rig.load("a: every second do quick\nb: every day at 01:00 do quick missed skip");
  rig.clock().step(1s);
  rig.clock().step(2h);
  CHECK(rig.history("a") == Lines{"00:00:01 ok", "00:00:02..02:00:00 7199 missed late", "02:00:01 ok"});
  CHECK(rig.history("b") == Lines{"01:00:00 missed late"});
}

TEST_CASE("an occurrence runs up to 60 s late and no later") {
  Rig rig;
  const std::string plan = "a: every day at 01:00 do quick missed skip\nb: every day at 00:59:59 do quick missed skip";
  rig.load(plan);
  const bool restart = GENERATE(false, true);
  if (restart) rig.crash();
  rig.clock().step(1h + 60s);
  if (restart) rig.load(plan);
  CHECK(rig.starts() == Lines{"a 01:00:00"});
}

TEST_CASE("a live scheduler runs a fixed time that it finds under 3 hours late") {
  Rig rig;
  const std::string plan =
      "a: every day at 01:00 do quick\nb: 0 1 * * * do quick missed skip\nc: every day at 00:40 do quick\n"
      "d: 0 * * * * do quick\ne: every 30 mn also every day at 02:10 do quick";
  rig.load(plan);
  const bool restart = GENERATE(false, true);
  if (restart) rig.crash();
  rig.clock().step(3h + 40min);
  if (restart) rig.load(plan);
  Lines starts = rig.starts();
  std::ranges::sort(starts);
  CHECK(starts == (restart ? Lines{} : Lines{"a 01:00:00", "e 02:10:00"}));
}

TEST_CASE("a century forward and back: recurring jobs resume, and a one-off does not repeat") {
  Rig rig;
  rig.load("a: every second do quick\nonce: in 5 s do quick\nboth: every day at 12:00 also in 6 s do quick");
  rig.clock().step(century);
  CHECK(rig.history("a") == Lines{"00:00:01..23:59:59 0 missed late", "00:00:00 ok"});
  CHECK(rig.starts() == Lines{"a 00:00:00", "once 00:00:05", "both 00:00:06"});

  const bool restart = GENERATE(false, true);
  if (restart) rig.crash();
  rig.clock().step(-century);
  if (restart)
    rig.load("a: every second do quick\nonce: in 5 s do quick\nboth: every day at 12:00 also in 6 s do quick");
  CHECK(rig.log == Lines{"the clock went back by over 3 hours, so it was wrong before: 2 jobs resume from now"});
  rig.clock().advance(7s);
  CHECK(std::ranges::all_of(rig.starts(), [](const std::string& line) { return line.starts_with("a "); }));
  CHECK(rig.history("a").back() == "00:00:07 ok");
}

TEST_CASE("a job first loaded under a clock a century ahead runs once the clock is right") {
  Rig rig(Rig::State::sqlite, "2127-01-04T00:00:00Z");
  rig.load("a: every 10 s do quick");
  rig.clock().step(at("2027-01-04T00:00:00Z") - at("2127-01-04T00:00:00Z"));
  rig.clock().advance(10s);
  rig.crash();
  rig.clock().advance(20s);
  rig.load("a: every 10 s do quick");
  CHECK(rig.history("a") == Lines{"00:00:10 ok", "00:00:20 missed down", "00:00:30 ok catch-up"});
}

TEST_CASE("a month of downtime with an every-second job") {
  const auto [option, runs, missed] =
      GENERATE(table<std::string, std::size_t, std::uint64_t>({{"", 1, 2'591'999},
                                                               {"missed skip", 1, 2'591'999},
                                                               {"missed once", 1, 2'591'999},
                                                               {"missed all", 1000, 2'591'000}}));
  CAPTURE(option);
  Rig rig;
  rig.load("a: every second do quick " + option);
  rig.crash();
  rig.clock().advance(std::chrono::days{30});
  rig.load("a: every second do quick " + option);
  REQUIRE(rig.requests.size() == runs);
  CHECK(rig.loop().health().count(Outcome::missed) == missed);
  for (std::size_t run = 0; run < runs; ++run) {
    REQUIRE(rig.requests[run].first.due == at("2027-02-03T00:00:00Z") - std::chrono::seconds(runs - 1 - run));
  }
}

TEST_CASE("a one-off that passed while down runs late, unless it says otherwise") {
  const std::string plan = "a: in 5 s do quick\nb: in 5 s do quick missed skip on-failure alert";
  Rig rig;
  rig.load(plan);
  rig.crash();
  rig.clock().advance(1h);
  rig.load(plan);
  CHECK(rig.history("a") == Lines{"00:00:05 ok catch-up"});
  CHECK(rig.history("b") == Lines{"00:00:05 missed down"});
  CHECK(rig.starts() == Lines{"a 00:00:05", "b 00:00:05 told missed"});
}

TEST_CASE("`missed all` runs in order, one at a time, and what falls due meanwhile follows") {
  Rig rig;
  rig.load("a: every 10 s do slow missed all");
  rig.clock().step(25s);
  rig.clock().advance(5s);
  for (int run = 0; run < 3; ++run) {
    CHECK(rig.going() == 1);
    rig.finish();
  }
  CHECK(rig.history("a") == Lines{"00:00:10 ok catch-up", "00:00:20 ok", "00:00:30 ok"});
}

}  // namespace
}  // namespace sched::testing
