// Weekly windows, forbidden groups, `for` and the limits of jitter.
#include "phrases.hpp"

namespace sched::test {
namespace {

using namespace std::chrono_literals;

constexpr const char* wednesday = "2027-01-06 14:20";

void check_runs(std::initializer_list<std::tuple<const char*, int, const char*>> rows) {
  const Setting setting{"UTC", "freeze: [fri 18:00 - mon 06:00]\nfeasts: [11-Jan 12-Jan]"};
  for (const auto& [phrase, count, expected] : rows) {
    CAPTURE(phrase);
    CHECK(setting.first(setting.timeline(phrase, wednesday), count) == expected);
  }
}

TEST_CASE("'for' with no 'from' covers the start to that much later") {
  check_runs({
      {"every 30 minutes for 100 minutes", 5,
       "2027-01-06T14:30 2027-01-06T15:00 2027-01-06T15:30 2027-01-06T16:00 end"},
      {"every day at 14:20 for 2 days", 3, "2027-01-07T14:20 2027-01-08T14:20 end"},
      {"0 9 * * * for 2 days", 3, "2027-01-07T09:00 2027-01-08T09:00 end"},
      {"every day at 9am from 00:00 for 2 days", 3, "2027-01-07T09:00 end"},
      {"this wednesday at 9am", 1, "end"},
  });
}

TEST_CASE("a weekly window is counted from its opening, through its days") {
  check_runs({
      {"every 25 hours on freeze", 4, "2027-01-08T18:00 2027-01-09T19:00 2027-01-10T20:00 2027-01-15T18:00"},
      {"every 25 hours on freeze in jan at minute 5", 2, "2027-01-08T18:05 2027-01-09T19:05"},
      {"every 5 hours on freeze on [20:00 - 23:30]", 3, "2027-01-08T20:00 2027-01-09T20:00 2027-01-10T20:00"},
      {"every 25 hours on freeze on [sat 18:00 - tue 00:00]", 3, "2027-01-09T18:00 2027-01-10T19:00 2027-01-16T18:00"},
      {"every 2 hours on freeze on [23:00 - 01:00]", 3, "2027-01-08T23:00 2027-01-09T01:00 2027-01-09T23:00"},
      {"every day at 9am on freeze", 3, "2027-01-09T09:00 2027-01-10T09:00 2027-01-16T09:00"},
      {"every week on freeze", 2, "2027-01-08T18:00 2027-01-15T18:00"},
      {"every day at 9am not [thu 10:00 - thu 08:00]", 2, "2027-01-07T09:00 2027-01-14T09:00"},
      {"every 6 hours from 2027-01-08 12:00 not freeze", 2, "2027-01-08T12:00 2027-01-11T12:00"},
      {"every month on #9 at 9am not freeze else next", 1, "2027-01-11T09:00"},
  });
}

TEST_CASE("weekdays narrow the dates of a forbidden group") {
  check_runs({
      {"every [mon tue] not [[feasts mon]]", 2, "2027-01-12T00:00 2027-01-18T00:00"},
      {"every [mon tue] not [[1-Jan - 15-Jan mon]]", 2, "2027-01-12T00:00 2027-01-18T00:00"},
      {"every [mon tue] at 9am not [[feasts mon 08:00 - 10:00]]", 2, "2027-01-12T09:00 2027-01-18T09:00"},
      {"every [mon tue] not [feasts mon]", 1, "2027-01-19T00:00"},
  });
}

TEST_CASE("jitter stays short of the rule's end, and off what it forbids") {
  const Setting utc;
  const auto [phrase, nominal, latest] = GENERATE(table<const char*, const char*, const char*>({
      {"every day at 23:30 until 2027-01-06", "2027-01-06 23:30", "2027-01-06 23:59:59.999"},
      {"every day at 15:00 for 1 hour", "2027-01-06 15:00", "2027-01-06 15:20"},
      {"every day at 23:30 not thursday", "2027-01-06 23:30", "2027-01-06 23:59:59.999"},
      {"30 21 * * * not [22:00 - 06:00]", "2027-01-06 21:30", "2027-01-06 21:59:59.999"},
      {"every friday at 17:45 not [fri 18:00 - mon 06:00]", "2027-01-08 17:45", "2027-01-08 17:59:59.999"},
  }));
  const auto limited = utc.timeline(phrase, wednesday).schedule();
  const auto once = utc.timeline(std::string{"at "} + nominal, wednesday).schedule();
  int drawn_again = 0;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const Timeline timeline{limited, utc.at(wednesday), {2h, seed}};
    const Instant run = timeline.next_after({})->at;
    const Instant unlimited = Timeline{once, utc.at(wednesday), {2h, seed}}.next_after({})->at;
    CHECK((run >= utc.at(nominal) && run <= utc.at(latest)));
    CHECK((run == unlimited) == (unlimited <= utc.at(latest)));
    CHECK(timeline.latest({}, utc.at(latest), 1).at(0).at == run);
    drawn_again += run != unlimited ? 1 : 0;
  }
  CHECK(drawn_again > 10);
}

}  // namespace
}  // namespace sched::test
