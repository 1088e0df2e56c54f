#include <fmt/format.h>

#include <random>

#include "rig.hpp"
#include "sched/control/client.hpp"
#include "sched/store/open.hpp"
#include "support/catch.hpp"

namespace sched::control::testing {
namespace {

using std::chrono::days;
using std::chrono::hours;
using std::chrono::minutes;

std::string about(std::string_view request, std::string_view job) {
  return JsonLine{}.text("request", request).text("job", job).object();
}

JsonLine adding(std::string_view text) {
  return JsonLine{}.text("request", "add").text("text", text).text("folder", "/");
}

std::string asking_why(std::string_view job, std::string_view moment) {
  return JsonLine{}.text("request", "why").text("job", job).text("moment", moment).object();
}

const std::string listing = R"({"request":"list"})";

}  // namespace

TEST_CASE("reading works alike while the scheduler is up and down") {
  const Home home;
  Rig rig{
      "once: at 00:30 do [print 1]\n"
      "Bad: every hour 5 times zone Asia/Tokyo do [print 2]\n"
      "bad2: every day at 01:00 do [print 3]\n"
      "held: every day do [print 4] jitter 1 h\n",
      home.path / "s.db"};
  CHECK(rig.ask(about("pause", "HELD"), {"job"}) == "held\n");
  rig.advance(minutes{61});
  const std::vector<std::string> requests{listing, R"({"request":"history"})", about("logs", "once"),
                                          asking_why("bad2", "01:00"), asking_why("held", "tomorrow")};
  std::vector<std::string> live;
  live.reserve(requests.size());
  for (const std::string& request : requests) live.push_back(rig.ask(request));
  CHECK(rig.ask(listing, {"job", "state", "next", "last"}) ==
        "Bad scheduled 2027-01-01T11:00:00+09:00 ok\n"
        "bad2 scheduled 2027-01-02T01:00:00+00:00 failed\n"
        "held paused - -\n"
        "once finished - ok\n");
  CHECK(
      rig.ask(about("history", "bad2")) ==
      R"({"job":"bad2","run":"bad2:1","due":"2027-01-01T01:00:00+00:00","started":"2027-01-01T01:00:00.000000+00:00",)"
      R"("ended":"2027-01-01T01:00:00.250000+00:00","duration":0.250000,)"
      R"("outcome":"failed","exit":3,"attempt":2,"cause":"schedule",)"
      R"("count":1,"last_due":"2027-01-01T01:00:00+00:00","detail":"exit status 3","node":null})"
      "\n{\"status\":0}\n");

  rig.shut_down();
  for (std::size_t i = 0; i < requests.size(); ++i) CHECK(rig.ask(requests[i]) == live[i]);
  CHECK(rig.ask(R"({"request":"status"})", {"up", "jobs"}) == "0 4\n1: ");
  CHECK(rig.ask(about("trigger", "once"), {"job"}) == "1: the scheduler is not running (start it with 'sched run')");
}

TEST_CASE("commands are carried out or refused") {
  Rig rig{"backup: every day at 03:00 do [print 1]\n"};
  const std::vector<std::pair<std::string, std::string>> steps{
      {adding("tea: at 17:00 do [print 1]").text("zone", "Europe/Paris").object(), "tea 2027-01-01T17:00:00+01:00 -\n"},
      {adding("tea: in 1 h do [print 1]").object(),
       "2: there is already a job named 'tea'; sched add --replace can put this one in its place"},
      {adding("tea: in 1 h do [print 1]").boolean("replace", true).object(), "tea 2027-01-01T01:00:00+00:00 -\n"},
      {adding("0 0 30 2 * do [print 1]").object(), "2: this job would never run"},
      {adding("daily do [print 1]").text("zone", "Nowhere").object(),
       "2: unknown time zone 'Nowhere' (" + ZoneDatabase{}.suggest("Nowhere") + ")"},
      {adding("daily do [print 1]").raw("params", R"({"a":1})").object(), "2: the param 'a' must be a string"},
      {about("pause", "backup"), "backup - -\n"},
      {about("trigger", "backup"), "backup - backup:1\n"},
      {about("resume", "backup"), "backup 2027-01-01T03:00:00+00:00 -\n"},
      {about("pause", "bakup"), "2: there is no job named 'bakup' (did you mean 'backup'?)"},
      {about("history", "zzz"), "2: there is no job named 'zzz' ('sched list' names the jobs)"},
      {about("remove", "bakup"), "1: there is no job named 'bakup' (did you mean 'backup'?)"},
      {about("remove", "backup"), "2: 'backup' is in the plan: take it out there, or pause it"},
      {about("remove", "tea"), "tea - -\n"},
      {listing, "backup 2027-01-01T03:00:00+00:00 -\n"},
  };
  for (const auto& [request, reply] : steps) {
    CAPTURE(request);
    CHECK(rig.ask(request, {"job", "next", "run"}) == reply);
  }
}

TEST_CASE("only a time alone moves to the next or the last day, also across a change of clocks") {
  Rig rig{"a: yearly zone America/New_York do [print 1]\n"};
  const auto pause_until = [&rig](std::string_view moment) {
    return rig.ask(JsonLine{}.text("request", "pause").text("job", "a").text("until", moment).object(), {"until"});
  };
  rig.advance(days{72} + hours{4} + minutes{30});  // 23:30 before the day of 23 hours.
  CHECK(pause_until("06:00") == "2027-03-14T06:00:00-04:00\n");
  CHECK(pause_until("Today at 06:00") == "2: 'Today at 06:00' has passed");
  CHECK(pause_until("now") == "2: 'now' has passed");
  rig.advance(days{238});  // 00:30 on the day of 25 hours.
  CHECK(pause_until("00:15") == "2027-11-08T00:15:00-05:00\n");
  CHECK(rig.ask(about("trigger", "a"), {"run"}).starts_with("a:2"));  // The first was on New Year's Day.
  rig.advance(hours{24});                                             // 23:30 on the same day.
  CHECK(rig.ask(R"({"request":"history","job":"a","since":"23:45"})", {"run"}) == "a:2\n");
  CHECK(rig.ask(R"({"request":"history","since":"tomorrow"})", {"run"}).starts_with("2: 'tomorrow' is still to come"));
}

TEST_CASE("requests about the past take the latest date, and `why` the nearest") {
  Rig rig{"a: every day at 9am do [print 1]\n"};
  rig.advance(days{9} + hours{10});  // 10 January 2027.
  const auto span = [&rig](std::string_view from, std::string_view until) {
    JsonLine request;
    request.text("request", "backfill").text("job", "a").text("from", from).text("until", until);
    const std::string reply = rig.ask(request.boolean("dry_run", true).boolean("all", true).object(), {"total"});
    return reply.substr(reply.rfind('\n', reply.size() - 2) + 1);
  };
  CHECK(span("dec 30", "jan 5") == "7\n");
  CHECK(span("jan 8", "jan 31") == "3\n");
  CHECK(span("saturday", "friday") == "2\n");
  CHECK(span("jan 5", "jan 1").starts_with("2: "));
  CHECK(span("june 9", "june 8").starts_with("2: "));
  CHECK(span("7 days ago", "yesterday") == "7\n");
  CHECK(span("2 weeks ago", "1 week ago") == "8\n");
  CHECK(rig.ask(R"({"request":"why","job":"a","moment":"jan 9"})", {"due"}) == "2027-01-09T09:00:00+00:00\n");
  CHECK(rig.ask(R"({"request":"why","job":"a","moment":"jan 11"})", {"due"}) == "2027-01-11T09:00:00+00:00\n");
  CHECK(rig.ask(R"({"request":"why","job":"a","moment":"2 days ago"})", {"due"}) == "2027-01-08T09:00:00+00:00\n");
  CHECK(rig.ask(R"({"request":"trigger","job":"a","due":"dec 9 09:00"})", {"job"}) == "a\n");
  CHECK(rig.ask(R"({"request":"history","from":"dec 1","until":"dec 31"})", {"due"}) == "2026-12-09T09:00:00+00:00\n");
}

TEST_CASE("no reply holds an added job's text or params") {
  const Home home;
  Rig rig{"", home.path / "s.db"};
  const std::string text = R"(call: every hour do post https://example.org/SECRET header "Key" "SECRET")";
  std::string said = rig.ask(adding(text).raw("params", R"({"token":"SECRET"})").object());
  rig.advance(minutes{61});
  for (const bool down : {false, true}) {
    if (down) rig.shut_down();
    for (const char* request : {"list", "history", "logs", "standings", "status"})
      said += rig.ask(about(request, "call"));
    said += rig.ask(asking_why("call", "01:00"));
  }
  CHECK(said.find("call:1") != std::string::npos);
  CHECK(said.find("SECRET") == std::string::npos);
}

TEST_CASE("why says what became of an occurrence") {
  const Home home;
  Rig rig{
      "report: every day not sunday at 09:00 do [print 1]\n"
      "slow: every hour do [print 1]\n"
      "bad: every day at 01:00 do [print 1]\n"
      "twice: every day at 02:00 2 times do [print 1]\n"
      "loose: every day at 05:00 do [print 1] jitter 30 mn\n"
      "held: every day at 06:00 do [print 1]\n",
      home.path / "s.db"};
  rig.advance(hours{12});
  rig.ask(about("pause", "report"));
  rig.ask(about("pause", "held"));
  rig.advance(days{1});
  rig.ask(about("resume", "report"));
  rig.advance(days{2} + minutes{50});
  rig.shut_down();
  rig.advance(days{2});
  rig.start();
  rig.advance(minutes{5});
  rig.shut_down();
  rig.advance(days{1});

  const auto [job, moment, answer] = GENERATE(table<std::string, std::string, std::string>({
      {"report", "2027-01-01 09:00", "ran it ran as report:1 and ended as ok"},
      {"report", "2027-01-02 09:00", "paused it was skipped: the job was paused"},
      {"report", "2027-01-03 09:00", "forbidden the schedule has no run then: it does not run on Sundays"},
      {"report", "2027-01-05 09:00", "down it was missed: the scheduler was down"},
      {"report", "2027-01-06 09:00", "down it was missed: the scheduler was down"},
      {"report", "09:00", "down it has not run: the scheduler was down, and still is"},
      {"report", "tomorrow at 9am", "not-due it is not due yet"},
      {"report", "2027-01-01", "ran it ran as report:1 and ended as ok"},
      {"report", "2027-01-03", "forbidden the schedule has no run then: it does not run on Sundays"},
      {"report", "today", "down it has not run: the scheduler was down, and still is"},
      {"loose", "2027-01-02", "ran it ran as loose:2 and ended as ok"},
      {"twice", "2027-01-03", "used-up the rule has no runs left by then"},
      {"slow", "2027-01-01 02:00", "overlapped it was skipped: it overlapped a run that was still going"},
      {"bad", "2027-01-02 01:00", "ran it ran as bad:2 and ended as failed on attempt 2: exit status 3"},
      {"twice", "2027-01-03 02:00", "used-up the rule has no runs left by then"},
      {"loose", "2027-01-02 05:00", "ran it ran as loose:2 and ended as ok"},
      {"held", "2027-01-03 06:00", "paused it was skipped: the job was paused, and still is"},
  }));
  CAPTURE(job, moment);
  CHECK(rig.ask(asking_why(job, moment), {"verdict", "text"}) == answer + '\n');
}

TEST_CASE("why names the neighbours of a moment that is no occurrence, and knows where history ends") {
  Rig rig{"tick: every minute do [print 1]\n"};
  rig.advance(minutes{1500});
  CHECK(rig.ask(asking_why("tick", "00:30:10"), {"verdict", "previous", "next"}) ==
        "not-scheduled 2027-01-02T00:30:00+00:00 2027-01-02T00:31:00+00:00\n");
  CHECK(rig.ask(asking_why("tick", "2027-01-01 00:05"), {"verdict", "text"}) ==
        "forgotten it is older than the history that is kept, which begins at 2027-01-01T08:21:00+00:00; that day had "
        "1439 ok\n");
  CHECK(rig.ask(about("logs", "tick:5"), {"run"}) ==
        "1: 'tick:5' is older than the history that is kept (the latest is 'tick:1500')");
  CHECK(rig.ask(about("logs", "tick:1501"), {"run"}) == "2: there is no run 'tick:1501' (the latest is 'tick:1500')");
  CHECK(rig.ask(about("logs", "tick:1499"), {"run", "output"}) == "tick:1499 hi\n\n");
}

TEST_CASE("why takes a date alone for the whole day") {
  Rig rig{"often: every 6 hours from 02:00 do [print 1]\nloose: every day at 05:00 not sat do [print 1] jitter 1 h\n"};
  const auto about_day = [&](std::string_view job, std::string_view day) {
    return rig.ask(asking_why(job, day), {"due", "verdict", "that_day"});
  };
  CHECK(about_day("often", "tomorrow") == "2027-01-02T02:00:00+00:00 not-due 4\n");
  CHECK(about_day("often", "tomorrow at 00:00") == "2027-01-02T00:00:00+00:00 not-scheduled -\n");
  CHECK(about_day("loose", "2027-01-02") == "2027-01-02T05:00:00+00:00 forbidden 0\n");
  rig.advance(hours{40});
  rig.ask(about("trigger", "loose"));
  CHECK(about_day("loose", "2027-01-02") == "2027-01-02T16:00:00+00:00 ran 0\n");
}

TEST_CASE("logs counts only runs that started") {
  Rig rig{"slow: every hour do [print 1]\n"};
  rig.advance(minutes{4 * 60 + 45});
  CHECK(rig.ask(R"({"request":"logs","job":"slow","n":1})", {"run", "outcome"}) == "slow:3 ok\n");
  CHECK(rig.ask(about("logs", "slow"), {"run"}) == "slow:1\nslow:3\n");
  CHECK(rig.ask(about("logs", "slow:4"), {"outcome"}) == "skipped\n");
}

TEST_CASE("output that is not UTF-8 is given exactly, or with replacements") {
  Rig rig{"a: in 1 s do [print 1]\n"};
  rig.output = std::string{"\xff\0é", 4};
  rig.advance(minutes{1});
  CHECK(rig.ask(about("logs", "a"), {"output"}) == std::string{"\xEF\xBF\xBD\0é\n", 7});
  const std::string reply = rig.ask(R"({"request":"logs","job":"a","exact":true})");
  CHECK(JsonValue::parse(reply.substr(0, reply.find('\n'))).value()["output"].bytes() == rig.output);
}

TEST_CASE("status and list still answer while the store fails") {
  Rig rig{"bad: every hour do [print 1]\ngood: every hour do [print 1]\n"};
  rig.advance(minutes{61});
  CHECK(rig.ask(R"({"request":"status"})", {"up", "jobs", "store_failure"}) == "1 2 -\n");
  CHECK(rig.ask(R"({"request":"status","jobs":true})")
            .ends_with(R"("failed":[{"job":"bad","outcome":"failed"}]})"
                       "\n{\"status\":1}\n"));
  rig.archive_fails = true;
  CHECK(rig.ask(R"({"request":"status","jobs":true})", {"up", "store_failure"}) == "1 the disk is away\n1: ");
  CHECK(rig.ask(listing, {"job", "last"}) == "bad -\ngood -\n");
  CHECK(rig.ask(R"({"request":"history"})", {"job"}) == "1: the disk is away");
}

TEST_CASE("a cluster is read and steered through its store") {
  const Home home;
  Rig rig{"slow: every hour do [print 1]\n", home.path / "s.db"};
  rig.advance(minutes{61});
  rig.shut_down();
  CHECK(rig.ask(asking_why("slow", "01:00"), {"text"}) ==
        "it ran as slow:1 and ended as interrupted: the scheduler went away during the run\n");
  const auto node = store::open(home.path / "s.db");
  rig.nodes = {{.name = "north", .jobs = 1}};
  CHECK(rig.ask(listing, {"job", "state"}) == "slow running\n");
  CHECK(
      rig.ask(R"({"request":"status"})")
          .ends_with(R"("nodes":[{"node":"north","since":"1970-01-01T00:00:00+00:00","jobs":1}],"held":[],"pools":[]})"
                     "\n{\"status\":0}\n"));
  rig.ask(about("pause", "slow"));
  rig.ask(adding("tea: in 1 h do [print 1]").boolean("replace", true).object());
  CHECK(rig.posted == std::vector<runtime::Command>{
                          {.kind = runtime::Command::Kind::pause, .job = "slow"},
                          {runtime::Command::Kind::add, "tea", {"tea: in 1 h do [print 1]", "UTC", "/"}, true}});
  for (const char* name : {"pause", "trigger", "stop", "backfill"}) {
    constexpr std::int64_t two_in_the_morning = 1'798'768'800'000;
    JsonLine request = JsonLine{}.text("request", name).text("job", "slow").boolean("stop", true);
    rig.posted.clear();
    rig.ask(request.number("deadline", two_in_the_morning).object());
    CHECK(rig.posted.at(0).timeout == minutes{59});
  }
}

TEST_CASE("a bad request is refused with the cause") {
  Rig rig{"a: daily do [print 1]\n"};
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "a request must be one JSON object"},
      {"[]", "a request must be one JSON object"},
      {listing + listing, "a request must be one JSON object"},
      {listing + '\0' + 'x', "a request must be one JSON object"},
      {"{\"request\":\"\xff\"}", "a request must be one JSON object"},
      {R"({"a":)" + std::string(100'000, '['), "a request must be one JSON object"},
      {std::string(most_request_bytes + 1, ' '), "a request can be 4 MiB at most"},
      {"{}", "the request needs 'request'"},
      {R"({"request":7})", "'request' must be a string"},
      {R"({"request":"histroy"})", "unknown request 'histroy' (did you mean 'history'?)"},
      {R"({"request":"history","n":1e99})", "'n' must be a whole number from 1 to 9223372036854775807"},
      {R"({"request":"trigger","job":"a","wait":1})", "'wait' must be true or false"},
      {R"({"request":"why","job":"a"})", "the request needs 'moment'"},
      {R"({"request":"add","text":"daily do x","folder":"here"})", "'folder' must be an absolute path"},
  };
  for (const auto& [request, error] : cases) CHECK(rig.ask(request, {"job"}) == "2: " + error);
}

TEST_CASE("a NUL does not end a JSON text") {
  CHECK(is_json(listing));
  CHECK_FALSE(is_json(listing + '\0' + 'x'));
}

TEST_CASE("mangled requests always get a closing line") {
  Rig rig{"a: every hour 3 times do [print 1]\n"};
  rig.advance(hours{2});
  const std::vector<std::string> seeds{
      asking_why("a", "9999-12-31 23:00"), about("logs", "a:1"), R"({"request":"history","from":"2027-01-01","n":10})",
      R"({"request":"standings","edits":[{"job":"a","rules":"at 9:00","zone":"UTC"}]})"};
  std::mt19937 random{7};
  for (std::size_t round = 0; round < 2000; ++round) {
    std::string request = seeds[round % seeds.size()];
    request[random() % request.size()] = static_cast<char>(random());
    const std::string reply = rig.service().answer(request);
    const std::string_view last = std::string_view{reply}.substr(reply.rfind('\n', reply.size() - 2) + 1);
    if (!Closing::from(last)) FAIL(request << " got " << reply);
  }
  SUCCEED();
}

}  // namespace sched::control::testing
