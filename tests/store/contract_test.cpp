// What every store promises.
#include <thread>

#include "fixtures.hpp"

namespace sched::store_tests {
namespace {

/// The test that makes one is run once for each kind of store.
struct Place {
  explicit Place(bool durable_only = false) {
    Names kinds{"sqlite"};
    if (!durable_only) kinds.emplace_back("memory");
#ifdef SCHED_POSTGRESQL
    kinds.emplace_back("postgres");
#endif
    kind = GENERATE_COPY(from_range(kinds));
    location = kind == "memory"   ? ":memory:"
               : kind == "sqlite" ? (folder.path / "state.db").string()
                                  : server_url() + "?schema=" + new_schema();
  }

  TemporaryFolder folder;
  std::string kind;
  std::string location;
};

#define ON_EVERY_STORE(...)       \
  const Place place{__VA_ARGS__}; \
  CAPTURE(place.kind);            \
  Scheduler one(place.location)

constexpr bool that_is_durable = true;

}  // namespace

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

TEST_CASE("a record comes back as it was written, whatever its bytes") {
  ON_EVERY_STORE();
  const JobRow row = one.adopt(offer("a"));
  const std::string awkward("\"'\\{,}\0\xff\xc3 $1", 12);
  RunRecord written = record(row, 1, Outcome::timed_out);
  written.cause = Cause::catch_up;
  written.result = {Outcome::timed_out, 143, 3, awkward, awkward + std::string(65'000, 'x')};
  written.result.steps = {{awkward, 2, at(-2'000'000'000), at(2), Outcome::failed, -1, awkward}, {}};
  const RunRecord stretch{.job_id = row.id,
                          .job = "a",
                          .number = 2,
                          .due = at(2),
                          .last_due = at(9),
                          .count = 0,
                          .cause = Cause::down,
                          .result = {Outcome::missed}};
  one.commit({.records = {written, stretch}});

  const auto read = [&](bool details) {
    std::vector<RunRecord> records = one.reader().history({.job = "a", .details = details});
    for (RunRecord& each : records) CHECK(std::exchange(each.node, {}).empty() == (place.kind != "postgres"));
    return records;
  };
  CHECK(read(true) == std::vector{written, stretch});
  written.result.output.clear();
  written.result.steps.clear();
  CHECK(read(false) == std::vector{written, stretch});
}

TEST_CASE("history is searched, summed up and tallied") {
  ON_EVERY_STORE();
  const JobRow a = one.adopt(offer("a"));
  const JobRow b = one.adopt(offer("b"));
  const JobRow c = one.adopt(offer("c"));
  one.adopt(offer("idle"));
  RunRecord stretch = record(a, 3, Outcome::missed, 20);
  stretch.last_due = at(40);
  stretch.count = 21;
  one.commit({.records = {record(a, 2, Outcome::failed, 5), stretch, record(b, 1, Outcome::ok, 10),
                          record(b, 2, Outcome::running, 50), record(c, 1, Outcome::running, 30)}});
  one.commit({.records = {record(a, 1, Outcome::ok, 10)}});
  StoreReader& reader = one.reader();

  const std::vector<std::pair<HistoryQuery, Names>> searches{
      {{}, {"a:2 failed", "a:1 ok", "b:1 ok", "a:3 missed", "c:1 running", "b:2 running"}},
      {{.most = 4}, {"b:1 ok", "a:3 missed", "c:1 running", "b:2 running"}},
      {{.most = 0}, {}},
      {{.job = "A", .most = SIZE_MAX}, {"a:1 ok", "a:2 failed", "a:3 missed"}},
      {{.job = "a", .most = 2}, {"a:2 failed", "a:3 missed"}},
      {{.job = "a", .number = 2}, {"a:2 failed"}},
      {{.job = "a", .from = at(40), .until = at(40)}, {"a:3 missed"}},
      {{.from = at(30), .until = at(30)}, {"a:3 missed", "c:1 running"}},
      {{.from = at(41)}, {"b:2 running"}},
      {{.until = at(9)}, {"a:2 failed"}},
      {{.job = "unknown"}, {}},
  };
  for (const auto& [query, expected] : searches) CHECK(lines(reader.history(query)) == expected);

  const std::vector<JobSummary> summaries = reader.summaries();
  REQUIRE(summaries.size() == 3);
  const auto says = [](const JobSummary& is, const JobSummary& ought) {
    return std::tie(is.job, is.last, is.last_run, is.last_success, is.running) ==
           std::tie(ought.job, ought.last, ought.last_run, ought.last_success, ought.running);
  };
  const Timestamp success = at(10) + std::chrono::microseconds(1);
  CHECK(says(summaries[0], {"a", Outcome::missed, Outcome::failed, success, false}));
  CHECK(says(summaries[1], {"b", Outcome::ok, Outcome::ok, success, true}));
  CHECK(says(summaries[2], {"c", {}, {}, {}, true}));

  const auto tally = [&](const std::optional<std::string>& job) {
    return counts(reader.tally({at(10), at(25), at(50)}, job));
  };
  CHECK(tally({}) == Names{"0: 2 ok", "0: 21 missed", "1: 1 running"});
  CHECK(tally("b") == Names{"0: 1 ok"});
  CHECK(reader.tally({}, {}).empty());
}

TEST_CASE("history keeps a job's latest thousand records, and its last success beyond them") {
  ON_EVERY_STORE();
  const JobRow a = one.adopt(offer("a"));
  const JobRow b = one.adopt(offer("b"));
  Batch batch{.records = {record(b, 1, Outcome::ok), record(a, 1, Outcome::ok)}};
  for (std::uint64_t number = 2; number <= 2100; ++number) batch.records.push_back(record(a, number, Outcome::skipped));
  one.commit(batch);
  one.commit({.records = {record(a, 1100, Outcome::skipped)}});

  const std::vector<RunRecord> kept = one.reader().history({.job = "a", .most = 5000});
  REQUIRE(kept.size() == 1000);
  CHECK(kept.front().number == 1101);
  CHECK(kept.back().number == 2100);
  CHECK(lines(one.reader().history({.job = "b"})) == Names{"b:1 ok"});
  CHECK(one.reader().summaries().at(0).last_success == record(a, 1, Outcome::ok).ended);
}

TEST_CASE("successes evict no failure, and every occurrence stays counted on its day") {
  ON_EVERY_STORE();
  using std::chrono::hours;
  const JobRow a = one.adopt(offer("a"));
  const JobRow b = one.adopt(offer("b"));
  // Every minute for five days. The first 150 fail, and the 200th runs until the end.
  const auto minute = [](const JobRow& row, std::uint64_t number, Outcome outcome) {
    return record(row, number, outcome, static_cast<int>(60 * (number - 1)));
  };
  const std::size_t per_batch = GENERATE(40, 7200);
  Batch batch{.records = {minute(b, 1, Outcome::ok)}};
  for (std::uint64_t number = 1; number <= 7200; ++number) {
    batch.records.push_back(minute(a, number, Outcome::running));
    if (number != 200) batch.records.push_back(minute(a, number, number <= 150 ? Outcome::failed : Outcome::ok));
    if (number % per_batch == 0) one.commit(std::exchange(batch, {}));
  }
  const auto tally = [&](Instant first, const std::optional<std::string>& job) {
    return counts(one.reader().tally({first, first + hours(24), first + hours(48), first + hours(200)}, job));
  };
  CHECK(tally(at(0), "a") == Names{"0: 1 running", "0: 1289 ok", "0: 150 failed", "1: 1440 ok", "2: 4320 ok"});
  CHECK(one.reader().summaries().back().running != one.reader().summaries().front().running);

  one.commit({.records = {minute(a, 200, Outcome::timed_out)}});
  one.commit({.records = {minute(a, 200, Outcome::timed_out)}});
  CHECK(tally(at(0), {}) == Names{"0: 1290 ok", "0: 150 failed", "0: 1 timed-out", "1: 1440 ok", "2: 4320 ok"});
  // Days that begin at a quarter to the hour, as Nepal's do.
  CHECK(tally(at(2700), "a") == Names{"0: 1334 ok", "0: 105 failed", "0: 1 timed-out", "1: 1440 ok", "2: 4275 ok"});

  const std::vector<RunRecord> kept = one.reader().history({.job = "a", .most = 5000});
  REQUIRE(kept.size() == kept_runs + kept_failures);
  CHECK(lines({kept[0], kept[99], kept[100]}) == Names{"a:52 failed", "a:200 timed-out", "a:6201 ok"});
  CHECK(lines(one.reader().history({.most = 2, .failures = true})) == Names{"a:150 failed", "a:200 timed-out"});
  CHECK(lines(one.reader().history({.job = "a", .most = 1, .failures = true})) == Names{"a:200 timed-out"});
  CHECK(lines(one.reader().history({.from = at(3600), .until = at(3600)})) == Names{"a:61 failed"});
}

TEST_CASE("a stretch is counted on each day that it covers, also once its record is gone") {
  ON_EVERY_STORE();
  const JobRow a = one.adopt(offer("a"));
  RunRecord stretch = record(a, 1, Outcome::missed, 0);
  stretch.count = 60;
  stretch.last_due = at(std::int64_t{59} * 3600);
  for (std::int64_t hour = 0; hour < 60; ++hour)
    stretch.by_quarter.add(std::chrono::floor<QuarterHours>(at(hour * 3600)), 1);
  CHECK(stretch.by_quarter.series.size() == 1);
  one.commit({.records = {stretch}});
  for (const std::uint64_t number : {2, 1001}) {
    one.commit({.records = {record(a, number, Outcome::ok, 900'000)}});
    for (const auto& job : {std::optional<std::string>{}, std::optional<std::string>{"a"}}) {
      CHECK(counts(one.reader().tally({at(43'200), at(129'600), at(216'000)}, job)) ==
            Names{"0: 24 missed", "1: 24 missed"});
      CHECK(counts(one.reader().tally({at(0), at(43'200)}, job)) == Names{"0: 12 missed"});
    }
  }
}

TEST_CASE("counts are kept for 400 days") {
  ON_EVERY_STORE();
  const JobRow a = one.adopt(offer("a"));
  // Five a day for 840 days, so the last to leave the latest thousand is that of day 639.
  Batch batch;
  for (std::uint64_t number = 1; number <= 4200; ++number) {
    batch.records.push_back(
        record(a, number, Outcome::ok, static_cast<int>(((number - 1) / 5 * 86'400) + (number % 5))));
    if (number % 25 == 0) one.commit(std::exchange(batch, {}));
  }
  CHECK(counts(one.reader().tally({at(std::int64_t{239} * 86'400), at(std::int64_t{840} * 86'400)}, "a")) ==
        Names{"0: 3005 ok"});
  if (one.store->durable()) CHECK(one.reader().tally({at(0), at(std::int64_t{230} * 86'400)}, "a").empty());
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

TEST_CASE("the reader is read while batches are committed") {
  ON_EVERY_STORE();
  JobRow row = one.adopt(offer("a"));
  std::size_t torn = 0;
  {
    const std::jthread reader([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        const std::vector<RunRecord> records = one.reader().history({.most = 100});
        if (!records.empty() && records.back().number != records.size()) ++torn;
      }
    });
    for (int i = 0; i < 50; ++i) one.commit({.changes = {claim(row)}});
  }
  CHECK(torn == 0);
  CHECK(one.reader().history({.most = 100}).size() == 50);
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
