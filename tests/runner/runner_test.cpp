#include <map>

#include "runner/rig.hpp"

namespace sched::testing {
namespace {

using runtime::Step;
using runtime::StepResult;
using Force = runtime::Run::Force;

/// Steps that do what their names say, and write what befalls them in `trace`.
struct FakeSteps : RunnerRig {
  enum class Manner { obedient, deaf_to_term, unkillable, leaves_child };

  class Sleeper final : public runtime::Work {
   public:
    Sleeper(FakeSteps& rig, Step& step, Manner manner)
        : rig_(rig), step_(step), manner_(manner), name_(step.arguments().at(0).text) {
      rig.note(name_);
      timer_ = rig.clock.after(*step.arguments().at(1).duration, [this] { step_.finish({.exit = 0}); });
    }
    void stop(Force force) override {
      rig_.note(name_ + (force == Force::kill ? "-KILL" : "-TERM"));
      if (manner_ == Manner::leaves_child) {
        killed_ = force == Force::kill;
      } else if (manner_ == Manner::obedient || (manner_ == Manner::deaf_to_term && force == Force::kill)) {
        step_.finish({Outcome::failed, force == Force::kill ? 137 : 143, "signalled"});
      }
    }
    bool lingers() override { return manner_ == Manner::leaves_child && !killed_; }

   private:
    FakeSteps& rig_;
    Step& step_;
    Manner manner_;
    std::string name_;
    bool killed_ = false;
    std::unique_ptr<runtime::Timer> timer_;
  };

  FakeSteps() {
    const auto define = [this](const std::string& name, runtime::Function function) {
      function_names.push_back(name);
      registry.define(name, std::move(function));
    };
    const auto at_once = [&](const std::string& name, const std::function<StepResult(Step&)>& body) {
      define(name, [body](Step& step) {
        step.finish(body(step));
        return nullptr;
      });
    };
    for (const auto& entry : std::map<std::string, Manner>{{"nap", Manner::obedient},
                                                           {"deaf", Manner::deaf_to_term},
                                                           {"stuck", Manner::unkillable},
                                                           {"forks", Manner::leaves_child}}) {
      define(entry.first, [this, entry](Step& step) { return std::make_unique<Sleeper>(*this, step, entry.second); });
    }
    // `flaky "a" 2` fails twice and then succeeds.
    at_once("flaky", [this](Step& step) {
      const auto arguments = step.arguments();
      note(arguments.at(0).text);
      const bool fails = ++calls[arguments[0].text] <= std::stoi(arguments.at(1).text);
      return fails ? StepResult{Outcome::failed, 3, "no luck"} : StepResult{};
    });
    at_once("say", [](Step& step) {
      for (const auto& argument : step.arguments()) step.print(runtime::Stream::out, argument.text);
      return StepResult{};
    });
    at_once("params", [](Step& step) {
      for (const auto& [name, value] : step.params()) step.keep(runtime::Stream::out, name + "=" + value.text + " ");
      return StepResult{};
    });
    at_once("throws", [](Step& step) -> StepResult { throw std::runtime_error(step.arguments().at(0).text); });
    function_names.emplace_back("undefined");
  }

  void note(const std::string& what) { trace += fmt::format("{}@{} ", what, (clock.now() - rig_start) / 1s); }

  std::string trace;
  std::map<std::string, int> calls;
};

}  // namespace

TEST_CASE("steps are ordered, timed out and retried") {
  const auto [action, trace, outcome] = GENERATE(table<std::string, std::string, std::string>({
      {"[]", "", "ok"},
      {R"(nap "a" 2 s >> nap "b" 1 s)", "a@0 b@2 ", "ok, exit 0"},
      {R"([flaky "a" 1 flaky "b" 0])", "a@0 ", "failed, exit 3: flaky: no luck"},
      {R"((nap "a" 5 s & nap "b" 1 s >> nap "c" 1 s) >> flaky "d" 0)", "a@0 b@0 c@1 d@5 ", "ok, exit 0"},
      {R"((flaky "a" 1 & nap "b" 3 s >> flaky "c" 0) >> flaky "d" 0)", "a@0 b@0 c@3 ",
       "failed, exit 3: flaky: no luck"},
      {R"(flaky "a" 9 retry 3)", "a@0 a@10 a@30 a@70 ", "failed, exit 3, attempt 4: no luck"},
      {R"([flaky "a" 0 flaky "b" 2 flaky "c" 0] retry 5 after 1 s)", "a@0 b@0 b@1 b@3 c@3 ", "ok, attempt 3"},
      {R"((flaky "a" 1 & nap "b" 4 s & flaky "c" 0 >> flaky "d" 2) >> flaky "e" 0 retry 2)",
       "a@0 b@0 c@0 d@0 a@14 d@14 d@34 e@34 ", "ok, exit 0, attempt 3"},
      {R"(both "x" >> flaky "z" 0 retry 1)", "first@0 x@0 x@10 z@10 ", "ok, attempt 2"},
      {R"(nap "a" 9 s timeout 2 s)", "a@0 a-TERM@2 ", "timed-out, exit 143: timed out after 2 s"},
      {R"(nap "a" 1 s >> nap "b" 3 s timeout 3500 ms retry 1)", "a@0 b@1 b-TERM@3 b@13 ", "ok, exit 0, attempt 2"},
      {R"(deaf "a" 1 h timeout 2 s)", "a@0 a-TERM@2 a-KILL@12 ", "timed-out, exit 137: timed out after 2 s"},
      {R"(deaf "a" 3 s >> flaky "b" 0 timeout 2 s)", "a@0 a-TERM@2 ", "timed-out, exit 0: timed out after 2 s"},
      {R"(stuck "a" 9 h timeout 2 s)", "a@0 a-TERM@2 a-KILL@12 ", "timed-out: timed out after 2 s"},
      {R"(forks "a" 1 s >> nap "b" 9 s timeout 2 s)", "a@0 b@1 a-TERM@2 b-TERM@2 a-KILL@12 ",
       "timed-out, exit 143: timed out after 2 s"},
      {R"(forks "a" 1 s timeout 2 s)", "a@0 ", "ok, exit 0"},
      {R"(throws "see\nhttps://me:pw@example.org/token?x")", "", "failed: see https://example.org"},
      {R"(throws "\"a\\b\" at https://example.org/token")", "", R"(failed: "a\b" at https://example.org)"},
      {"undefined", "", "failed: no such function"},
  }));
  CAPTURE(action);
  FakeSteps rig;
  rig.preamble = R"(both: func [name] [flaky "first" 0 flaky :name 1])";
  const auto started = rig.start(action);
  rig.clock.advance(10min);
  CHECK(rig.trace == trace);
  REQUIRE(started->result);
  CHECK(summary(*started->result) == outcome);
}

TEST_CASE("the wait between attempts doubles up to an hour") {
  CHECK(runtime::retry_wait({}, 1) == 10s);
  CHECK(runtime::retry_wait({}, 9) == 2560s);
  CHECK(runtime::retry_wait({}, 10) == 1h);
  CHECK(runtime::retry_wait({.after = 1ms}, 4'000'000'000) == 1h);
  CHECK(runtime::retry_wait({.after = 2h}, 5) == 2h);
}

TEST_CASE("a run that rests waits to be resumed, and ends as it last did if it may not retry") {
  using Rest = runtime::RunRequest::Rest;
  FakeSteps rig;
  std::vector<Rest> rests;
  auto request = rig.request(R"(flaky "a" 9 retry 5)");
  request.on_rest = [&](Rest rest) { rests.push_back(rest); };
  const auto started = rig.start(std::move(request));
  rig.clock.advance(1h);
  CHECK(rests == std::vector{Rest::begins, Rest::ends});
  started->run->resume();
  rig.clock.advance(1s);
  CHECK(rests.size() == 3);
  started->run->forgo_retries();
  rig.clock.settle();
  REQUIRE(started->result);
  CHECK(summary(*started->result) == "failed, exit 3, attempt 2: no luck");
}

TEST_CASE("params come from the argument, the preset, the job and the default, in that order") {
  const auto [schedule, action, seen] = GENERATE(table<std::string, std::string, std::string>({
      {"every day", R"(keep "a")", "target=a days=30 "},
      {"every day", R"(keep "a" 0755 with [days: 2])", "days=0755 target=a "},
      {"every day", R"(keep with [TARGET: "b" days: 2])", "TARGET=b days=2 "},
      {"every day with [days: 9]", R"(keep :x with [x: "here" days: 2])", "x=here days=9 target=here "},
      {"every day", R"([keep "a" params])", "target=a days=30 "},
  }));
  FakeSteps rig;
  rig.preamble = "keep: func [target days: 30] [params]";
  rig.schedule = schedule;
  CHECK(rig.run(action).output == seen);
}

TEST_CASE_METHOD(FakeSteps, "a stop ends the run as interrupted, with no further step or attempt") {
  const auto [action, force, expected, outcome] = GENERATE(table<std::string, Force, std::string, std::string>({
      {R"(nap "a" 9 s >> flaky "b" 0 retry 3)", Force::terminate, "a@0 a-TERM@3 ", "interrupted, exit 143: bye"},
      {R"(deaf "a" 1 h)", Force::kill, "a@0 a-KILL@3 ", "interrupted, exit 137: bye"},
      {R"(deaf "a" 1 h timeout 1 s retry 1)", Force::terminate, "a@0 a-TERM@1 a-KILL@11 ",
       "interrupted, exit 137: bye"},
      {R"(flaky "a" 9 retry 3)", Force::terminate, "a@0 ", "interrupted, exit 3: bye"},
  }));
  const auto started = start(action);
  clock.advance(3s);
  started->run->stop(force, "bye");
  CHECK(!started->result);
  clock.advance(1h);
  CHECK(trace == expected);
  CHECK(summary(started->result.value()) == outcome);
}

TEST_CASE_METHOD(FakeSteps, "a run that is destroyed kills what it started and never reports") {
  const auto started = start(R"(forks "a" 1 s >> nap "b" 9 s)");
  clock.advance(2s);
  started->run.reset();
  clock.advance(1min);
  CHECK(trace == "a@0 b@1 a-KILL@2 b-KILL@2 ");
  CHECK(!started->result);
}

TEST_CASE_METHOD(FakeSteps, "an hook runs its own action, once") {
  auto asked = request(R"(flaky "main" 0 retry 3 on-failure flaky "alarm" 9 on-success flaky "cheer" 0)");
  asked.hook = {Outcome::missed, ""};
  CHECK(summary(finish(start(asked))) == "failed, exit 3: no luck");
  asked.hook = {Outcome::ok, ""};
  CHECK(summary(finish(start(asked))) == "ok");
  CHECK(trace == "alarm@0 cheer@0 ");
}

TEST_CASE_METHOD(FakeSteps, "each step leaves a record, and of very many the first and the last") {
  const auto result = finish(start(R"(nap "a" 1 s >> flaky "b" 1 retry 1)"), 1s);
  CHECK(result.steps == std::vector<runtime::StepRecord>{
                            {R"(nap "a" 1 s)", 1, rig_start, rig_start + 1s, Outcome::ok, 0, ""},
                            {R"(flaky "b" 1)", 1, rig_start + 1s, rig_start + 1s, Outcome::failed, 3, "no luck"},
                            {R"(flaky "b" 1)", 2, rig_start + 11s, rig_start + 11s, Outcome::ok, {}, ""},
                        });

  preamble = "f0: does [say \"\"]\n";
  for (int level = 1; level <= 12; ++level) preamble += fmt::format("f{0}: does [f{1} f{1}]\n", level, level - 1);
  const auto steps = run(R"([say "first" f12 say "last"])").steps;
  REQUIRE(steps.size() == runtime::kept_steps);
  CHECK(steps.front().step == R"(say "first")");
  CHECK(steps.back().step == R"(say "last")");
}

TEST_CASE_METHOD(FakeSteps, "output is kept whole up to the limit, and beyond it as head and tail") {
  const std::size_t size = GENERATE(65'536U, 65'538U, 300'000U);
  std::string text;
  while (text.size() < size - 4) text += "é";
  const std::string kept = run(fmt::format(R"(say "<<" "{}" ">" ">")", text)).output;
  if (size == runtime::kept_output_bytes) {
    CHECK(kept == "<<" + text + ">>");
    return;
  }
  const std::string note = fmt::format("é\n[... {} bytes left out ...]\né", size - 32'766 - 32'704);
  CHECK(kept.size() <= runtime::kept_output_bytes);
  CHECK(kept.starts_with("<<é"));
  CHECK(kept.substr(32'764, note.size()) == note);
  CHECK(kept.ends_with("é>>"));
}

TEST_CASE_METHOD(FakeSteps, "an open line waits for its end, unless the output takes it") {
  output.open_lines = GENERATE(false, true);
  const auto started = start(R"([say "a\nb" nap "x" 1 s say "c"])");
  CHECK(output.out == (output.open_lines ? "a\nb" : "a\n"));
  CHECK(finish(started, 1s).output == "a\nbc");
  CHECK(output.out == (output.open_lines ? "a\nbc" : "a\nbc\n"));
}

}  // namespace sched::testing
