// What every store promises of rows.
#include "every_store.hpp"

namespace sched::store_tests {

TEST_CASE("an offer makes a row, which is handed over once") {
  ON_EVERY_STORE();
  const Offer backup = offer("Sauvegarde-É'; --", 0xFFFF'0000'0000'0001, 10);
  const JobRow row = one.adopt(backup);
  CHECK(row.id != JobId{});
  CHECK(row.progress == Progress{.hash = 0xFFFF'0000'0000'0001, .start = at(10), .last_due = at(10)});
  CHECK(one.commit({.offers = {backup}, .renew = true}).adopted.empty());

  const JobRow read = one.reader().job("sauvegarde-é'; --").value();
  CHECK(read.id == row.id);
  CHECK(read.definition.name == backup.definition.name);
  CHECK(*read.definition.timing == *backup.definition.timing);
  CHECK(read.definition.since == at(10));
  CHECK_FALSE(read.definition.added);
  CHECK(read.progress == row.progress);
  CHECK_FALSE(one.reader().job("other"));
}

TEST_CASE("a lookup sees its own batch, with results and the runs that wait for upstreams") {
  ON_EVERY_STORE();
  JobRow row = one.adopt(offer("Load"));
  RunRecord run = record(row, 1, Outcome::ok);
  run.origin = Origin::request;
  run.result.results = {{"file", {.text = std::string("a\0\xff", 3)}}};
  Change change = claim(row);
  change.progress.latest = {RunSummary::of(run)};
  change.progress.jitter_seed = 7;
  change.progress.queued = {
      {.due = at(2), .carry = Carry::all, .upstreams = {false, {{"x", run.result.results}}, {"y"}}}};
  const Update update = one.commit({.changes = {change}, .records = {run}, .lookups = {{"load", true}, {"other"}}});
  REQUIRE(update.looked_up.size() == 2);
  CHECK(update.looked_up[0].row.value().progress == change.progress);
  CHECK(update.looked_up[0].history == std::vector{RunSummary::of(run)});
  CHECK_FALSE(update.looked_up[1].row);
  CHECK_FALSE(update.looked_up[1].history);
}

TEST_CASE("a lookup of recent records has only those, also where history wraps around") {
  ON_EVERY_STORE();
  const JobRow row = one.adopt(offer("a"));
  Batch batch;
  for (std::uint64_t number = 1; number <= 1020; ++number) batch.records.push_back(record(row, number, Outcome::ok));
  const auto summaries = [&](std::uint64_t first, std::uint64_t last) {
    std::vector<RunSummary> runs;
    for (; first <= last; ++first) runs.push_back(RunSummary::of(record(row, first, Outcome::ok)));
    return runs;
  };
  const auto recent = [&](std::uint64_t until) {
    const Update update = one.commit({.lookups = {{.job = "a", .recent_until = until}}});
    CHECK_FALSE(update.looked_up.at(0).history);
    return update.looked_up.at(0).recent;
  };
  one.commit({.records = {batch.records.begin(), batch.records.begin() + 4}});
  CHECK(recent(3) == summaries(1, 3));
  one.commit(std::move(batch));
  CHECK(recent(1010) == summaries(961, 1010));
  CHECK(recent(0).empty());
}

TEST_CASE("a change is a compare-and-set") {
  ON_EVERY_STORE();
  JobRow row = one.adopt(offer("a"));
  const Change first = claim(row);
  CHECK(one.commit({.changes = {first}}).lost.empty());
  CHECK(one.commit({.changes = {first}}).lost == Ids{row.id});

  const Progress stored = row.progress;
  Change second = claim(row);
  second.progress.paused = second.progress.finished = true;
  std::vector<Change> stale(5, second);
  stale[0].expected.hash = 2;
  stale[1].expected.last_due = at(0);
  stale[2].expected.used = {2, 0};
  stale[3].progress.hash = 2;
  stale[4].id = JobId{999};
  for (const Change& change : stale) CHECK(one.commit({.changes = {change}}).lost == Ids{change.id});
  CHECK(one.reader().job("a")->progress == stored);
  CHECK(lines(one.reader().history({})) == Names{"a:1 running"});

  CHECK(one.commit({.changes = {second}}).lost.empty());
  CHECK(one.reader().job("a")->progress == second.progress);
}

TEST_CASE("an edit keeps the progress, and the owner moves it to the new hash") {
  ON_EVERY_STORE();
  JobRow row = one.adopt(offer("a"));
  one.commit({.changes = {claim(row)}});

  CHECK(one.commit({.offers = {offer("A", 1, 50)}}).adopted.empty());
  CHECK(one.reader().job("a")->definition.since == at(0));
  CHECK(lines(one.reader().history({})) == Names{"A:1 running"});

  row.definition = offer("A", 2, 60).definition;
  const Update update = one.commit({.offers = {{row.definition}}, .changes = {claim(row)}, .renew = true});
  CHECK((update.lost.empty() && update.adopted.empty() && update.revoked.empty()));
  const JobRow read = one.reader().job("a").value();
  CHECK(read.definition.since == at(60));
  CHECK(*read.definition.timing == *row.definition.timing);
  CHECK(read.progress == row.progress);
}

TEST_CASE("a restart hands the row over again and interrupts nothing") {
  ON_EVERY_STORE();
  JobRow row = one.adopt(offer("a"));
  one.commit({.changes = {claim(row)}});
  Update update = one.commit({.offers = {offer("a", 1, 30, Offer::Mode::restart)}});
  REQUIRE(update.adopted.size() == 1);
  CHECK(update.adopted[0].id == row.id);
  CHECK(update.adopted[0].progress == Progress{.hash = 1, .start = at(30), .last_due = at(30), .records = 1});
  CHECK(update.interrupted.empty());
  CHECK(one.commit({.changes = {claim(update.adopted[0])}}).lost.empty());
  CHECK(lines(one.reader().history({})) == Names{"a:1 running", "a:2 running"});
}

TEST_CASE("a name is in use until its job is finished or retired") {
  ON_EVERY_STORE();
  JobRow row = one.adopt(added("a"));
  CHECK(one.reader().job("a")->definition.added == added("a").definition.added);
  Update update = one.commit({.offers = {added("A", 5), added("b"), added("B")}});
  CHECK(update.refused == Names{"A", "B"});
  CHECK(names(update.adopted) == Names{"b"});

  Change finish = claim(row);
  finish.progress.finished = true;
  one.commit({.changes = {finish}});
  CHECK(one.adopt(added("a", 6)).progress == Progress{.hash = 7, .start = at(6), .last_due = at(6), .records = 1});
  one.commit({.retired = {"A", "unknown"}});
  CHECK(one.adopt(added("a", 8)).progress.start == at(8));
}

TEST_CASE("a job of the plan that takes an added job's row starts over, and the store says so") {
  ON_EVERY_STORE();
  JobRow row = one.adopt(added("a"));
  one.commit({.changes = {claim(row)}});
  const Update update = one.load({offer("a", 1, 40)});
  CHECK(update.displaced == Names{"a"});
  REQUIRE(update.adopted.size() == 1);
  CHECK(update.adopted[0].progress == Progress{.hash = 1, .start = at(40), .last_due = at(40), .records = 1});
  CHECK(one.load({offer("a", 1, 50)}).displaced.empty());
}

TEST_CASE("a whole plan retires the rest, and a job comes back with its progress") {
  ON_EVERY_STORE();
  JobRow row = one.adopt(offer("a"));
  one.commit({.offers = {offer("b"), added("extra")}, .changes = {claim(row)}});
  one.load({offer("b")});
  CHECK(names(one.reader().jobs()) == Names{"b", "extra"});
  CHECK(one.reader().job("a")->retired);
  JobRow stale = row;
  CHECK(one.commit({.changes = {claim(stale)}}).lost == Ids{row.id});
  one.commit({.released = {row.id}});

  const Update update = one.commit({.offers = {offer("a", 1, 40)}});
  REQUIRE(update.adopted.size() == 1);
  CHECK(update.adopted[0].progress == row.progress);
  CHECK(update.adopted[0].definition.since == at(40));
  CHECK(update.interrupted.empty());

  CHECK(one.load({offer("A", 1, 50), offer("b", 2, 50)}).adopted.empty());
  CHECK(names(one.reader().jobs()) == Names{"A", "b", "extra"});
  CHECK(one.reader().job("b")->definition.since == at(50));
}

TEST_CASE("a batch is applied in the order of its fields") {
  ON_EVERY_STORE();
  JobRow row = one.adopt(offer("a"));
  const Update update = one.commit({.offers = {offer("b")},
                                    .changes = {claim(row)},
                                    .records = {record(row, 1, Outcome::failed), record(row, 1, Outcome::ok)},
                                    .retired = {"a", "b"}});
  CHECK((update.lost.empty() && update.adopted.empty()));
  CHECK(one.reader().jobs().empty());
  CHECK(lines(one.reader().history({})) == Names{"a:1 ok"});
}

TEST_CASE("a name that a batch offers twice is handed over once, as the later offer leaves it") {
  ON_EVERY_STORE();
  const Offer later = offer("A", 2, 5, Offer::Mode::restart);
  const Update update = one.commit({.offers = {offer("a"), offer("b"), later}});
  REQUIRE(names(update.adopted) == Names{"A", "b"});
  CHECK(update.adopted[0].progress == first_progress(later.definition));
  CHECK(*one.reader().job("a")->definition.timing == *later.definition.timing);
}

TEST_CASE("a released row takes no change until a later renewal hands it over") {
  ON_EVERY_STORE();
  JobRow row = one.adopt(offer("a"));
  CHECK(one.commit({.released = {row.id}, .renew = true}).adopted.empty());
  const Change change = claim(row);
  CHECK(one.commit({.changes = {change}}).lost == Ids{row.id});
  CHECK(names(one.renew().adopted) == Names{"a"});
  CHECK(one.commit({.changes = {change}}).lost.empty());
}

TEST_CASE("a row keeps its superseded timings and queued runs, and a retired one is settled once") {
  ON_EVERY_STORE(that_is_durable);
  JobRow a = one.adopt(offer("a"));
  Change change{a.id, a.progress, a.progress};
  change.progress.queued = {{at(1)}};
  change.progress.action = 9;
  CHECK(one.commit({.changes = {change}}).lost.empty());
  one.commit({.offers = {offer("a", 2, 10)}});
  one.commit({.retired = {"a"}, .retired_at = at(20), .released = {a.id}});

  const Update update = one.renew();
  REQUIRE(update.unsettled.size() == 1);
  a = update.unsettled[0];
  CHECK(a.progress == change.progress);
  CHECK(a.retired_at == at(20));
  REQUIRE(a.epochs.size() == 1);
  CHECK(*a.epochs[0].timing == *offer("a").definition.timing);
  CHECK(a.epochs[0].until == at(10));

  const Change settlement{a.id, a.progress, {2, at(0), at(20), {}, 1}, {record(a, 1, Outcome::missed)}, true};
  CHECK(one.commit({.changes = {settlement}}).lost.empty());
  CHECK(one.commit({.changes = {settlement}}).lost == Ids{a.id});
  CHECK(one.renew().unsettled.empty());
  CHECK(lines(one.reader().history({})) == Names{"a:1 missed"});

  std::vector<Offer> back{offer("a", 2, 30), offer("b")};
  for (Offer& each : back) each.paused = true;
  one.load(back);
  CHECK(names(one.reader().paused_jobs()) == Names{"a", "b"});
}

TEST_CASE("only the latest ten thousand retired added jobs are kept") {
  ON_EVERY_STORE();
  const JobRow planned = one.adopt(offer("planned"));
  const JobRow old = one.adopt(added("old"));
  one.commit({.records = {record(planned, 1, Outcome::ok), record(old, 1, Outcome::ok)},
              .retired = {"planned", "old"},
              .released = {old.id}});
  Batch batch;
  for (std::size_t i = 0; i < kept_retired_added; ++i) {
    batch.offers.push_back(added(batch.retired.emplace_back("added" + std::to_string(i))));
  }
  one.commit(batch);
  CHECK_FALSE(one.reader().job("old"));
  CHECK(one.reader().job("added0"));
  CHECK(lines(one.reader().history({})) == Names{"planned:1 ok"});
  CHECK(one.reader().summaries().size() == 1);
}

TEST_CASE("the next scheduler gets an added job's user") {
  ON_EVERY_STORE(that_is_durable);
  Offer anns = added("a");
  anns.definition.timing = std::make_shared<Timing>(Timing{.hash = 7, .user = "ann"});
  one.adopt(anns);
  one.store.reset();
  CHECK(Scheduler(place.location).renew().adopted.at(0).definition.timing->user == "ann");
}

TEST_CASE("the next scheduler gets the progress, the added jobs and the runs that were cut short") {
  ON_EVERY_STORE(that_is_durable);
  JobRow a = one.adopt(offer("a"));
  JobRow gone = one.adopt(offer("gone"));
  JobRow later = one.adopt(offer("later"));
  one.commit({.offers = {added("extra")}, .changes = {claim(a), claim(gone), claim(later)}});
  one.commit({.changes = {claim(a)}, .records = {record(a, 1, Outcome::ok)}, .retired = {"gone"}});
  one.store.reset();
  CHECK(store::open_reader(place.location)->job("a")->progress == a.progress);

  Scheduler next(place.location);
  const Update update = next.commit({.offers = {offer("a", 1, 99)}});
  REQUIRE(names(update.adopted) == Names{"a", "extra"});
  for (const JobRow& row : update.adopted) {
    CHECK((row.definition.added ? row.definition.added == added("").definition.added : row.progress == a.progress));
    CHECK(row.definition.since == at(0));
  }
  CHECK(lines(update.interrupted) == Names{"a:2 interrupted"});
  CHECK(lines(next.reader().history({})) ==
        Names{"a:1 ok", "gone:1 interrupted", "later:1 interrupted", "a:2 interrupted"});
  CHECK(next.reader().summaries().at(0).last_run == Outcome::interrupted);
  CHECK(lines(next.commit({.offers = {offer("later")}}).interrupted) == Names{"later:1 interrupted"});
  CHECK(next.commit({.offers = {offer("a", 1, 99, Offer::Mode::restart)}}).interrupted.empty());
}

}  // namespace sched::store_tests
