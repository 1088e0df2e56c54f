#include "fixtures.hpp"

namespace sched::store_tests {

TEST_CASE("in memory, a job has history before it has a row") {
  Scheduler one(":memory:");
  CHECK_FALSE(one.store->durable());
  one.commit({.records = {record({.definition = {"Backup"}}, 1, Outcome::ok)}});
  CHECK(one.reader().jobs().empty());
  const JobRow row = one.adopt(offer("Backup"));
  one.commit({.records = {record(row, 2, Outcome::failed)}});
  CHECK(lines(one.reader().history({.job = "backup"})) == Names{"Backup:1 ok", "Backup:2 failed"});
  CHECK(store::open_reader(":memory:") == nullptr);
}

TEST_CASE("in memory, history is bounded in total, at the cost of the jobs that have most") {
  Scheduler one(":memory:");
  one.commit({.records = {record({.definition = {"quiet"}}, 1, Outcome::ok)}});
  for (const char* name : {"loud", "louder", "loudest"}) {
    for (std::uint64_t number = 1; number <= 900; ++number) {
      Batch batch{.records = {record({.definition = {name}}, number, Outcome::ok)}};
      batch.records[0].result.output.assign(kept_output_bytes, 'x');
      one.commit(std::move(batch));
    }
  }
  const std::size_t kept = one.reader().history({.most = 5000}).size();
  CHECK((kept > 1000 && kept <= 1024));
  for (const char* name : {"loud", "louder", "loudest"}) {
    const std::vector<RunRecord> records = one.reader().history({.job = name, .most = 5000});
    REQUIRE(records.size() >= 250);
    CHECK(records.back().number == 900);
  }
  CHECK(lines(one.reader().history({.job = "quiet"})) == Names{"quiet:1 ok"});
}

TEST_CASE("in memory, a retired job that refuses an offer keeps its turn to be dropped") {
  Scheduler one(":memory:");
  Offer parts = added("done");
  parts.definition.added = PackedJob(AddedJob{.text = "%x", .schedule = "in 7 s"});
  JobRow row = one.adopt(parts);
  Change last = claim(row);
  last.progress.finished = true;
  one.commit({.changes = {last}, .retired = {"done"}});
  for (int again = 0; again < 2; ++again) CHECK(one.commit({.offers = {parts}}).refused == Names{"done"});
  CHECK(one.reader().job("done").value().retired);

  Batch others;
  for (std::size_t index = 0; index < kept_retired_added; ++index) {
    others.offers.push_back(added(others.retired.emplace_back("other" + std::to_string(index))));
  }
  one.commit(std::move(others));
  CHECK_FALSE(one.reader().job("done"));
  CHECK(one.reader().job("other0"));
}

}  // namespace sched::store_tests
