// Nothing runs twice and nothing vanishes across an edit, whether or not the scheduler is up for it.
#include <fmt/format.h>

#include <algorithm>

#include "runtime/rig.hpp"
#include "support/catch.hpp"

namespace sched::testing {
namespace {

using namespace std::chrono_literals;
using Kind = runtime::Command::Kind;

TEST_CASE("a finished one-off stays finished until its own words change") {
  const std::string rule = GENERATE("in 1 s", "in 1 s zone UTC", "at 09:00", "tomorrow at 9am", "this friday at 9am",
                                    "at 2027-01-05 09:00", "in 1 day");
  const std::string edited = GENERATE("zone America/New_York\na: {} do quick", "zone Asia/Tokyo\na: {} do quick",
                                      "a: {} do quick jitter 1 h", "A:   {}   do broken");
  CAPTURE(rule, edited);
  Rig rig;
  rig.load("a: " + rule + " do quick");
  rig.clock().advance(*rig.loop().job("a")->next - at("2027-01-04T00:00:00Z") + 1s);
  if (GENERATE(false, true)) rig.crash();
  rig.load(fmt::format(fmt::runtime(edited), rule));
  CHECK(rig.loop().idle());
  rig.clock().advance(5h);
  rig.crash();
  rig.load("a: " + rule + " do quick");
  rig.clock().advance(std::chrono::days{15});
  CHECK(rig.starts().size() == 1);
}

TEST_CASE("a one-off waits for the run of the job whose name it takes") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("");
  rig.add("a: in 1 s do slow");
  rig.clock().advance(2s);
  rig.add("a: in 2 s do quick", true);
  rig.clock().advance(5s);
  CHECK(rig.starts() == Lines{"a 00:00:01"});
  rig.finish();
  CHECK(rig.starts() == Lines{"a 00:00:04"});
}

TEST_CASE("another spelling of a one-off is no edit") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: in 60 s do quick");
  rig.clock().advance(30s);
  rig.load("zone Asia/Tokyo\na: in 1 minute do quick");
  rig.clock().advance(1h);
  CHECK(rig.history("a") == Lines{"00:01:00 ok"});
}

TEST_CASE("a one-off that a new zone moves into the past runs at once") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: at 2027-01-04 12:00 do quick");
  rig.clock().advance(5h);
  rig.load("zone Asia/Tokyo\na: at 2027-01-04 12:00 do quick");
  rig.clock().advance(24h);
  CHECK(rig.history("a") == Lines{"03:00:00 ok catch-up"});
}

/// The days of the runs so far, as in `01-25`.
Lines days_run(const Rig& rig) {
  Lines days;
  for (const auto& [request, started] : rig.requests) days.push_back(Zone{}.iso(request.due).substr(5, 5));
  return days;
}

TEST_CASE("words that an edit brings count from the edit") {
  const auto [edited, expected] = GENERATE(table<std::string, Lines>({
      {"every day at 9am except tomorrow", {"02-01", "02-03", "02-04", "02-05"}},
      {"every day at 9am not away", {"02-01", "02-03", "02-04", "02-05"}},
      {"every day at 9am until wednesday", {"02-01", "02-02", "02-03"}},
      {"every day at 9am for the next 2 days", {"02-01", "02-02"}},
      {"every day at 9am starting next thursday", {"02-04", "02-05"}},
      {"every monday at 9am also tomorrow at 3pm", {"02-01", "02-02"}},
      {"every monday at 9am also in 2 days", {"02-01", "02-03"}},
  }));
  CAPTURE(edited);
  const auto state = GENERATE(Rig::State::memory, Rig::State::sqlite);
  Rig rig(state);
  rig.load("a: every day at 9am 1000 times do quick");
  rig.clock().advance(std::chrono::days{28});
  rig.requests.clear();
  if (state == Rig::State::sqlite && GENERATE(false, true)) rig.crash();
  const std::string plan = "away: [tomorrow]\na: " + edited + " do quick";
  rig.load(plan);
  rig.clock().advance(30h);
  if (state == Rig::State::sqlite) rig.crash();
  rig.load(plan);
  rig.clock().advance(90h);
  CHECK(days_run(rig) == expected);
}

TEST_CASE("an edit does not move what already counts from the start, and says so") {
  const auto [rule, edited, expected, warns] = GENERATE(table<std::string, std::string, Lines, bool>({
      {"every 2 weeks on friday", "every 2 weeks on friday except tomorrow", {"01-08", "01-22"}, true},
      {"every friday from tomorrow", "every friday from tomorrow until next monday", {"01-08"}, true},
      {"every 2 weeks on friday", "every 2 weeks on friday until 30 june", {"01-08", "01-22"}, false},
      {"every friday from 5 jan", "every friday from 6 jan", {"01-08", "01-15", "01-22", "01-29"}, true},
      {"every 200 hours", "every 200 hours except tomorrow", {"01-12", "01-20", "01-29"}, true},
      {"every friday from 2027-01-01 3 times",
       "every friday from 2027-01-01 3 times not [today]",
       {"01-08", "01-15"},
       true},
      {"every month on #13 not [1-May] else previous",
       "every month on #13 not [tomorrow] else previous",
       {"01-13"},
       true},
      {"every [#20] also tomorrow at 3pm", "every [#20] also tomorrow at 3pm with [x: 1]", {"01-05", "01-20"}, false},
      {"every friday for 10 days", "every friday for 12 days", {"01-08", "01-15"}, false},
  }));
  CAPTURE(edited);
  Rig rig;
  rig.load("a: " + rule + " do quick");
  rig.clock().advance(std::chrono::days{8});
  rig.load("a: " + edited + " do quick");
  rig.clock().advance(std::chrono::days{20});
  CHECK(days_run(rig) == expected);
  const auto is_warning = [](const std::string& line) {
    return line.find("counts from the job's start, 2027-01-04T00:00:00+00:00") != std::string::npos;
  };
  CHECK(std::ranges::any_of(rig.log, is_warning) == warns);
}

TEST_CASE("a run that a change of the closed days moves is made once") {
  const std::string payday = "every month on #25 not [sat sun closed] else previous at 9am";
  const std::string books = "every month on last business day not closed at 9am";
  // The closed days before noon on the day of the edit, and then after each edit.
  const auto [rule, day, closed, expected] = GENERATE_COPY(table<std::string, int, Lines, Lines>({
      {payday, 24, {"25-Feb", "1-May"}, {"02-24", "03-25"}},
      {payday, 24, {"1-May", "25-Feb"}, {"02-24", "03-25"}},
      {payday, 24, {"1-May", "25-Feb", "1-May", "25-Feb", "1-May"}, {"02-24", "03-25"}},
      {payday, 22, {"23-Feb - 25-Feb", "1-May", "25-Feb"}, {"02-22", "03-25"}},
      {payday, 26, {"1-May", "25-Feb 25-Mar"}, {"02-25", "03-24"}},
      {payday + " and 10am", 24, {"1-May", "25-Feb"}, {"02-24", "02-24", "03-25", "03-25"}},
      {payday + " and 10am", 24, {"25-Feb", "1-May"}, {"02-24", "02-24", "03-25", "03-25"}},
      {payday + " also every year on 24-Feb at 11am", 24, {"1-May", "25-Feb"}, {"02-24", "02-24", "03-25"}},
      {"every friday until 2027-02-20 not [sat sun closed] else next",
       10,
       {"5-Feb 8-Feb", "12-Feb"},
       {"02-09", "02-15", "02-19"}},
      {"every friday until 2027-02-20 not [sat sun closed] else next",
       10,
       {"12-Feb", "5-Feb 8-Feb"},
       {"02-05", "02-12", "02-19"}},
      {books, 25, {"26-Feb", "1-May"}, {"02-25", "03-31"}},
      {books, 25, {"1-May", "26-Feb"}, {"02-25", "03-31"}},
      {"every month on #20 not closed else next at 9am", 20, {"1-May", "20-Feb"}, {"02-20", "03-20"}},
      {"every month on #20 not closed else next at 9am", 20, {"20-Feb", "1-May"}, {"02-20", "03-20"}},
      {"every business day on [24-Feb 25-Feb] not closed at 9am", 24, {"25-Feb", "24-Feb"}, {"02-24", "02-25"}},
  }));
  CAPTURE(rule, day, closed);
  const bool restarts = GENERATE(false, true);
  Rig rig(Rig::State::sqlite, "2027-02-01T00:00:00Z");
  const auto load = [&](const std::string& days) {
    if (restarts && !rig.requests.empty()) rig.crash();
    rig.load(fmt::format("closed: [{}]\na: {} do quick", days, rule));
  };
  load(closed.front());
  rig.clock().advance(std::chrono::days{day - 1} + 12h);
  for (const std::string& days : closed) load(days);
  load(closed.back());
  rig.clock().advance(std::chrono::days{59 - day});
  CHECK(days_run(rig) == expected);
  CHECK(std::ranges::none_of(rig.log, [](const std::string& line) { return line.starts_with("the clock"); }));
}

TEST_CASE("a run that is moved, or delayed, after it was made does not hide from a later edit") {
  Rig rig(Rig::State::sqlite, "2027-02-24T00:00:00Z");
  const auto load = [&](const std::string& closed, const std::string& jitter) {
    rig.load(fmt::format("a: every month on #25 not [{}] else previous at 9am do quick jitter {}", closed, jitter));
  };
  load("25-Feb", "1 ms");
  rig.clock().advance(9h + 1s);
  for (const char* jitter : {"6 h", "1 ms"}) load("25-Feb", jitter);
  for (const char* jitter : {"1 ms", "1 h"}) load("1-May", jitter);
  rig.clock().advance(48h);
  CHECK(days_run(rig) == Lines{"02-24"});
}

TEST_CASE("what fell due before an edit that was made while down is left to `missed`") {
  const auto [option, expected] = GENERATE(table<std::string, Lines>({
      {"", {"01:00:00..03:00:00 3 missed down"}},
      {"missed once", {"01:00:00..02:00:00 2 missed down", "03:00:00 ok catch-up"}},
      {"missed all", {"01:00:00 ok catch-up", "02:00:00 ok catch-up", "03:00:00 ok catch-up"}},
  }));
  Rig rig;
  rig.load("a: every hour do quick " + option);
  rig.crash();
  rig.clock().advance(3h + 30min);
  rig.load(GENERATE("a: every hour until 2099-01-01 do quick ", "a: every 7 hours do quick ") + option);
  CHECK(rig.history("a") == expected);
}

TEST_CASE("a backlog from before an edit survives a crash, and keeps its presets") {
  Rig rig;
  rig.load("a: every day at 01:00 with [n: 1] also every day at 02:00 with [n: 2] do slow missed all");
  rig.crash();
  rig.clock().advance(3h);
  const std::string edited = "a: every day at 05:00 with [n: 2] also every day at 01:00 with [n: 1] do slow missed all";
  rig.load(edited);
  CHECK(rig.requests.back().first.rule == 1);
  rig.crash();
  rig.load(edited);
  CHECK(rig.requests.back().first.rule == 0);
  rig.finish();
  CHECK(rig.history("a") == Lines{"01:00:00 interrupted catch-up", "02:00:00 ok catch-up"});
}

TEST_CASE("a job that is taken out while the scheduler is down has its misses recorded") {
  Rig rig;
  rig.load("a: every hour do quick missed all");
  rig.crash();
  rig.clock().advance(2h + 30min);
  rig.load("b: every day do quick");
  rig.clock().advance(1h);
  rig.crash();
  rig.load("b: every day do quick");
  CHECK(rig.history("a") == Lines{"01:00:00..02:00:00 2 missed down"});
}

TEST_CASE("a run whose jitter is shortened after its due time is made, once") {
  Rig rig;
  rig.load("a: every day at 01:00 do quick jitter 10 h");
  const Instant delayed = *rig.loop().job("a")->next;
  REQUIRE(delayed > at("2027-01-04T01:05:00Z"));
  rig.clock().advance(1h + 4min);
  if (GENERATE(false, true)) rig.crash();
  rig.load(GENERATE("a: every day at 01:00 do quick jitter 1 s", "a: every day at 01:00 do quick"));
  rig.clock().advance(20h);
  CHECK(rig.starts() == Lines{"a 01:00:00"});
}

TEST_CASE("a one-off that is out of the plan over its due time has a record") {
  Rig rig(GENERATE(Rig::State::memory, Rig::State::sqlite));
  rig.load("a: in 5 s do quick");
  rig.clock().advance(4500ms);
  rig.load("b: every day do quick");
  rig.clock().advance(1s);
  rig.load("a: in 5 s do quick");
  CHECK(rig.history("a") == Lines{"00:00:05 skipped removed"});
}

TEST_CASE("one coming day keeps its `missed once` beside a job with the same action") {
  const std::string plan = "b: every hour do quick\na: this friday at 9am do quick";
  Rig rig;
  rig.load(plan);
  rig.crash();
  rig.clock().advance(std::chrono::days{5} + 30min);
  rig.load(plan);
  CHECK(rig.starts() == Lines{"a 09:00:00"});
}

TEST_CASE("a paused unnamed job stays paused through an edit, and no other job is paused") {
  const std::string other = "every 30 s do alert\n";
  const std::string edited = GENERATE("every 20 s do quick\n", "every 10 s do broken\n", "every 20 s do broken\n",
                                      "named: every 10 s do quick\n", "every 20 s do quick\nevery day do broken\n");
  CAPTURE(edited);
  const auto [state, restart] = GENERATE(
      table<Rig::State, bool>({{Rig::State::memory, false}, {Rig::State::sqlite, false}, {Rig::State::sqlite, true}}));
  Rig rig(state);
  rig.load("every 10 s do quick\n" + other);
  rig.command(Kind::pause, rig.loop().jobs().front().name);
  if (restart) rig.crash();
  rig.load(edited + other);
  rig.clock().advance(45s);
  CHECK(rig.starts().size() == 1);
  CHECK(std::ranges::count_if(rig.loop().jobs(), &runtime::JobStatus::paused) == 1);
}

}  // namespace
}  // namespace sched::testing
