// What every store promises of history.
#include <thread>

#include "every_store.hpp"

namespace sched::store_tests {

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

TEST_CASE("each of the jobs that fail together keeps its own older failures") {
  ON_EVERY_STORE();
  Batch batch;
  for (const auto& [name, failures] : {std::pair{"a", 1150U}, {"b", 1120U}, {"c", 1050U}}) {
    const JobRow row = one.adopt(offer(name));
    for (unsigned number = 1; number <= failures; ++number)
      batch.records.push_back(record(row, number, Outcome::failed));
  }
  one.commit(batch);
  const auto oldest = [&](const char* job) { return one.reader().history({.job = job, .most = 5000}).at(0); };
  CHECK(lines({oldest("a"), oldest("b"), oldest("c")}) == Names{"a:51 failed", "b:21 failed", "c:1 failed"});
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

}  // namespace sched::store_tests
