#include "phrases.hpp"

namespace sched::test {
namespace {

using Kind = Verdict::Kind;

static_assert(std::ranges::input_range<Occurrences>);

TEST_CASE("a stream outlives its timeline, and goes on where it stopped") {
  const Setting utc;
  Occurrences stream = utc.timeline("every day", "2027-01-01").after({});
  CHECK(std::ranges::distance(stream | std::views::take(3)) == 3);
  CHECK(stream.begin()->at == utc.at("2027-01-05"));
}

TEST_CASE("a stream's even steps end wherever the next occurrence is another") {
  const Setting setting{"America/New_York"};
  for (const char* phrase :
       {"*/5 * * * *", "*/7 * * * *", "1,2,3,10,20,30,59 * * * *", "*/20 */25 1-3 * * *", "30 */2 * * *",
        "30 2,14 * * *", "every 7 mn", "every 2 hours", "every 5 mn 100 times", "every 10 mn until 03:25",
        "every 50 mn [01:00 - 09:00 04:10 - 12:00]", "every 5 mn not [02:30 - 04:00]",
        "every 5 mn 200 times also every 3 hours at :10", "every 5 hours at minute 10 and 20 and 55"}) {
    for (const char* start : {"2027-03-13 22:00", "2027-11-06 22:00"}) {
      CAPTURE(phrase, start);
      const Timeline timeline = setting.timeline(phrase, start);
      std::vector<Occurrence> streamed;
      for (const Occurrence& next : timeline.after({}) | std::views::take(400)) streamed.push_back(next);
      std::vector<Occurrence> asked;
      Usage used;
      for (auto next = timeline.next_after({}); next && asked.size() < 400;
           next = timeline.next_after(next->at, used)) {
        asked.push_back(*next);
        timeline.spend(next->at, used);
      }
      CHECK(streamed == asked);
    }
  }
}

TEST_CASE("any instant may be asked about") {
  const Setting utc;
  const Timeline timeline{utc.timeline("every year", "2027-01-01").schedule(), Instant::min(), {Duration::max(), 1}};
  CHECK(timeline.next_after(Instant::min())->at < utc.at("1971-01-01"));
  CHECK_FALSE(timeline.next_after(Instant::max()));
  CHECK(Timeline{timeline.schedule(), Instant::min()}.count(Instant::min(), Instant::max()) == 8030);
  CHECK(timeline.judge(Instant::max()).front().kind == Kind::after_until);
}

TEST_CASE("presets are the same whatever their order and the letter case of their names") {
  const Setting utc;
  const Timeline timeline =
      utc.timeline("every day with [a: 1 b: \"x\"] also every day with [B: \"x\" A: 1]", "2027-01-01");
  Usage used;
  CHECK(timeline.spend(utc.at("2027-01-02"), used) == std::vector<std::uint32_t>{0});
}

TEST_CASE("rules share an instant unless their presets differ") {
  const Setting utc;
  const Timeline timeline = utc.timeline(
      "at 2027-01-02 with [a: 1] also every day with [a: 1] also every day 2 times with [a: 2] also at startup",
      "2027-01-01");
  std::vector<std::uint32_t> rules;
  for (const Occurrence& next : timeline.after({}) | std::views::take(6)) rules.push_back(next.rule);
  CHECK(rules == std::vector<std::uint32_t>{0, 2, 1, 2, 1, 1});
  CHECK(timeline.count({}, utc.at("2027-01-04")) == 3);

  Usage used;
  CHECK(timeline.spend(utc.at("2027-01-02"), used) == std::vector<std::uint32_t>{0, 2});
  CHECK(used == Usage{1, 1'000'001});
  CHECK(timeline.spend(utc.at("2027-01-02 12:00"), used).empty());
  CHECK(timeline.spend(utc.at("2027-01-09"), used) == std::vector<std::uint32_t>{1, 2});
  CHECK(timeline.spend(utc.at("2027-01-10"), used) == std::vector<std::uint32_t>{1});
  CHECK(used == Usage{2, 1'000'001});
}

TEST_CASE("a century of dense occurrences is counted, and its last ones found, without visiting them") {
  const Setting new_york{"America/New_York"};
  const Instant end = new_york.at("2127-01-01");
  const auto thirtieths = static_cast<std::uint64_t>((end - new_york.at("2027-01-01")) / Duration{30});
  CHECK(new_york.timeline("every 10 ms", "2027-01-01").count({}, end) == 3 * thirtieths);
  const Timeline both = new_york.timeline("every 10 ms also every 15 ms", "2027-01-01");
  CHECK(both.count({}, end) == 4 * thirtieths);
  CHECK(both.latest({}, end, 3) == std::vector<Occurrence>{{end - Duration{15}, 1}, {end - Duration{10}, 0}, {end, 0}});

  const Timeline ended = new_york.timeline("every 10 ms until 2030-12-31", "2027-01-01");
  CHECK(ended.latest({}, end, 1000).front().at == new_york.at("2030-12-31 23:59:50"));
}

TEST_CASE("a search from far ahead does not hide the runs before the start") {
  const Setting utc;
  const Timeline timeline = utc.timeline("every 7 hours on 2020-01-01", "2027-01-01");
  const std::optional<Occurrence> last = timeline.previous_before(utc.at("2021-01-01"));
  REQUIRE(last);
  CHECK(timeline.previous_before(Instant::max()) == last);
  CHECK(timeline.previous_before(utc.at("2021-01-01")) == last);
}

TEST_CASE("a verdict points at the deciding clause") {
  struct Row {
    std::string phrase;
    const char* at;
    Kind kind;
    std::string clause;
  };
  const Setting setting{"America/New_York", "off: [sat sun 25-Dec]"};
  for (const auto& [phrase, at, kind, clause] : std::initializer_list<Row>{
           {"every day at 9am", "2027-01-09 09:00", Kind::fires, "every day at 9am"},
           {"every day at 9am", "2027-01-07 09:00", Kind::not_after_start, "every day at 9am"},
           {"every day at 9am", "2027-01-09 10:00", Kind::wrong_time, "9am"},
           {"every day at 02:30", "2027-03-14 03:00", Kind::fires_after_gap, "02:30"},
           {"at 2027-03-14 02:30", "2027-03-14 03:00", Kind::fires_after_gap, "2027-03-14 02:30"},
           {"every day at 01:30", "2027-11-07T01:30:00-05:00", Kind::second_pass, "01:30"},
           {"every day from 2027-02-01", "2027-01-09", Kind::before_from, "2027-02-01"},
           {"every day until 2027-02-01", "2027-02-02", Kind::after_until, "2027-02-01"},
           {"every day 2 times", "2027-01-11", Kind::used_up, "2 times"},
           {"every 2 days", "2027-01-09", Kind::off_period, "every 2 days"},
           {"every 7 mn", "2027-01-09", Kind::off_period, "every 7 mn"},
           {"every week", "2027-01-09", Kind::wrong_day, "every week"},
           {"every hour at :15", "2027-01-09", Kind::wrong_time, "at :15"},
           {"every day on [mon tue] in [jan]", "2027-02-01", Kind::not_allowed, "[jan]"},
           {"every hour on [fri] during [22:00 - 02:00]", "2027-01-15 01:00", Kind::not_allowed, "[fri]"},
           {"every day not [#1 off]", "2027-01-09", Kind::forbidden, "off"},
           {"every hour not [mon [fri 22:00 - 02:00]]", "2027-01-09 01:00", Kind::forbidden, "[fri 22:00 - 02:00]"},
           {"every month on #9 not off else next", "2027-01-09", Kind::moved_away, "off"},
           {"every month on #9 not off else next", "2027-01-11", Kind::fires_moved, "else next"},
           {"every month on #9 not off else next at 9am", "2027-01-11", Kind::wrong_time, "9am"},
           {"30 9 * 2 1-5", "2027-01-11 09:30", Kind::wrong_day, "2"},
           {"30 9 * * 1-5", "2027-01-09 09:30", Kind::wrong_day, "1-5"},
           {"30 9 * * 1-5", "2027-01-11 09:31", Kind::wrong_time, "30"},
           {"0 0 30 2 *", "2027-02-01", Kind::wrong_day, "30"},
       }) {
    CAPTURE(phrase, at);
    const Verdict verdict = setting.timeline(phrase, "2027-01-08 16:20").judge(setting.at(at)).front();
    CHECK(verdict.kind == kind);
    CHECK(phrase.substr(verdict.clause.begin, verdict.clause.end - verdict.clause.begin) == clause);
  }
}

TEST_CASE("a cron expression is kept whole, packed or not") {
  const std::string gap(300, ' ');
  for (const std::string& phrase :
       std::vector<std::string>{"*/5 9-17 31 12 6", "59 59 23 */2 * *", "@weekly", "*/300 * * * *", "0 9 L * *",
                                "0 9 * * 1#2", "0 9 *" + gap + "2 *", gap + "0 9 * 2 *"}) {
    CAPTURE(phrase);
    Diagnostics diagnostics;
    const auto written = std::get<ast::Cron>(grammar::parse_phrase(phrase, diagnostics).value().schedule.rules[0].head);
    const ast::Cron kept = *Setting{}.compile(phrase, diagnostics)->rule(0).cron();
    CHECK(kept == written);
    const auto text = [&](Span span) { return phrase.substr(span.begin, span.end - span.begin); };
    for (const auto field : ast::cron_fields) CHECK(text((kept.*field).span()) == text((written.*field).span()));
  }
}

TEST_CASE("a schedule's text holds the sets that it uses") {
  const Setting setting{"Europe/Paris", "Off: [sat feasts]\nfeasts: [25-Dec]\nunused: [mon]"};
  const ScheduleText text = setting.timeline("every day not off", "2027-01-01").schedule()->text();
  CHECK(text.zone == "Europe/Paris");
  CHECK(text.sets == "feasts: [25-Dec]\noff: [sat feasts]\n");
}

TEST_CASE("a schedule moves to a new zone database") {
  const Setting setting{"Europe/Paris", "off: [sat sun]"};
  const auto before =
      setting.timeline("every day not off 2 times also 0 9 * * * zone Asia/Tokyo", "2027-01-01").schedule();
  const auto zones = std::make_shared<const ZoneDatabase>();
  const Timeline after{before->with_zones(zones), setting.at("2027-01-03 12:00")};
  CHECK(zones->files().size() == 2);
  CHECK(setting.first(after, 5) ==
        "2027-01-04T00:00 2027-01-04T01:00 2027-01-05T00:00 2027-01-05T01:00 2027-01-06T01:00");
}

}  // namespace
}  // namespace sched::test
