#include "sched/embed/scheduler.hpp"

#include <fmt/format.h>

#include <asio/io_context.hpp>
#include <atomic>
#include <future>
#include <latch>
#include <thread>

#include "support/catch.hpp"

namespace sched {
namespace {

using runtime::Outcome;

SchedulerOptions silent() {
  return {.zone = "UTC", .log = [](const runtime::Event&) {}};
}

TEST_CASE("plan adds, replace clears and adds, and remove takes one out") {
  std::atomic<int> total = 0;
  Scheduler scheduler(silent());
  scheduler.define("count", [&](const Call& call) { total += std::stoi(call.arguments.at(0)); });
  CHECK(scheduler.plan("old: every year do count 1000") == std::vector<std::string>{"old"});
  scheduler.replace("twice: func [n] [count :n count :n]\na: in 10 ms do twice 1");
  scheduler.plan("b: in 10 ms do twice 10\nc: every year do count 100");
  CHECK(scheduler.remove("c"));
  CHECK_FALSE(scheduler.remove("old"));
  CHECK(scheduler.wait());
  CHECK(total == 22);
}

TEST_CASE("a host begins a backfill, and follows it") {
  using namespace std::chrono_literals;
  std::latch runs(3);
  Scheduler scheduler(silent());
  scheduler.define("count", [&](const Call&) { runs.count_down(); });
  scheduler.plan("a: 0 0 1 1 * do count");
  const Instant from = std::chrono::sys_days{std::chrono::year{2001} / 1 / 1};
  CHECK_THROWS_WITH(scheduler.backfill("b", {from, from}), "there is no job named 'b'");
  CHECK(scheduler.backfill("a", {from, from + (24h * 1000)}).at(0).backfill.total == 3);
  runs.wait();
  while (scheduler.backfills("a").at(0).going()) std::this_thread::yield();
  CHECK(scheduler.backfills("a").at(0).succeeded());
  CHECK_FALSE(scheduler.stop_backfill("a"));
}

TEST_CASE("add takes a name, a phrase that is nothing but a schedule, and a callable that the job owns") {
  std::string said;
  const auto alive = std::make_shared<int>();
  {
    Scheduler scheduler(silent());
    const auto refusal = [&](const std::string& name, std::string_view phrase) {
      try {
        scheduler.add(name, phrase, [](const Call&) {}, {.shortest = std::chrono::minutes{1}});
      } catch (const PlanError& error) {
        return error.reports().front().message;
      }
      return std::string{};
    };
    CHECK(refusal("a", "in 1 s do shell \"id\"") == "'do' is no part of a schedule");
    CHECK(refusal("a", "every 59 s") == "this repeats too often: its times must be at least 1 minute apart");
    CHECK(refusal("a", "2001-01-01 at 9am").starts_with("this schedule would never run"));
    CHECK(refusal("a b", "daily").starts_with("'a b' cannot name a job"));

    scheduler.add("ann/1", "every year", [&](const Call&) { said += "old"; });
    scheduler.add("ann/1", "in 10 ms", [&said, alive](const Call& call) { said += call.job + call.params.at("text"); },
                  {.zone = "Asia/Tokyo", .params = {{"text", " \"tea\""}}});
    scheduler.add("ann/2", "every year", [](const Call&) {});
    CHECK(scheduler.remove("ann/2"));
    CHECK(scheduler.wait());
  }
  CHECK(said == "ann/1 \"tea\"");
  CHECK(alive.use_count() == 1);
}

TEST_CASE("a host's callbacks may throw") {
  struct FailingOutput : runtime::Output {
    void write(std::string_view /*job*/, runtime::Stream /*stream*/, std::string_view /*lines*/) override {
      throw std::runtime_error("no room");
    }
  } output;
  std::atomic<int> runs = 0;
  std::atomic<int> told_of_output = 0;
  std::promise<void> told_of_handler;
  const auto log = [&](const runtime::Event& event) {
    if (event.message == "the host's output threw: no room") ++told_of_output;
    if (event.message == "the host's when_done threw: late") told_of_handler.set_value();
    throw std::logic_error("a log that always throws");
  };
  Scheduler scheduler({.zone = "UTC", .log = log, .output = &output});
  scheduler.define("count", [&](const Call&) { ++runs; });
  scheduler.plan("every 10 ms 2 times do print 1 >> count overlap queue missed all");
  scheduler.when_done([] { throw std::runtime_error("late"); });
  told_of_handler.get_future().wait();
  CHECK(scheduler.wait());
  CHECK(runs == 2);
  CHECK(told_of_output >= 2);
}

TEST_CASE("defaults reach later texts, and a host's own notify is an ordinary function") {
  std::vector<std::string> told;
  Scheduler scheduler(silent());
  scheduler.define("notify", [&](const Call& call) { told = {call.arguments.at(0), call.outcome, call.detail}; });
  scheduler.plan("defaults on-failure notify :job");
  scheduler.plan("a: in 10 ms do try fail \"first\" >> fail \"second\"");
  CHECK_FALSE(scheduler.wait());
  CHECK(told == std::vector<std::string>{"a", "failed", "fail: second"});
}

TEST_CASE("text with an error changes nothing") {
  Scheduler scheduler(silent());
  scheduler.plan("a: every year do print 1");
  CHECK_THROWS_AS(scheduler.replace("b: every day do print 1\nevery tusday do print 1"), PlanError);
  CHECK(scheduler.loop().job("a"));
  CHECK_FALSE(scheduler.loop().job("b"));
}

TEST_CASE("a function that throws or is slow harms only its run") {
  std::promise<void> others_done;
  std::atomic<int> ticks = 0;
  Scheduler scheduler(silent());
  scheduler.define("throws", [](const Call&) { throw std::runtime_error("no luck"); });
  scheduler.define("blocks", [&](const Call&) { others_done.get_future().wait(); });
  scheduler.define("tick", [&](const Call&) {
    if (++ticks == 3) others_done.set_value();
  });
  scheduler.plan("a: at startup do throws\nb: at startup do blocks\nc: every 10 ms 3 times do tick");
  CHECK_FALSE(scheduler.wait());
  CHECK(scheduler.loop().health().count(Outcome::ok) == 4);
  CHECK(scheduler.reader().history({.job = "a"}).at(0).result.outcome == Outcome::failed);
}

TEST_CASE("it can be called from many threads, and from inside a job") {
  std::atomic<int> runs = 0;
  std::atomic<int> refused_waits = 0;
  Scheduler scheduler(silent());
  scheduler.define("leaf", [&](const Call&) { ++runs; });
  scheduler.define("branch", [&](const Call& call) {
    scheduler.plan("in 10 ms do leaf");
    scheduler.remove(call.job + "-guard");
    try {
      scheduler.wait();
    } catch (const std::logic_error&) {
      ++refused_waits;
    }
  });
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int thread = 0; thread < 4; ++thread) {
      threads.emplace_back([&, thread] {
        for (int job = 0; job < 25; ++job) {
          scheduler.plan(fmt::format("j{0}x{1}-guard: every year do leaf\nj{0}x{1}: in 10 ms do branch", thread, job));
        }
      });
    }
  }
  CHECK(scheduler.wait());
  CHECK(runs == 100);
  CHECK(refused_waits == 100);
}

TEST_CASE("it runs on the host's context, which is out of work once it is gone") {
  asio::io_context context;
  std::atomic<int> runs = 0;
  auto scheduler = std::make_unique<Scheduler>(context, silent());
  scheduler->define("tick", [&](const Call&) { ++runs; });
  scheduler->plan("every 10 ms 3 times do tick >> wait 10 ms >> shell \"true\"");
  scheduler->when_done([&] { scheduler.reset(); });
  std::jthread second([&] { context.run(); });
  context.run();
  CHECK(runs == 3);
}

TEST_CASE("a function that the destructor stops can still call the scheduler") {
  std::latch begun(1);
  std::atomic<bool> removed = false;
  {
    Scheduler scheduler(silent());
    scheduler.define("lingers", [&](const Call& call) {
      std::promise<void> told;
      const std::stop_callback on_stop(call.stop, [&] { told.set_value(); });
      begun.count_down();
      told.get_future().wait();
      // Long enough for a KILL that came hard on the TERM to have abandoned it.
      std::this_thread::sleep_for(std::chrono::milliseconds{50});
      removed = scheduler.remove("later");
    });
    scheduler.plan("at startup do lingers\nlater: every year do print 1");
    begun.wait();
  }
  CHECK(removed);
}

TEST_CASE("when_done may destroy it while the host's threads are running the context") {
  for (int round = 0; round < 50; ++round) {
    asio::io_context context;
    auto scheduler = std::make_unique<Scheduler>(context, silent());
    std::jthread thread([&] { context.run(); });
    Scheduler& doomed = *scheduler;
    doomed.when_done([&] { scheduler.reset(); });
    thread.join();
    REQUIRE(scheduler == nullptr);
  }
}

}  // namespace
}  // namespace sched
