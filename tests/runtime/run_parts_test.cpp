// The parts that a run passes through, each alone: Pools, Gate, Hooks, Alerts and RunQueues.
#include "runtime/bench.hpp"
#include "support/catch.hpp"

namespace sched::runtime::bench {
namespace {

using namespace std::chrono_literals;

TEST_CASE("Pools gives a free place to the run that was due first") {
  WithSpace bench;
  Pools pools{bench.space};
  bench.enter("pool db 1\na: manual do quick uses db\nb: manual do quick uses db\nfree: manual do quick");
  CHECK(pools.pass(bench.slot("free"), midnight, false));
  CHECK_FALSE(pools.pass(bench.slot("a"), midnight + 2s, false));
  CHECK_FALSE(pools.pass(bench.slot("b"), midnight + 1s, false));
  CHECK(pools.give_out().at(0).slot == bench.slot("b"));
  CHECK(pools.waits(bench.slot("a")));

  PlaceId place = pools.take(bench.slot("b"));
  pools.release(place);
  CHECK(pools.give_out().at(0).slot == bench.slot("a"));
  CHECK(pools.pass(bench.slot("a"), midnight + 2s, false));
}

TEST_CASE("Pools leaves the decision to a shared store, and asks it one thing at a time") {
  WithSpace bench{Rows::shared};
  Pools pools{bench.space};
  bench.enter("pool db 2\na: manual do quick uses db");
  const PlaceId first = pools.ask({bench.slot("a")}, midnight);
  CHECK(pools.give_out().empty());
  CHECK(bench.space.journal.batch().places.value().requests.at(0).id == first);
  const PlaceId second = pools.ask({bench.slot("a")}, midnight);
  CHECK_FALSE(pools.changed());
  CHECK(pools.answered({.granted = {first}}).size() == 1);
  CHECK(pools.holds(first));
  CHECK_FALSE(pools.holds(second));
  CHECK(pools.changed());
}

struct GateAlone : WithSpace {
  using WithSpace::WithSpace;

  /// At the first occurrence of the plan's jobs.
  void ask_for_b() {
    clock.time += 1h;
    gate.stir(slot("b"));
    gate.ask({.slot = slot("b"), .due = clock.time}, [this](Passage passage) { heard = std::move(passage); });
    gate.decide();
  }

  Gate gate{space};
  Passage heard;
};

TEST_CASE("Gate holds a run until its upstream's run has ended") {
  GateAlone bench;
  bench.enter("a: every hour do quick\nb: after a do quick");
  bench.ask_for_b();
  CHECK(bench.heard.upstreams.awaited == Lines{"a"});

  RunRecord record = bench.record("a", Outcome::running);
  bench.entry("a").last_due = record.due;
  bench.gate.claimed(bench.slot("a"), record);
  bench.gate.decide();
  CHECK(bench.heard.verdict == Passage::Verdict::wait);

  const bool ok = GENERATE(true, false);
  record.result = {.outcome = ok ? Outcome::ok : Outcome::failed, .results = {{"file", {.text = "x.csv"}}}};
  bench.gate.ended(bench.slot("a"), record);
  bench.gate.decide();
  CHECK(bench.heard.verdict == (ok ? Passage::Verdict::go : Passage::Verdict::skip));
  if (ok) CHECK(bench.heard.upstreams.met.at(0).results == record.result.results);
  if (!ok) CHECK(bench.heard.detail == "a:1 ended as failed");
  CHECK(bench.gate.empty());
}

TEST_CASE("Gate looks up an upstream that another node owns") {
  GateAlone bench{Rows::shared};
  bench.enter("a: every hour do quick\nb: after a do quick");
  bench.space.jobs.set_ownership(bench.slot("a"), Ownership::none);
  bench.ask_for_b();
  const Batch& batch = bench.space.journal.batch();
  CHECK(batch.lookups.at(0).job == "a");
  bench.gate.looked_up(batch.sequence, {{.job = "a"}});
  bench.gate.decide();
  CHECK(bench.heard.detail == "there is no job named 'a' any more");
}

TEST_CASE("Hooks starts a hook when there is a place, and adds its steps to the record") {
  WithSpace bench;
  Hooks hooks{bench.space};
  bench.enter("a: manual do quick on-success alert");
  hooks.call({.slot = bench.slot("a"), .binding = bench.entry("a").binding, .record = bench.record("a", Outcome::ok)});
  hooks.start_waiting(0);
  CHECK(bench.space.effects.starts.empty());
  hooks.start_waiting(1);
  hooks.ended(bench.space.effects.starts.at(0).first, {.outcome = Outcome::ok, .steps = {{"alert"}}});
  CHECK(bench.space.journal.batch().records.at(0).result.steps.at(0).step == "on-success alert");
  CHECK(bench.entry("a").quiet());
}

struct AlertsAlone : WithAlerts {
  explicit AlertsAlone(const std::string& hook) { enter("a: every minute do quick on-failure " + hook); }

  void conclude(const RunRecord& ended) { alerts.concluded({slot("a"), entry("a").binding, ended, 0}); }

  /// Ends each call of `on-failure` in that way, and returns their kinds.
  std::vector<AlertKind> end_calls(Outcome outcome = Outcome::ok, bool request_failed = false) {
    hooks.start_waiting(10);
    std::vector<AlertKind> kinds;
    for (const auto& [ticket, request] : std::exchange(space.effects.starts, {})) {
      kinds.push_back(request.hook->kind);
      request.hook->delivery->request_failed = request_failed;
      hooks.ended(ticket, {.outcome = outcome});
    }
    return kinds;
  }
};

TEST_CASE("Alerts reports a first failure, and again after an hour, and then the recovery") {
  AlertsAlone bench{"mail \"ops\""};
  const auto calls_after = [&](Outcome outcome) {
    bench.clock.time += 30min;
    bench.conclude(bench.record("a", outcome));
    return bench.end_calls();
  };
  CHECK(calls_after(Outcome::failed) == std::vector{AlertKind::report});
  CHECK(calls_after(Outcome::failed) == std::vector{AlertKind::repeat});
  CHECK(calls_after(Outcome::failed) == std::vector{AlertKind::report});
  CHECK(calls_after(Outcome::ok) == std::vector{AlertKind::recovery});
  CHECK(calls_after(Outcome::ok).empty());
}

TEST_CASE("Alerts tries a call again with waits that double, and owes a message only for a notifier or a request") {
  const auto [hook, request_failed, owed] =
      GENERATE(table<std::string, bool, bool>({{"mail \"ops\"", false, true},
                                               {"post http://localhost/", true, true},
                                               {"post http://localhost/ >> alert", false, false}}));
  AlertsAlone bench{hook};
  bench.conclude(bench.record("a", Outcome::failed));
  for (const Duration wait : {2s, 4s, 8s}) {
    CHECK(bench.end_calls(Outcome::failed, request_failed).size() == 1);
    CHECK(bench.alerts.owe_message() == owed);
    CHECK(bench.entry("a").progress().finished == !owed);
    CHECK(bench.alerts.next_retry() == bench.clock.time + wait);
    bench.clock.time += wait;
    bench.alerts.tick();
  }
  CHECK(bench.end_calls().size() == 1);
  CHECK(bench.alerts.troubles().empty());
}

TEST_CASE("Alerts calls once, at the third occurrence in a row that is skipped") {
  const auto [cause, origin, alarming] =
      GENERATE(table<Cause, Origin, bool>({{Cause::overlap, Origin::calendar, true},
                                           {Cause::upstream, Origin::calendar, true},
                                           {Cause::upstream, Origin::backfill, false},
                                           {Cause::paused, Origin::calendar, false}}));
  AlertsAlone bench{"alert"};
  for (int occurrence = 1; occurrence <= 4; ++occurrence) {
    bench.clock.time += 1min;
    for (int preset = 0; preset < 2; ++preset) {
      RunRecord skip = bench.record("a", Outcome::skipped, cause);
      skip.origin = origin;
      bench.conclude(skip);
    }
    CHECK(bench.end_calls().size() == (alarming && occurrence == 3 ? 1U : 0U));
  }
}

TEST_CASE("RunQueues holds a run behind the one before it, and skips the next") {
  WithQueues bench;
  bench.enter("a: every 10 s do slow overlap queue");
  for (const Instant due : {midnight + 10s, midnight + 20s, midnight + 30s})
    bench.queues.admit(bench.slot("a"), {due, due});
  CHECK(bench.commit() == Lines{"a 10 running"});
  bench.finish();
  bench.queues.advance(bench.slot("a"));
  bench.commit();
  bench.queues.advance(bench.slot("a"));
  CHECK(bench.space.effects.starts.at(0).second.due == midnight + 20s);
  CHECK(bench.commit() == Lines{"a 30 skipped"});
}

TEST_CASE("RunQueues gives a free place to the job that has waited longest, and warns of the wait") {
  WithQueues bench;
  bench.settings.max_running = 1;
  bench.enter("a: in 1 s do slow\nb: in 1 s do slow\nc: in 1 s do slow");
  for (const char* job : {"a", "c", "b"}) bench.queues.admit(bench.slot(job), {midnight + 1s, midnight + 1s});
  CHECK(bench.commit() == Lines{"a 1 running"});
  bench.clock.time = bench.queues.next_warning();
  bench.queues.tick();
  CHECK(bench.log == Lines{"'c' waits for one of the 1 place of --max-running; 'a' holds 1"});
  bench.finish();
  bench.queues.fill_places();
  CHECK(bench.commit() == Lines{"a 1 ok", "c 1 running"});
}

}  // namespace
}  // namespace sched::runtime::bench
