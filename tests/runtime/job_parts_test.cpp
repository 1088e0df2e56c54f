// The parts that look after jobs, each alone: Dispatcher, NodeShare, Roster and CommandHandler.
#include <array>

#include "runtime/bench.hpp"
#include "sched/runtime/row_rules.hpp"
#include "support/catch.hpp"

namespace sched::runtime::bench {
namespace {

using namespace std::chrono_literals;

struct DispatcherAlone : WithDispatcher {
  explicit DispatcherAlone(const std::string& plan) {
    enter(plan, Ownership::none);
    space.jobs.each([this](Slot each, const Entry& job) {
      dispatcher.start(each, Binder{}.first_due(job.binding, job.name()), false, std::nullopt);
    });
  }

  Lines tick_at(Duration time) {
    clock.time = midnight + time;
    dispatcher.tick();
    return commit();
  }
};

TEST_CASE("Dispatcher reaches each occurrence at its time, and none before") {
  DispatcherAlone bench{"late: in 20 s do quick\nsoon: in 10 s do quick"};
  CHECK(bench.dispatcher.next_due() == midnight + 10s);
  CHECK(bench.tick_at(10s - 1ms).empty());
  CHECK(bench.tick_at(10s) == Lines{"soon 10 running"});
  CHECK(bench.tick_at(20s) == Lines{"late 20 running"});
  CHECK(bench.dispatcher.next_due() == never);
}

TEST_CASE("Dispatcher leaves what it reaches late to the job's 'missed'") {
  const auto [option, records] = GENERATE(table<std::string, Lines>(
      {{"skip", {"a 600 missed"}}, {"once", {"a 600 missed", "a 1200 running"}}, {"all", {"a 600 running"}}}));
  DispatcherAlone bench{"a: every 10 mn do quick missed " + option};
  CHECK(bench.tick_at(25min) == records);
  CHECK(bench.dispatcher.next_due() == midnight + 30min);
}

TEST_CASE("Dispatcher wakes for the end of a pause, and not for what is due in it") {
  DispatcherAlone bench{"a: every 10 s do quick"};
  bench.dispatcher.pause(bench.slot("a"), midnight + 30s);
  CHECK(bench.dispatcher.next_due() == midnight + 30s);
  CHECK(bench.tick_at(30s) == Lines{"a 10 skipped", "a 30 running"});
}

TEST_CASE("Dispatcher waits out a clock that went back, unless it went back far") {
  DispatcherAlone bench{"a: every hour do quick"};
  bench.tick_at(-3h);
  CHECK(bench.dispatcher.next_due() == midnight + 1h);
  bench.tick_at(-5h);
  CHECK(bench.dispatcher.next_due() == midnight - 4h);
}

/// Has the store hand over a new row for each of the plan's jobs. Their ids count from 1.
void hand_over(WithShare& bench, const std::string& plan) {
  bench.enter(plan, Ownership::none);
  Update update;
  Binder binder;
  bench.space.jobs.each([&](Slot slot, const Entry&) {
    const JobId id{std::ssize(update.adopted) + 1};
    update.adopted.push_back(first_row(id, {bench.space.definition(slot, binder, midnight)}));
  });
  bench.share.take_over(update);
}

/// A node that owns three jobs, of which `a` is running.
struct ShareAlone : WithShare {
  ShareAlone() : WithShare(Rows::shared) {
    hand_over(*this, "a: every 10 s do slow\nb: every hour do slow\nc: every hour do slow");
    clock.time += 10s;
    dispatcher.tick();
    commit();
  }

  /// The rows that it has for the store to release.
  std::vector<JobId> tidy() {
    space.jobs.each([this](Slot each, const Entry&) { share.tidy(each); });
    return std::exchange(space.journal.batch().released, {});
  }
};

TEST_CASE("NodeShare gives its surplus away: idle jobs at once, and a busy one between two runs") {
  ShareAlone bench;
  REQUIRE(bench.space.jobs.owned() == 3);
  const std::size_t surplus = GENERATE(1U, 3U);
  Update update{.surplus = surplus};
  bench.share.give_away(update);
  CHECK(bench.tidy() == (surplus == 1 ? std::vector{JobId{2}} : std::vector{JobId{2}, JobId{3}}));
  bench.finish();
  bench.share.shed(bench.slot("a"));
  CHECK(bench.space.jobs.owned() == 3 - surplus);
}

TEST_CASE("NodeShare starts nothing more of a revoked job, and releases it when its run has ended") {
  ShareAlone bench;
  Update update{.revoked = {JobId{1}}};
  bench.share.give_away(update);
  CHECK(bench.dispatcher.next_due() == midnight + 1h);
  CHECK(bench.tidy().empty());
  bench.finish();
  CHECK(bench.tidy() == std::vector{JobId{1}});
}

TEST_CASE("NodeShare owns nothing once its lease is lost, starts no claim that wins, and rejoins") {
  ShareAlone bench;
  bench.queues.add(bench.slot("b"), {bench.clock.time});
  bench.share.lose_lease();
  CHECK(bench.space.jobs.owned() == 0);
  CHECK(bench.dispatcher.next_due() == never);
  CHECK(bench.space.journal.batch().rejoin);
  CHECK(bench.commit() == Lines{"b 10 running", "b 10 interrupted"});
  CHECK(bench.space.effects.starts.size() == 1);
}

/// Returns the batch with the load's offers.
const Batch& load(WithRoster& bench, const std::string& plan, Loop::Load how = Loop::Load::replace) {
  Jobs jobs = testing::jobs_of(plan);
  Loading loading = bench.roster.begin_load(how, jobs.size());
  for (Job& job : jobs) bench.roster.take(loading, job);
  for (std::uint32_t slot = 0; slot < loading.named.size(); ++slot) bench.roster.review(loading, Slot{slot});
  return bench.roster.end_load(loading).batch;
}

TEST_CASE("Roster keeps a job that a load has again, and retires one that it leaves out") {
  WithRoster bench;
  load(bench, "kept: every 7 s from now do quick\ngone: every hour do quick");
  bench.clock.time += 3s;
  load(bench, "new: every hour do quick\nKEPT: every 7 s from now do slow");
  CHECK(bench.entry("kept").name() == "KEPT");
  CHECK(bench.entry("kept").next_due == midnight + 7s);
  CHECK(bench.entry("new").owned());
  CHECK_FALSE(bench.space.jobs.find_current("gone"));
}

TEST_CASE("Roster offers a first plan to the store whole, and owns none of it until the rows come") {
  WithRoster bench{Rows::own};
  const bool fresh = GENERATE(false, true);
  const Batch& batch = load(bench, "a: every hour do quick", fresh ? Loop::Load::fresh : Loop::Load::replace);
  CHECK(batch.whole_plan);
  CHECK(batch.offers.at(0).mode == (fresh ? Offer::Mode::restart : Offer::Mode::keep));
  CHECK(bench.space.jobs.owned() == 0);
}

TEST_CASE("Roster tells apart unnamed jobs that are loaded one by one, and unloads each once") {
  WithRoster bench;
  const std::string name = testing::jobs_of("every hour do quick").front().name;
  for (int job = 0; job < 3; ++job) load(bench, "every hour do quick", Loop::Load::add);
  CHECK(bench.space.jobs.owned() == 3);
  CHECK(bench.roster.unload(name + "-2"));
  CHECK_FALSE(bench.roster.unload(name + "-2"));
  CHECK(bench.space.jobs.owned() == 2);
}

TEST_CASE("Roster keeps an added job through a load, unless the plan takes its name") {
  WithRoster bench;
  const BindingPtr binding = Binder{}.bind(testing::jobs_of("in 1 h do quick").front(), midnight);
  Addition addition{.name = "a", .text = PackedJob{AddedJob{"in 1 h do quick"}}, .one_off = true, .binding = binding};
  bench.roster.add(std::array{&addition}, false);
  CHECK(bench.space.journal.batch().offers.at(0).mode == Offer::Mode::create);
  load(bench, "b: every hour do quick");
  CHECK(bench.space.jobs.link(bench.slot("a")).one_off);
  load(bench, "a: every hour do quick");
  CHECK_FALSE(bench.space.jobs.link(bench.slot("a")).added);
  CHECK_FALSE(bench.space.jobs.link(bench.slot("a")).one_off);
  CHECK(bench.log == Lines{"the plan's job 'a' takes the place of the added job of that name"});
}

TEST_CASE("CommandHandler hands back a forwarded command whose job has left while it was parked") {
  WithRoster bench{Rows::shared};
  Backfills backfills{bench.space, bench.pools, bench.runs, bench.gate};
  CommandHandler commands{bench.space,      bench.gate, bench.runs,  bench.queues,
                          bench.dispatcher, backfills,  bench.share, bench.roster};
  // Commands are parked until the first load is answered.
  const std::uint64_t sequence = load(bench, "").sequence;
  hand_over(bench, "a: every hour do quick");
  commands.handle({{Command::Kind::pause, "a"}, [](const CommandResult&) {}, Forwarding{7, sequence}});

  const std::string event = GENERATE("stays", "is leaving", "is released", "loses its lease");
  if (event.starts_with("is")) bench.share.leave(bench.slot("a"), "");
  if (event == "is released") bench.share.tidy(bench.slot("a"));
  if (event == "loses its lease") bench.share.lose_lease();
  bench.commit();
  commands.unpark();
  CHECK(bench.entry("a").paused == (event == "stays"));
  CHECK(bench.space.journal.batch().returned == std::vector<std::int64_t>(event == "stays" ? 0 : 1, 7));
  CHECK(bench.space.effects.responses.empty());
}

}  // namespace
}  // namespace sched::runtime::bench
