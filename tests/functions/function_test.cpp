#include <atomic>
#include <future>
#include <latch>

#include "functions/rig.hpp"

namespace sched::testing {

using functions::Call;

TEST_CASE_METHOD(LibraryRig, "print, prin, wait and fail") {
  const auto [action, outcome, text] = GENERATE(table<std::string, std::string, std::string>({
      {R"([print "a" 07 5 s print])", "ok", "a 07 5 s\n\n"},
      {R"([prin "a" prin :x print "c"] with [x: "b"])", "ok", "abc\n"},
      {R"([wait :x print "done"] with [x: 2 s] timeout 3 s)", "ok", "done\n"},
      {R"([wait 4 s print "done"] timeout 3 s)", "timed-out: timed out after 3 s", ""},
      {R"(wait :x with [x: "soon"])", "failed: expected a duration, such as 5 s", ""},
      {R"(fail "no disk")", "failed: no disk", ""},
      {"fail", "failed: the job called fail", ""},
  }));
  const auto result = finish(start(action), 1s);
  CHECK(summary(result) == outcome);
  CHECK(result.output == text);
}

TEST_CASE_METHOD(LibraryRig, "plan, cancel and trigger give commands, and fail if refused") {
  using Kind = runtime::Command::Kind;
  preamble = "zone Asia/Tokyo";
  CHECK(summary(run(R"([plan "in 1 h do print" cancel "a" trigger "b"])")) == "ok");
  CHECK(commands ==
        std::vector<runtime::Command>{
            {.kind = Kind::add, .added = {"in 1 h do print", "Asia/Tokyo", folder.string()}, .from_job = true},
            {.kind = Kind::remove, .job = "a", .from_job = true},
            {.kind = Kind::trigger, .job = "b", .from_job = true},
        });
  command_result = {.status = runtime::CommandResult::Status::failed, .message = "no job is named 'a'"};
  CHECK(summary(run(R"(cancel "a")")) == "failed: no job is named 'a'");
}

TEST_CASE_METHOD(LibraryRig, "a host function is told about its run, prints, and fails by throwing") {
  define("tell", [](const Call& call) {
    call.print(fmt::format("{}:{} {} {} {} {}", call.job, call.run, iso(call.due), call.attempt, call.arguments.at(0),
                           call.params.at("DAYS")));
    if (call.attempt == 1) throw 1;
  });
  define("chatter", [](const Call& call) {
    for (int line = 0; line < 50'000; ++line) call.print("a line");
  });

  const auto result = finish(start(R"(tell "x" with [days: 3] retry 1)"), 1s);
  CHECK(result.output == "job:7 2027-01-04T00:00:00+00:00 1 x 3\njob:7 2027-01-04T00:00:00+00:00 2 x 3\n");
  CHECK(result.steps.at(0).detail == "it threw something that is no std::exception");

  output.out.clear();
  output.holding = true;
  const auto started = start("chatter");
  until([this] { return !output.held.empty(); });
  output.release();
  finish(started);
  CHECK(output.out.size() == 350'000);
}

TEST_CASE_METHOD(LibraryRig, "an argument from the environment is in no failure's detail") {
  preamble = R"(env TOKEN "secret")";
  command_result = {.status = runtime::CommandResult::Status::failed, .message = "no job is named 'secret'"};
  define("complain", [](const Call& call) { throw std::runtime_error("bad " + call.arguments.at(0)); });
  const auto [function, outcome] = GENERATE(table<std::string, std::string>(
      {{"complain", "failed: bad ***"}, {"fail", "failed: the job called fail"}, {"cancel", "failed: refused"}}));
  auto asked = request(function + R"( "TOKEN")");
  ast::Action action = *asked.spec->task->action();
  std::get<ast::Call>(action.step.value).arguments.at(0).kind = ast::Value::Kind::env;
  asked.spec =
      std::make_shared<const JobSpec>(asked.spec->schedule, std::make_shared<Task>(action, asked.spec->task->scope));
  CHECK(summary(finish(start(asked))) == outcome);
}

TEST_CASE_METHOD(LibraryRig, "slow host functions do not wait for each other") {
  std::latch together{20};
  define("meet", [&](const Call&) { together.arrive_and_wait(); });
  std::vector<std::unique_ptr<Started>> runs(20);
  for (auto& started : runs) started = start("meet");
  for (auto& started : runs) CHECK(summary(finish(started)) == "ok");
}

TEST_CASE_METHOD(LibraryRig, "a host function is told to stop, and abandoned if it does not") {
  std::atomic<int> entered = 0;
  std::promise<void> release;
  define("polite", [&](const Call& call) {
    std::promise<void> stopped;
    const std::stop_callback callback{call.stop, [&] { stopped.set_value(); }};
    ++entered;
    stopped.get_future().wait();
  });
  define("rude", [&, released = release.get_future().share()](const Call& call) {
    ++entered;
    released.wait();
    call.print("too late");
  });
  const auto polite = start("polite timeout 1 s");
  const auto rude = start("rude timeout 1 s");
  until([&] { return entered == 2; });
  clock.advance(1s);
  CHECK(finish(polite).outcome == Outcome::timed_out);
  CHECK(!rude->result);
  clock.advance(10s);
  CHECK(rude->result.value().steps.at(0).detail == "abandoned");
  release.set_value();
  library.reset();
  clock.settle();
  CHECK(output.out.empty());
}

TEST_CASE_METHOD(LibraryRig, "a file that another holds a write lease on has not come") {
  save("held", "half", false);
  const auto [held, open] = std::pair{request("wait %held"), request("wait %open")};
  Descriptor lease = hold_lease("held");
  const auto started = start(held);
  save("open", "whole", false);
  for (int round = 0; round < 2; ++round) CHECK(summary(finish(start(open))) == "ok");
  CHECK(!started->result);
  lease = {};
  CHECK(summary(finish(started)) == "ok");
}

}  // namespace sched::testing
