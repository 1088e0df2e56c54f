// What a node owns, on a manual clock: shares, hand-overs and lost leases.
#include "simulation/cluster.hpp"
#include "support/catch.hpp"

namespace sched::testing {
namespace {

using namespace std::chrono_literals;

struct TwoNodes {
  void load(Cluster::Node& node, const std::string& plan) {
    node.loop.load(jobs_of(plan), runtime::Loop::Load::replace);
    cluster.clock.settle();
  }
  [[nodiscard]] runtime::Outcome outcome(std::uint64_t number) const {
    return cluster.database.records.at("a").at(number).result.outcome;
  }

  Cluster cluster{FakeDatabase::Kind::shared};
  Cluster::Node first{cluster, 10};
  Cluster::Node second{cluster, 10};
};

TEST_CASE_METHOD(TwoNodes, "a node that joins gets half the jobs, and none that is running") {
  const std::string plan = "a: every 10 s do slow\nb: every hour do slow\nc: every hour do slow\nd: every hour do slow";
  cluster.run_length = [] { return 1h; };
  load(first, plan);
  cluster.clock.advance(11s);
  load(second, plan);
  cluster.clock.advance(5s);
  CHECK(first.loop.health().jobs == 2);
  CHECK(second.loop.health().jobs == 2);
  CHECK(first.loop.job("a"));
}

TEST_CASE("an unnamed job that is edited while the store is away stays paused") {
  Cluster cluster{GENERATE(FakeDatabase::Kind::file, FakeDatabase::Kind::shared)};
  Cluster::Node node{cluster, 10};
  node.loop.load(jobs_of("every 10 s do slow"), runtime::Loop::Load::replace);
  cluster.clock.settle();
  node.loop.submit({runtime::Command::Kind::pause, node.loop.jobs().at(0).name}, [](const runtime::CommandResult&) {});
  cluster.clock.settle();
  node.store.set_cut_off(true);
  node.loop.load(jobs_of("every 5 s do slow"), runtime::Loop::Load::replace);
  cluster.clock.advance(2s);
  node.store.set_cut_off(false);
  cluster.clock.advance(30s);
  CHECK(node.loop.jobs().at(0).paused);
  CHECK(cluster.starts.empty());
}

TEST_CASE_METHOD(TwoNodes, "a node that is cut off kills its runs before another takes its jobs, and rejoins") {
  cluster.run_length = [] { return 1h; };
  load(first, "a: every 10 s do slow");
  load(second, "a: every 10 s do slow");
  cluster.clock.advance(10s);
  first.store.set_cut_off(true);
  cluster.clock.advance(FakeDatabase::lease * 9 / 10);
  CHECK(cluster.going.empty());
  CHECK_FALSE(second.loop.job("a"));
  cluster.clock.advance(5s);
  CHECK(second.loop.job("a"));
  CHECK(outcome(1) == runtime::Outcome::interrupted);
  first.store.set_cut_off(false);
  cluster.clock.advance(5s);
  CHECK_FALSE(first.loop.health().store_failure);
  CHECK(cluster.starts.size() == 2);
}

TEST_CASE_METHOD(TwoNodes, "the nodes are idle once a leader without fixed due times and its followers are done") {
  const std::string head = GENERATE("at startup", "10 s after startup", "10 s after each run 2 times");
  const std::string plan = "a: " + head + " do slow\nb: after a do slow\nc: after b do slow\nd: after a do slow";
  cluster.run_length = [] { return 1s; };
  load(first, plan);
  load(second, plan);
  cluster.clock.advance(1min);
  for (const char* job : {"b", "c", "d"}) {
    CHECK(cluster.database.records.at(job).size() == cluster.database.records.at("a").size());
  }
  CHECK(first.loop.idle());
  CHECK(second.loop.idle());
}

TEST_CASE_METHOD(TwoNodes, "a job that leaves the plan and returns while it runs does not overlap itself") {
  cluster.run_length = [] { return 1min; };
  load(first, "a: every 10 s do slow");
  cluster.clock.advance(11s);
  load(GENERATE(true, false) ? first : second, "b: every day do slow");
  load(second, "a: every 10 s do slow");
  cluster.clock.advance(50s);
  CHECK(cluster.starts.size() == 1);
  cluster.clock.advance(10s);
  CHECK(cluster.starts.size() == 2);
}

}  // namespace
}  // namespace sched::testing
