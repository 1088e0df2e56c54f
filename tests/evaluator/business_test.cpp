// Business days, offsets, differences and weeks, where the model does not reach; and the search backwards.
#include <string>
#include <string_view>

#include "phrases.hpp"

namespace sched::test {
namespace {

constexpr std::string_view midweek = "2027-01-06 14:20";

std::string first_runs_in(const Setting& setting, std::string_view phrase, int count = 3) {
  return setting.first(setting.timeline(phrase, midweek), count);
}

TEST_CASE("business days follow 'workdays'") {
  const Setting gulf{"UTC", "workdays: [sun - thu]"};
  CHECK(first_runs_in(gulf, "every business day at 9am") == "2027-01-07T09:00 2027-01-10T09:00 2027-01-11T09:00");
  CHECK(first_runs_in(gulf, "every weekday at 9am") == "2027-01-07T09:00 2027-01-08T09:00 2027-01-11T09:00");
  CHECK(first_runs_in(gulf, "last business day of the month", 1) == "2027-01-31T00:00");
  CHECK(first_runs_in(gulf, "in 2 business days") == "2027-01-10T14:20 end");
  CHECK(first_runs_in(gulf, "every month on #15 else next business day", 1) == "2027-01-17T00:00");
}

TEST_CASE("a rule's text carries 'workdays', and compiles to the same fingerprint") {
  const Setting gulf{"UTC", "workdays: [sun - thu except feast]\nfeast: [10-Mar]"};
  const char* phrase =
      GENERATE("every business day", "every 5 business days from 2027-01-04", "in 3 business days at 9am",
               "every month on #30 else previous business day within the month",
               "2 business days before the 25th of every month in odd weeks");
  const auto schedule = gulf.timeline(phrase, midweek).schedule();
  const ScheduleText text = schedule->text();
  CHECK(text.sets == "feast: [10-Mar]\nworkdays: [sun - thu except feast]\n");
  CHECK(Setting{"UTC", text.sets}.timeline(text.rules, midweek).schedule()->fingerprint() == schedule->fingerprint());
  const auto plain = Setting{}.timeline(phrase, midweek).schedule();
  CHECK(plain->fingerprint() != schedule->fingerprint());
  CHECK(plain->own_fingerprint() == schedule->own_fingerprint());
  CHECK(gulf.timeline("every weekday", midweek).schedule()->text().sets.empty());
}

TEST_CASE("'every N months' counts the days from which an offset starts") {
  // The offset ends in February, March, June and August.
  CHECK(first_runs_in(Setting{}, "every 2 months on 5 days after last friday", 4) ==
        "2027-02-03T00:00 2027-03-31T00:00 2027-06-02T00:00 2027-08-04T00:00");
}

TEST_CASE("'except' takes times out of a block, and leaves its count alone") {
  const Setting office{"UTC",
                       "open: [mon - fri 09:00 - 15:00 except 12:00 - 12:30 7-Jan]\n"
                       "quiet: [22:00 - 06:00 except thu]"};
  CHECK(first_runs_in(office, "every 90 minutes during open", 5) ==
        "2027-01-06T15:00 2027-01-08T09:00 2027-01-08T10:30 2027-01-08T13:30 2027-01-08T15:00");
  CHECK(first_runs_in(office, "every day at 23:00 not quiet", 2) == "2027-01-07T23:00 2027-01-14T23:00");
  CHECK(first_runs_in(office, "every month in [jan - apr except mar]") ==
        "2027-02-01T00:00 2027-04-01T00:00 2028-01-01T00:00");
}

TEST_CASE("a count of business days is right far from its anchor") {
  const Setting setting{"UTC", "closed: [easter - 2, 25-Dec observed, 2031-03-03]"};
  const Timeline sparse = setting.timeline("every 7 business days from 2027-01-04 not closed", "2027-01-03");
  const Timeline daily = setting.timeline("every business day not closed", "2027-01-03");
  const Instant run = sparse.next_after(setting.at("2999-06-01"))->at;
  CHECK(daily.count(daily.start(), run) % 7 == 1);
}

TEST_CASE("a set's name comes before a shorthand") {
  const Setting named{"UTC", "MWF: [sat]\nPT: [sun]"};
  CHECK(first_runs_in(named, "every MWF", 1) == "2027-01-09T00:00");
  CHECK(first_runs_in(named, "every day at 9am PT", 1) == "2027-01-10T09:00");
}

TEST_CASE("the search backwards passes the start, but not 'from'") {
  const Setting york{"America/New_York"};
  const auto before = [&](std::string_view phrase, std::string_view moment) {
    const auto run = york.timeline(phrase, midweek).previous_before(york.at(moment));
    return run ? york.vocabulary.zone.iso(run->at) : "none";
  };
  CHECK(before("every weekday at 9am", "2027-01-04 09:00") == "2027-01-01T09:00:00-05:00");
  CHECK(before("every other friday", "2027-01-08") == "2026-12-25T00:00:00-05:00");
  CHECK(before("every 3 business days", "2027-01-06") == "2027-01-01T00:00:00-05:00");
  CHECK(before("every day from 2027-01-05", "2027-01-05") == "none");
  CHECK(before("every day from 2026-12-01 3 times", "2027-01-05") == "2026-12-03T00:00:00-05:00");
  CHECK(before("every day at 02:30", "2026-03-09") == "2026-03-08T03:00:00-04:00");
  CHECK(before("every day at 01:30", "2026-11-02") == "2026-11-01T01:30:00-04:00");
  CHECK(before("every day on 2030-05-05", "9000-01-01") == "2030-05-05T00:00:00-04:00");
  CHECK(before("0 0 30 2 *", "9000-01-01") == "none");
}

}  // namespace
}  // namespace sched::test
