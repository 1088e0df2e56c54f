#include <fmt/format.h>
#include <libical/ical.h>

#include <algorithm>
#include <random>

#include "explain/phrases.hpp"
#include "sched/explain/explain.hpp"

namespace sched::explain_test {
namespace {

/// The first runs of `DTSTART… RRULE:…`, by libical.
std::vector<Instant> expanded_by_libical(const std::string& series, std::size_t count) {
  const std::size_t colon = series.find(':');
  const std::size_t rule_begins = series.find(" RRULE:");
  const std::size_t equals = series.find('=');
  icaltimezone* zone = equals < colon
                           ? icaltimezone_get_builtin_timezone(series.substr(equals + 1, colon - equals - 1).c_str())
                           : icaltimezone_get_utc_timezone();
  icalrecurrencetype rule = icalrecurrencetype_from_string(series.substr(rule_begins + 7).c_str());
  // Given a zone, it stays an hour late after a skipped time. So it gets wall times.
  icaltimetype start = icaltime_from_string(series.substr(colon + 1, 15).c_str());
  if (rule.until.year != 0) rule.until = icaltime_convert_to_zone(rule.until, zone);
  rule.until.zone = nullptr;
  const std::unique_ptr<icalrecur_iterator, void (*)(icalrecur_iterator*)> times{icalrecur_iterator_new(rule, start),
                                                                                 icalrecur_iterator_free};
  REQUIRE(times);
  std::vector<Instant> runs;
  while (runs.size() < count && (start = icalrecur_iterator_next(times.get())).year != 0)
    runs.emplace_back(std::chrono::seconds{icaltime_as_timet_with_zone(start, zone)});
  return runs;
}

TEST_CASE("libical expands the RRULE of a phrase to its runs", "[slow]") {
  std::mt19937 random{5545};
  const auto pick = [&](const std::vector<std::string>& words) { return words[random() % words.size()]; };
  const auto number = [&](unsigned low, unsigned high) { return low + random() % (high - low + 1); };
  for (int round = 0; round < 4; ++round) {
    const auto weekday = [&] { return pick({"mon", "tue", "wed", "thu", "fri", "sat", "sun"}); };
    const auto time = [&] { return fmt::format(" at {:02}:{:02}", number(4, 23), number(0, 59)); };
    for (const std::string& head : {
             fmt::format("every {} days", number(1, 40)) + time(),
             fmt::format("every {} days not {}", number(2, 6), weekday()) + time(),
             fmt::format("every {} weeks on [{} {}]", number(1, 4), weekday(), weekday()) + time(),
             fmt::format("every {} months on [#{} #-{}]", number(1, 5), number(1, 31), number(1, 3)) + time(),
             fmt::format("every month on the {} {}", pick({"1st", "3rd", "last", "2nd last"}), weekday()) + time(),
             fmt::format("{} business day of every month", pick({"first", "3rd", "last"})) + time(),
             fmt::format("every {} years on {}-{}", number(1, 3), number(1, 28), pick({"Feb", "Jul"})) + time(),
             fmt::format("every year on {}th day of the year", number(104, 120)) + time(),
             fmt::format("every {} {}", pick({"7", "15", "100"}), pick({"seconds", "minutes", "hours"})),
             fmt::format("*/{} {}-18 * * 1-5", pick({"10", "25"}), number(5, 12)),
             fmt::format("{} 6,18 {} {} *", number(0, 59), number(1, 28), pick({"*", "*/3", "2,8"})),
         }) {
      const std::string phrase = head + pick({"", "", " 7 times", " until 2030-06-01", " from 2027-05-05"});
      const Timeline timeline = timeline_for(phrase, pick({"UTC", "America/New_York", "Asia/Tokyo"}));
      const auto series = rrule_equivalent(timeline);
      INFO(phrase << " as " << series.value_or("nothing"));
      REQUIRE(series);
      const std::vector<Instant> runs = first_runs(timeline, 10);
      CHECK(expanded_by_libical(*series, 10) == runs);
      CHECK(first_runs(timeline_for(*series), 10) == runs);
    }
  }
}

TEST_CASE("a schedule has an RRULE only where the instants are the same", "[slow]") {
  const auto [phrase, series] = GENERATE(table<std::string, std::string>({
      {"every day at 02:30", ""},
      {"weekdays at 9am not us-holidays", ""},
      {"0 4 1 * 5", ""},
      {"every 250 ms", ""},
      {"at startup also daily", ""},
      {"every day at 9am also every day at 10am from 2100-01-01", ""},
      {"every day at 9am not 2100-01-01", ""},
      {"every 15 minutes", "DTSTART:20270108T213000Z RRULE:FREQ=MINUTELY;INTERVAL=15"},
      {"tomorrow at 9am zone UTC+05:30", "DTSTART:20270110T090000 RRULE:FREQ=DAILY;COUNT=1"},
      {"daily at 9:00 and 17:30 UTC",
       "DTSTART:20270109T090000Z RRULE:FREQ=DAILY;BYHOUR=9,17;BYMINUTE=0,30;BYSETPOS=1,4"},
      {"every day at 9am not 2027-12-25 UTC", "DTSTART:20270109T090000Z RRULE:FREQ=DAILY EXDATE:20271225T090000Z"},
      {"every month on #15 not weekend else previous UTC",
       "DTSTART:20270115T000000Z RRULE:FREQ=MONTHLY;BYMONTHDAY=13,14,15;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1"},
      {"DTSTART:20270310T023000 RRULE:FREQ=DAILY;UNTIL=20270314T023000",
       "DTSTART;TZID=America/New_York:20270310T023000 RRULE:FREQ=DAILY;UNTIL=20270314T073000Z"},
      {"DTSTART:20270310T090000 RRULE:FREQ=DAILY;UNTIL=20270312",
       "DTSTART;TZID=America/New_York:20270310T090000 RRULE:FREQ=DAILY;UNTIL=20270313T045959Z"},
      {"DTSTART:20270310T090000 RRULE:FREQ=DAILY;UNTIL=99991231T235959",
       "DTSTART;TZID=America/New_York:20270310T090000 RRULE:FREQ=DAILY;UNTIL=99991231T235959Z"},
      {"FREQ=WEEKLY;INTERVAL=2 from 2027-01-04 09:00",
       "DTSTART;TZID=America/New_York:20270118T090000 RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=MO"},
  }));
  INFO(phrase);
  CHECK(rrule_equivalent(timeline_for(phrase)).value_or("") == series);
}

TEST_CASE("a series is counted, judged and searched backwards as it is listed") {
  const std::string phrase = GENERATE(
      "DTSTART:20270314T010000 RRULE:FREQ=MINUTELY;INTERVAL=25;COUNT=7 RDATE:20270314T031500",
      "DTSTART:20270314T000000 RRULE:FREQ=MINUTELY;INTERVAL=30 EXDATE:20270314T040000 EXDATE;VALUE=DATE:20270315",
      "DTSTART:20271107T000000 RRULE:FREQ=HOURLY;INTERVAL=5;BYMINUTE=0,7,50;BYSETPOS=1,-1 not 12:00 - 14:00",
      "DTSTART:20270301T023000 RRULE:FREQ=DAILY;UNTIL=20270410 EXDATE:20270320T023000 RDATE:20270325T010000,20270501",
      "DTSTART:20270201T090000 RRULE:FREQ=YEARLY;BYDAY=MO;BYHOUR=9,10;BYSETPOS=20,-1");
  INFO(phrase);
  const Timeline timeline = timeline_for(phrase);
  const std::vector<Instant> runs = first_runs(timeline, 60);
  REQUIRE(runs.size() > 5);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    INFO(iso(runs[index]));
    const Instant before = index == 0 ? friday : runs[index - 1];
    CHECK(timeline.next_after(before).value().at == runs[index]);
    CHECK(timeline.count(friday, runs[index]) == index + 1);
    CHECK(timeline.previous_before(runs[index]).value_or(Occurrence{friday}).at == before);
    CHECK(why(timeline, runs[index]).fires);
    CHECK_FALSE(why(timeline, runs[index] + std::chrono::seconds{1}).fires);
  }
}

TEST_CASE("a series has the fingerprint of its meaning") {
  const auto fingerprint = [](const std::string& phrase) { return timeline_for(phrase).schedule()->fingerprint(); };
  const std::uint64_t plain = fingerprint("DTSTART:20270104T090000 RRULE:FREQ=WEEKLY");
  CHECK(fingerprint("rrule {rrule:byday=mo;interval=1;freq=weekly DTSTART;TZID=America/New_York:20270104T090000}") ==
        plain);
  for (const char* more : {";INTERVAL=2", ";COUNT=9", " EXDATE:20270111T090000", " RDATE:20270111T100000", " UTC"})
    CHECK(fingerprint(std::string{"DTSTART:20270104T090000 RRULE:FREQ=WEEKLY"} + more) != plain);
}

}  // namespace
}  // namespace sched::explain_test
