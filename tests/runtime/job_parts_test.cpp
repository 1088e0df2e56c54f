// The parts that look after jobs, each alone: Dispatcher, NodeShare, Lease, Roster and CommandHandler.
#include <array>
#include <asio/io_context.hpp>

#include "loop/lease.hpp"
#include "runtime/parts.hpp"
#include "sched/runtime/row_rules.hpp"
#include "support/catch.hpp"
#include "support/manual_clock.hpp"

namespace sched::runtime::alone {
namespace {

using namespace std::chrono_literals;

struct DispatcherAlone : WithDispatcher {
  explicit DispatcherAlone(const std::string& plan) {
    enter(plan, Ownership::none);
    Binder binder;
    space.jobs.each([&](Slot each, const Entry&) {
      dispatcher.resume(each, {{.start = midnight, .last_due = midnight}}, nullptr, binder);
    });
  }

  Lines tick_at(Duration time) {
    clock.time = midnight + time;
    dispatcher.tick();
    return commit();
  }
};

TEST_CASE("Dispatcher reaches each occurrence at its time, and none before") {
  DispatcherAlone parts{"late: in 20 s do quick\nsoon: in 10 s do quick"};
  CHECK(parts.dispatcher.next_due() == midnight + 10s);
  CHECK(parts.tick_at(10s - 1ms).empty());
  CHECK(parts.tick_at(10s) == Lines{"soon 10 running"});
  CHECK(parts.tick_at(20s) == Lines{"late 20 running"});
  CHECK(parts.dispatcher.next_due() == never);
}

TEST_CASE("Dispatcher leaves what it reaches late to the job's 'missed'") {
  const auto [option, records] = GENERATE(table<std::string, Lines>(
      {{"skip", {"a 600 missed"}}, {"once", {"a 600 missed", "a 1200 running"}}, {"all", {"a 600 running"}}}));
  DispatcherAlone parts{"a: every 10 mn do quick missed " + option};
  CHECK(parts.tick_at(25min) == records);
  CHECK(parts.dispatcher.next_due() == midnight + 30min);
}

TEST_CASE("Dispatcher wakes for the end of a pause, and not for what is due in it") {
  DispatcherAlone parts{"a: every 10 s do quick"};
  parts.dispatcher.pause(parts.slot("a"), midnight + 30s);
  CHECK(parts.dispatcher.next_due() == midnight + 30s);
  CHECK(parts.tick_at(30s) == Lines{"a 10 skipped", "a 30 running"});
}

TEST_CASE("Dispatcher waits out a clock that went back, unless it went back far") {
  DispatcherAlone parts{"a: every hour do quick"};
  parts.tick_at(-3h);
  CHECK(parts.dispatcher.next_due() == midnight + 1h);
  parts.tick_at(-5h);
  CHECK(parts.dispatcher.next_due() == midnight - 4h);
}

TEST_CASE("Dispatcher counts 'after each run' from the end of the run") {
  DispatcherAlone parts{"a: 10 s after each run do slow"};
  CHECK(parts.tick_at(10s) == Lines{"a 10 running"});
  CHECK(parts.dispatcher.next_due() == never);
  parts.clock.time = midnight + 1min;
  parts.finish();
  parts.dispatcher.begin_wait(parts.slot("a"));
  CHECK(parts.dispatcher.next_due() == midnight + 70s + 1ms);
}

/// Has the store hand over a new row for each of the plan's jobs. Their ids count from 1.
void hand_over(WithShare& parts, const std::string& plan) {
  parts.enter(plan, Ownership::none);
  Update update;
  Binder binder;
  parts.space.jobs.each([&](Slot slot, const Entry&) {
    const JobId id{std::ssize(update.adopted) + 1};
    update.adopted.push_back(first_row(id, {parts.space.definition(slot, binder, midnight)}));
  });
  parts.share.take_over(update);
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
  ShareAlone parts;
  REQUIRE(parts.space.jobs.owned() == 3);
  const std::size_t surplus = GENERATE(1U, 3U);
  Update update{.surplus = surplus};
  parts.share.give_away(update);
  CHECK(parts.tidy() == (surplus == 1 ? std::vector{JobId{2}} : std::vector{JobId{2}, JobId{3}}));
  parts.finish();
  parts.share.shed(parts.slot("a"));
  CHECK(parts.space.jobs.owned() == 3 - surplus);
}

TEST_CASE("NodeShare counts the jobs that are on their way out towards its surplus") {
  ShareAlone parts;
  Update update{.surplus = 1};
  parts.share.give_away(update);
  if (GENERATE(false, true)) parts.share.tidy(parts.slot("b"));
  parts.share.give_away(update);
  CHECK(parts.space.jobs.owned() == 2);
}

TEST_CASE("NodeShare stores the runs that wait before it gives their job away") {
  ShareAlone parts;
  parts.settings.max_running = 1;
  parts.queues.admit(parts.slot("b"), {midnight + 1h, midnight + 1h});
  Update update{.surplus = 1};
  parts.share.give_away(update);
  CHECK_FALSE(parts.entry("b").owned());
  const Progress& left = parts.space.journal.batch().changes.at(0).progress;
  CHECK(left.last_due == midnight + 1h);
  CHECK(left.queued.at(0).due == midnight + 1h);
}

TEST_CASE("NodeShare starts nothing more of a revoked job, and releases it when its run has ended") {
  ShareAlone parts;
  Update update{.revoked = {JobId{1}}};
  parts.share.give_away(update);
  CHECK(parts.dispatcher.next_due() == midnight + 1h);
  CHECK(parts.tidy().empty());
  parts.finish();
  CHECK(parts.tidy() == std::vector{JobId{1}});
}

TEST_CASE("NodeShare owns nothing once its lease is lost, starts no claim that wins, and rejoins") {
  ShareAlone parts;
  parts.queues.add(parts.slot("b"), {parts.clock.time});
  parts.share.lose_lease();
  CHECK(parts.space.jobs.owned() == 0);
  CHECK(parts.dispatcher.next_due() == never);
  CHECK(parts.space.journal.batch().rejoin);
  CHECK(parts.commit() == Lines{"b 10 running", "b 10 interrupted"});
  CHECK(parts.space.effects.starts.size() == 1);
}

TEST_CASE("NodeShare takes a job back after a lost lease from where its row stands") {
  ShareAlone parts;
  Binder binder;
  JobRow row = first_row(JobId{1}, {parts.space.definition(parts.slot("a"), binder, midnight)});
  parts.share.lose_lease();
  parts.finish();
  parts.commit();
  // Another node has had it meanwhile.
  parts.clock.time = row.progress.last_due = midnight + 1min;
  row.progress.records = 6;
  Update update{.adopted = {row}};
  parts.share.take_over(update);
  CHECK(parts.space.jobs.owned() == 1);
  CHECK(parts.dispatcher.next_due() == midnight + 70s);
  CHECK(parts.entry("a").records == 6);
}

TEST_CASE("NodeShare takes no added job that was with the compiler when its lease was lost") {
  WithShare parts{Rows::shared};
  const std::string text = "in 1 h do quick";
  const BindingPtr binding = Binder{}.bind(testing::jobs_of(text).front(), midnight);
  Update update{.adopted = {first_row(JobId{1}, {{"a", binding->timing(), PackedJob{AddedJob{text}}, midnight}})}};
  parts.share.take_over(update);
  AddedRows& rows = parts.space.effects.to_compile.at(0);
  rows.items.at(0).text = rows.items.at(0).row.definition.added;
  rows.items.at(0).binding = binding;
  const bool lost = GENERATE(false, true);
  if (lost) parts.share.lose_lease();
  parts.share.take_compiled(rows);
  CHECK(parts.space.jobs.owned() == (lost ? 0U : 1U));
}

TEST_CASE("Lease asks for a renewal four times a term, and is lost a tenth before the store would end it") {
  asio::io_context context;
  ManualClock clock{context, midnight};
  int renewals = 0;
  int losses = 0;
  Lease lease{clock, 20s, [&] { ++renewals; }, [&] { ++losses; }};
  const SteadyTime sent = clock.steady();
  clock.advance(3s);
  CHECK(lease.renewed(sent) == sent + 18s);
  clock.advance(15s - 1ms);
  CHECK(renewals == 3);
  CHECK(losses == 0);
  clock.advance(1ms);
  CHECK(losses == 1);
  clock.advance(1min);
  CHECK(losses == 1);
}

/// Returns the batch with the load's offers.
const Batch& load(WithRoster& parts, const std::string& plan, Loop::Load how = Loop::Load::replace) {
  Jobs jobs = testing::jobs_of(plan);
  Loading loading = parts.roster.begin_load(how, jobs.size());
  for (Job& job : jobs) parts.roster.take(loading, job);
  for (std::uint32_t slot = 0; slot < loading.named.size(); ++slot) parts.roster.review(loading, Slot{slot});
  parts.roster.end_load(loading);
  return parts.space.journal.batches().back().batch;
}

TEST_CASE("Roster keeps a job that a load has again, and retires one that it leaves out") {
  WithRoster parts;
  load(parts, "kept: every 7 s from now do quick\ngone: every hour do quick");
  parts.clock.time += 3s;
  load(parts, "new: every hour do quick\nKEPT: every 7 s from now do slow");
  CHECK(parts.entry("kept").name() == "KEPT");
  CHECK(parts.entry("kept").next_due == midnight + 7s);
  CHECK(parts.entry("new").owned());
  CHECK_FALSE(parts.space.jobs.find_current("gone"));
}

TEST_CASE("Roster accounts for what was due under the old rule, and goes on from the edit under the new") {
  WithRoster parts;
  load(parts, "a: every 10 s do quick");
  parts.clock.time += 12s;
  load(parts, "a: every 5 s do quick");
  CHECK(parts.commit() == Lines{"a 10 running"});
  CHECK(parts.entry("a").next_due == midnight + 15s);
}

TEST_CASE("Roster offers a first plan to the store whole, and owns none of it until the rows come") {
  WithRoster parts{Rows::own};
  const bool fresh = GENERATE(false, true);
  const Batch& batch = load(parts, "a: every hour do quick", fresh ? Loop::Load::fresh : Loop::Load::replace);
  CHECK(batch.whole_plan);
  CHECK(batch.offers.at(0).mode == (fresh ? Offer::Mode::restart : Offer::Mode::keep));
  CHECK(parts.space.jobs.owned() == 0);
}

TEST_CASE("Roster tells apart unnamed jobs that are loaded one by one, and unloads each once") {
  WithRoster parts;
  const std::string name = testing::jobs_of("every hour do quick").front().name;
  for (int job = 0; job < 3; ++job) load(parts, "every hour do quick", Loop::Load::add);
  CHECK(parts.space.jobs.owned() == 3);
  CHECK(parts.roster.unload(name + "-2"));
  CHECK_FALSE(parts.roster.unload(name + "-2"));
  CHECK(parts.space.jobs.owned() == 2);
}

TEST_CASE("Roster keeps an added job through a load, unless the plan takes its name") {
  WithRoster parts;
  const BindingPtr binding = Binder{}.bind(testing::jobs_of("in 1 h do quick").front(), midnight);
  Addition addition{.name = "a", .text = PackedJob{AddedJob{"in 1 h do quick"}}, .one_off = true, .binding = binding};
  parts.roster.add(std::array{&addition}, false);
  CHECK(parts.space.journal.batch().offers.at(0).mode == Offer::Mode::create);
  load(parts, "b: every hour do quick");
  CHECK(parts.space.jobs.link(parts.slot("a")).one_off);
  load(parts, "a: every hour do quick");
  CHECK_FALSE(parts.space.jobs.link(parts.slot("a")).added);
  CHECK_FALSE(parts.space.jobs.link(parts.slot("a")).one_off);
  CHECK(parts.log == Lines{"the plan's job 'a' takes the place of the added job of that name"});
}

TEST_CASE("CommandHandler hands back a forwarded command whose job has left while it was parked") {
  WithRoster parts{Rows::shared};
  Backfills backfills{parts.space, parts.pools, parts.runs, parts.gate};
  CommandHandler commands{parts.space,      parts.gate, parts.runs,  parts.queues,
                          parts.dispatcher, backfills,  parts.share, parts.roster};
  // Commands are parked until the first load is answered.
  const std::uint64_t sequence = load(parts, "").sequence;
  hand_over(parts, "a: every hour do quick");
  commands.handle({{Command::Kind::pause, "a"}, [](const CommandResult&) {}, Forwarding{7, sequence}});

  const std::string event = GENERATE("stays", "is leaving", "is released", "loses its lease");
  if (event.starts_with("is")) parts.share.leave(parts.slot("a"), "");
  if (event == "is released") parts.share.tidy(parts.slot("a"));
  if (event == "loses its lease") parts.share.lose_lease();
  parts.commit();
  commands.unpark();
  CHECK(parts.entry("a").paused == (event == "stays"));
  CHECK(parts.space.journal.batch().returned == std::vector<std::int64_t>(event == "stays" ? 0 : 1, 7));
  CHECK(parts.space.effects.responses.empty());
}

}  // namespace
}  // namespace sched::runtime::alone
