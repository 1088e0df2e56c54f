#include "rig.hpp"
#include "support/catch.hpp"

namespace sched::testing {
namespace {

using namespace std::chrono_literals;

/// The minutes from the start at which alerts of one kind were attempted.
std::vector<long> alert_minutes(const Rig& rig, runtime::AlertKind kind) {
  std::vector<long> minutes;
  for (const auto& [request, time] : rig.requests) {
    if (!request.hook || request.hook->kind != kind) continue;
    minutes.push_back(std::chrono::floor<std::chrono::minutes>(time - at("2027-01-04T00:00:00Z")).count());
  }
  return minutes;
}

TEST_CASE("a job that keeps failing is reported hourly, through a crash and an edit, and then its recovery") {
  Rig rig;
  rig.load("a: every 10 mn do broken on-failure notify http://localhost/");
  rig.clock().advance(35min);
  rig.crash();
  rig.load("a: every 10 mn do broken on-failure notify http://localhost/");
  rig.load("a: every 5 mn do broken on-failure notify http://localhost/");
  rig.clock().advance(100min);
  CHECK(alert_minutes(rig, runtime::AlertKind::report) == std::vector<long>{10, 70, 130});
  rig.load("a: every 5 mn do quick on-failure notify http://localhost/");
  rig.clock().advance(60min);
  CHECK(alert_minutes(rig, runtime::AlertKind::recovery) == std::vector<long>{140});
}

TEST_CASE("an alert that fails is tried for an hour, through a crash, and then shows until a run succeeds") {
  const std::string plan = "a: every 2 h do broken on-failure alert";
  Rig rig;
  rig.hooks_fail = true;
  rig.load(plan);
  rig.clock().advance(150min);
  rig.crash();
  rig.load(plan);
  CHECK(rig.loop().health().alerts.at(0).failure.ends_with("(it is tried again)"));
  rig.clock().advance(80min);
  const std::vector<long> minutes = alert_minutes(rig, runtime::AlertKind::report);
  CHECK(minutes.front() == 120);
  CHECK((minutes.back() >= 180 && minutes.back() <= 185));
  CHECK(minutes.size() < 25);
  CHECK(rig.loop().health().alerts.at(0).failure.ends_with("(given up)"));
  rig.load("a: every 2 h do quick on-failure alert");
  rig.clock().advance(20min);
  CHECK(rig.loop().health().alerts.empty());
}

TEST_CASE("an alert whose request has failed keeps the scheduler up, through a restart, a crash and an edit") {
  const std::string plan = "a: every minute 1 times until 2100-01-01 do broken on-failure post http://localhost/";
  Rig rig;
  rig.hooks_fail = rig.at_a_request = true;
  rig.load(plan);
  rig.clock().advance(2min);
  CHECK_FALSE(rig.loop().idle());
  rig.upset(GENERATE(Rig::Upset::restart, Rig::Upset::crash, Rig::Upset::edit), plan);
  rig.clock().advance(1min);
  CHECK_FALSE(rig.loop().idle());
  rig.hooks_fail = false;
  static_cast<void>(rig.starts());
  rig.clock().advance(1h);
  CHECK(rig.starts() == Lines{"a 00:01:00 told failed"});
  CHECK(rig.history("a") == Lines{"00:01:00 failed"});
  CHECK(rig.loop().idle());
}

TEST_CASE("news of a recovery waits for that of the failure") {
  Rig rig;
  rig.hooks_fail = true;
  rig.load("a: every 1 mn do broken on-failure mail \"ops\"");
  rig.clock().advance(90s);
  rig.load("a: every 1 mn do quick on-failure mail \"ops\"");
  rig.clock().advance(5min);
  CHECK(alert_minutes(rig, runtime::AlertKind::recovery).empty());
  rig.hooks_fail = false;
  rig.clock().advance(10min);
  CHECK(alert_minutes(rig, runtime::AlertKind::recovery) ==
        std::vector{alert_minutes(rig, runtime::AlertKind::report).back()});
}

}  // namespace
}  // namespace sched::testing
