// The parts that a run passes through, each alone: Pools, Gate, Hooks, Alerts, ActiveRuns, RunQueues, Backfills and
// Pipelines.
#include "loop/pipelines.hpp"
#include "runtime/parts.hpp"
#include "support/catch.hpp"

namespace sched::runtime::alone {
namespace {

using namespace std::chrono_literals;

TEST_CASE("Pools gives a free place to the run that was due first") {
  WithSpace parts;
  Pools pools{parts.space};
  parts.enter("pool db 1\na: manual do quick uses db\nb: manual do quick uses db\nfree: manual do quick");
  CHECK(pools.pass(parts.slot("free"), midnight, false));
  CHECK_FALSE(pools.pass(parts.slot("a"), midnight + 2s, false));
  CHECK_FALSE(pools.pass(parts.slot("b"), midnight + 1s, false));
  CHECK(pools.give_out().at(0).slot == parts.slot("b"));
  CHECK(pools.waits(parts.slot("a")));

  PlaceId place = pools.take(parts.slot("b"));
  pools.release(place);
  CHECK(pools.give_out().at(0).slot == parts.slot("a"));
  CHECK(pools.pass(parts.slot("a"), midnight + 2s, false));
}

TEST_CASE("Pools leaves the decision to a shared store, and asks it one thing at a time") {
  WithSpace parts{Rows::shared};
  Pools pools{parts.space};
  parts.enter("pool db 2\na: manual do quick uses db");
  const PlaceId first = pools.ask({parts.slot("a")}, midnight);
  CHECK(pools.give_out().empty());
  CHECK(parts.space.journal.batch().places.value().requests.at(0).id == first);
  const PlaceId second = pools.ask({parts.slot("a")}, midnight);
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
  GateAlone parts;
  parts.enter("a: every hour do quick\nb: after a do quick");
  parts.ask_for_b();
  CHECK(parts.heard.upstreams.awaited == Lines{"a"});

  RunRecord record = parts.record("a", Outcome::running);
  parts.entry("a").last_due = record.due;
  parts.gate.claimed(parts.slot("a"), record);
  parts.gate.decide();
  CHECK(parts.heard.verdict == Passage::Verdict::wait);

  const bool ok = GENERATE(true, false);
  record.result = {.outcome = ok ? Outcome::ok : Outcome::failed, .results = {{"file", {.text = "x.csv"}}}};
  parts.gate.ended(parts.slot("a"), record);
  parts.gate.decide();
  CHECK(parts.heard.verdict == (ok ? Passage::Verdict::go : Passage::Verdict::skip));
  if (ok) CHECK(parts.heard.upstreams.met.at(0).results == record.result.results);
  if (!ok) CHECK(parts.heard.detail == "a:1 ended as failed");
  CHECK(parts.gate.empty());
}

TEST_CASE("Gate looks up an upstream that another node owns") {
  GateAlone parts{Rows::shared};
  parts.enter("a: every hour do quick\nb: after a do quick");
  parts.space.jobs.set_ownership(parts.slot("a"), Ownership::none);
  parts.ask_for_b();
  const Batch& batch = parts.space.journal.batch();
  CHECK(batch.lookups.at(0).job == "a");
  parts.gate.looked_up(batch.sequence, {{.job = "a"}});
  parts.gate.decide();
  CHECK(parts.heard.detail == "there is no job named 'a' any more");
}

TEST_CASE("Hooks starts a hook when there is a place, and adds its steps to the record") {
  WithSpace parts;
  Hooks hooks{parts.space};
  parts.enter("a: manual do quick on-success alert");
  hooks.call({.slot = parts.slot("a"), .binding = parts.entry("a").binding, .record = parts.record("a", Outcome::ok)});
  hooks.start_waiting(0);
  CHECK(parts.space.effects.starts.empty());
  hooks.start_waiting(1);
  hooks.ended(parts.space.effects.starts.at(0).first, {.outcome = Outcome::ok, .steps = {{"alert"}}});
  CHECK(parts.space.journal.batch().records.at(0).result.steps.at(0).step == "on-success alert");
  CHECK(parts.entry("a").quiet());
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
  AlertsAlone parts{"mail \"ops\""};
  const auto calls_after = [&](Outcome outcome) {
    parts.clock.time += 30min;
    parts.conclude(parts.record("a", outcome));
    return parts.end_calls();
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
  AlertsAlone parts{hook};
  parts.conclude(parts.record("a", Outcome::failed));
  for (const Duration wait : {2s, 4s, 8s}) {
    CHECK(parts.end_calls(Outcome::failed, request_failed).size() == 1);
    CHECK(parts.alerts.owe_message() == owed);
    CHECK(parts.entry("a").progress().finished == !owed);
    CHECK(parts.alerts.next_retry() == parts.clock.time + wait);
    parts.clock.time += wait;
    parts.alerts.tick();
  }
  CHECK(parts.end_calls().size() == 1);
  CHECK(parts.alerts.troubles().empty());
}

TEST_CASE("Alerts calls once, at the third occurrence in a row that is skipped") {
  const auto [cause, origin, alarming] =
      GENERATE(table<Cause, Origin, bool>({{Cause::overlap, Origin::calendar, true},
                                           {Cause::upstream, Origin::calendar, true},
                                           {Cause::upstream, Origin::backfill, false},
                                           {Cause::paused, Origin::calendar, false}}));
  AlertsAlone parts{"alert"};
  for (int occurrence = 1; occurrence <= 4; ++occurrence) {
    parts.clock.time += 1min;
    for (int preset = 0; preset < 2; ++preset) {
      RunRecord skip = parts.record("a", Outcome::skipped, cause);
      skip.origin = origin;
      parts.conclude(skip);
    }
    CHECK(parts.end_calls().size() == (alarming && occurrence == 3 ? 1U : 0U));
  }
}

TEST_CASE("ActiveRuns starts a run only once its claim has won") {
  WithQueues parts;
  parts.enter("a: every 10 s do slow");
  parts.runs.claim(parts.slot("a"), {{midnight + 10s, midnight + 10s}});
  CHECK(parts.space.effects.starts.empty());
  const bool won = GENERATE(true, false);
  parts.commit(won);
  CHECK(parts.space.effects.starts.size() == (won ? 1U : 0U));
  CHECK(parts.runs.empty() == !won);
  CHECK(parts.runs.free_places() == parts.settings.max_running - (won ? 1 : 0));
}

TEST_CASE("RunQueues holds a run behind the one before it, and skips the next") {
  WithQueues parts;
  parts.enter("a: every 10 s do slow overlap queue");
  for (const Instant due : {midnight + 10s, midnight + 20s, midnight + 30s})
    parts.queues.admit(parts.slot("a"), {due, due});
  CHECK(parts.commit() == Lines{"a 10 running"});
  parts.finish();
  parts.queues.advance(parts.slot("a"));
  parts.commit();
  parts.queues.advance(parts.slot("a"));
  CHECK(parts.space.effects.starts.at(0).second.due == midnight + 20s);
  CHECK(parts.commit() == Lines{"a 30 skipped"});
}

TEST_CASE("RunQueues gives a free place to the job that has waited longest, and warns of the wait") {
  WithQueues parts;
  parts.settings.max_running = 1;
  parts.enter("a: in 1 s do slow\nb: in 1 s do slow\nc: in 1 s do slow");
  for (const char* job : {"a", "c", "b"}) parts.queues.admit(parts.slot(job), {midnight + 1s, midnight + 1s});
  CHECK(parts.commit() == Lines{"a 1 running"});
  parts.clock.time = parts.queues.next_warning();
  parts.queues.tick();
  CHECK(parts.log == Lines{"'c' waits for one of the 1 place of --max-running; 'a' holds 1"});
  parts.finish();
  parts.queues.fill_places();
  CHECK(parts.commit() == Lines{"a 1 ok", "c 1 running"});
}

TEST_CASE("Backfills claims the oldest occurrences first, as many as may go at once") {
  WithQueues parts;
  Backfills backfills{parts.space, parts.pools, parts.runs, parts.gate};
  parts.enter("a: every 10 s do slow");
  const Slot slot = parts.slot("a");
  const auto go_on = [&] {
    backfills.take_ends();
    backfills.advance(slot);
    return parts.commit();
  };
  REQUIRE(backfills.begin(slot,
                          {.start = midnight, .parallel = 2, .owed = {{midnight - 30s, midnight - 10s}}, .total = 3}));
  CHECK(go_on() == Lines{"a -30 running", "a -20 running"});
  CHECK(go_on().empty());
  parts.clock.time += 1s;
  parts.finish();
  CHECK(go_on() == Lines{"a -30 ok", "a -10 running"});
}

TEST_CASE("Pipelines carries a trigger on to the jobs that have no schedule of their own") {
  WithQueues parts;
  Pipelines pipelines{parts.space, parts.gate, parts.queues};
  parts.enter("a: every hour do slow\nb: after a do slow\nc: every day after a do slow");
  parts.space.journal.begin_load();
  parts.space.journal.open().ends_load = true;
  parts.commit();
  pipelines.settle();
  parts.queues.add(parts.slot("a"), {.due = midnight, .carry = Carry::followers});
  CHECK(parts.commit() == Lines{"a 0 running"});
  parts.finish();
  pipelines.settle();
  CHECK(parts.commit() == Lines{"a 0 ok", "b 0 running"});
}

}  // namespace
}  // namespace sched::runtime::alone
