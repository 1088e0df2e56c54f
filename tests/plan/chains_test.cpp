// Jobs that are `after` others, pools and results, as a plan loads them.
#include "sched/preview/chains.hpp"
#include "plan/loading.hpp"

namespace sched::plan::testing {
namespace {

using namespace std::chrono_literals;

std::string faults_of(std::string content) { return said(load({text(std::move(content))}, settings()).reports); }

TEST_CASE("a follower has its leader's due times, without presets, wherever each is written") {
  const Plan plan = load({text("c: after [B a] do print uses Db\nb: after a do print"),
                          text("a: every day at 9am with [n: 1] do print jitter 1 h missed all\npool db 2", "q")},
                         settings());
  REQUIRE(said(plan.reports).empty());
  const JobSpec& c = *plan.jobs[0].spec;
  CHECK(c.task->links() == Links{{"b", "a"}, "a", {{"db", 2}}});
  CHECK(c.task->missed == ast::Missed::all);
  CHECK(c.schedule->preset(0).empty());
  CHECK(first_run(plan.jobs[0]) == first_run(plan.jobs[2]));
  CHECK(first_run(plan.jobs[0]) != "2027-01-01T09:00:00+00:00");
}

TEST_CASE("upstreams have the same due times however those are spelled") {
  const Plan plan = sound("a: every hour do print\nb: 0 * * * * do print\nc: after [a b] do print");
  CHECK(first_run(plan.jobs[2]) == "2027-01-01T01:00:00+00:00");
}

TEST_CASE("each fault of a pipeline is reported once, at its place") {
  const auto [content, expected] = GENERATE(table<std::string, std::string>({
      {"a: after a do print", "p:1:10: error: 'a' waits for itself, in a cycle: a after a"},
      {"a: daily after b do print\nb: after a do print\nc: after b do print", "p:2:10: error: 'b' waits for itself"},
      {"load: daily do print\nb: after laod do print", "p:2:10: error: unknown job 'laod'"},
      {"a: daily do\nb: after a do print", "p:1:12: error: expected"},
      {"a: daily do print\nb: hourly do print\nc: after [a b] do print", "p:3:13: error: 'a' and 'b' have different"},
      {"a: hourly do print\nb: hourly not 25-Dec do print\nc: after [a b] do print", "p:3:13: error: 'a' and 'b'"},
      {"a: manual do print\nb: manual do print\nc: after [a b] do print", "p:3:13: error: 'a' and 'b'"},
      {"a: daily do print jitter 1 h\nb: daily do print\nc: after [a b] do print", "p:3:13: error: 'a' and 'b'"},
      {"a: daily do print\nb: after a do print jitter 1 s", "p:2:10: error: a job with no schedule of its own"},
      {"daily do print uses db", "p:1:21: error: unknown pool 'db'"},
      {"defaults uses db\ndaily do print", "p:1:15: error: unknown pool 'db'"},
      {"pool db 1\npool DB 2", "p:2:6: error: there is already a pool"},
      {"pool db 0", "p:1:9: error: a pool's size"},
      {"daily do print :x >> x: print", "p:1:16: error: unknown param ':x'"},
      {"daily do (x: print & print :x)", "p:1:28: error: unknown param ':x'"},
      {"daily do (x: print & x: print)", "p:1:22: error: two steps that run at once both set 'x'"},
      {"daily do x: (print & print)", "p:1:10: error: steps that run at once"},
      {"f: func [x] [x: print]", "p:1:14: error: 'x' is a param of this function"},
      {"a: daily do x: print\nb: after a do print\nc: after b do print :x", "p:3:21: error: unknown param ':x'"},
      {"a: daily do x: print\nb: after a do x: print\nc: after [a b] do print :x", "p:3:25: error: ':x' is ambiguous"},
  }));
  const Reports reports = load({text(content)}, settings()).reports;
  CAPTURE(content, said(reports));
  CHECK(reports.size() == 1);
  CHECK(said(reports).starts_with(expected));
}

TEST_CASE("a result is set for later steps, functions, hooks and the jobs directly after") {
  CHECK(faults_of("f: does [x: print]\ng: func [y] [print :x :y]\n"
                  "a: daily do f >> (y: print & z: print) >> g on-failure print :z\n"
                  "b: hourly after a do g >> print :z")
            .empty());
}

TEST_CASE("the words of pipelines take no name from a plan") {
  const Plan plan = sound(
      "manual: [sat]\npool: [sun]\nuses: does [print]\nwait: does [print]\n"
      "manual: manual do uses\nuses: pool at 9am do [wait %/bin/true]\nafter: every month 2 days after pool do uses");
  CHECK(first_run(plan.jobs[0]) == "2027-01-02T00:00:00+00:00");
  CHECK(first_run(plan.jobs[1]) == "2027-01-03T09:00:00+00:00");
  CHECK(std::holds_alternative<ast::Sequence>(plan.jobs[1].spec->task->action()->step.value));
  CHECK(plan.jobs[2].spec->task->links().upstreams.empty());
}

TEST_CASE("a later text may be after the jobs of an earlier one, but may close no cycle") {
  const Plan first = sound("pool db 1\na: daily do x: print\nb: after a do print");
  Definitions outer = first.definitions;
  outer.find_job = [&](const std::string& name) {
    const auto found = std::ranges::find(first.jobs, name, &Job::name);
    return found == first.jobs.end() ? std::nullopt : std::optional{*found};
  };
  const Plan second = sound("c: after [b a] do print :x uses db", settings(), outer);
  CHECK(second.jobs[0].spec->task->links() == Links{{"b", "a"}, "a", {{"db", 1}}});
  CHECK(said(load({text("a: daily after b do print")}, settings(), outer).reports)
            .starts_with("p:1:16: error: 'a' waits for itself, in a cycle: a after b after a"));
  CHECK(has_errors(load({text("pool db 2")}, settings(), outer).reports));
}

TEST_CASE("a chain of 10,000 jobs loads backwards and is drawn narrow, and as a cycle is one short error", "[slow]") {
  constexpr int length = 10'000;
  std::string chain;
  for (int job = length; job > 0; --job) chain += fmt::format("j{}: after j{} do x: print :x\n", job, job - 1);
  const Plan plan = sound(chain + "j0: daily do x: print");
  CHECK(plan.jobs.front().spec->task->links().leader == "j0");
  const std::vector<std::string> lines = draw_chains(plan.jobs);
  CHECK(lines.back().ends_with("└─ j10000"));
  CHECK(std::ranges::max(lines, {}, &std::string::size).size() < 100);
  CHECK(faults_of(chain + "j0: after j10000 do x: print").size() < 400);
}

}  // namespace
}  // namespace sched::plan::testing
