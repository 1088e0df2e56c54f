#include "sched/evaluator/calendar.hpp"

#include <algorithm>
#include <numeric>

#include "explain/phrases.hpp"
#include "sched/explain/explain.hpp"
#include "sched/preview/timetable.hpp"

namespace sched::explain_test {

TEST_CASE("a month's counts are those of the stream") {
  const std::string phrase = GENERATE(
      "every day at 9am", "every 7 minutes", "every 30 minutes", "every hour 1500 times", "every 5 minutes 20000 times",
      "every 5 minutes from 2027-01-01 20000 times", "every day at 9am 70 times also every 6 hours 280 times",
      "every hour 1600 times also every 20 minutes on sunday", "at 2027-03-14 02:30 also in 70 days also every monday",
      "every day with [a: 1] also every day with [a: 2] 70 times", "every 11 minutes 9000 times do \"x\" jitter 10 mn",
      "every day at 23:50 70 times also every day at 12:00 75 times do \"x\" jitter 3 h");
  const std::string shown_in = GENERATE("America/New_York", "Australia/Lord_Howe");
  CAPTURE(phrase, shown_in);
  const Timeline timeline = timeline_for(phrase);
  const Zone zone = timeline_for("daily", shown_in).schedule()->zone();
  for (const unsigned month : {1U, 3U, 4U}) {
    const MonthGrid grid{std::chrono::year{2027} / std::chrono::month{month}, zone};
    std::vector<std::uint64_t> expected(grid.days());
    Instant last;
    for (const Occurrence& run : timeline.after(friday)) {
      if (run.at >= grid.day_begin(grid.days())) break;
      if (std::exchange(last, run.at) == run.at || run.at < grid.day_begin(0)) continue;
      const std::chrono::year_month_day date{std::chrono::floor<std::chrono::days>(zone.wall_time(run.at))};
      ++expected.at(unsigned{date.day()} - 1);
    }
    CAPTURE(month);
    CHECK(grid.count(timeline, friday) == expected);
  }
}

TEST_CASE("a timetable merges its jobs by time, and leaves out a paused one") {
  const Jobs jobs = phrases_in("a: daily do print\nb: every 12 hours 4 times do print\nc: hourly do print", "UTC").jobs;
  const Timetable timetable{jobs, {{friday, friday}, {friday, friday, {1}}, {friday, friday, {}, true}}};
  std::string order;
  timetable.each([&](std::size_t job, const Occurrence& /*run*/) { return (order += jobs[job].name).size() < 7; });
  CHECK(order == "abbabaa");

  const auto days = timetable.days({std::chrono::year{2027} / 1, Zone{}}, 2);
  const Instant sunday = std::chrono::sys_days{std::chrono::year{2027} / 1 / 10};
  CHECK((days.at(8).runs == 3 && days.at(8).jobs == 2 && days.at(8).listed.empty()));
  CHECK(days.at(9).listed == std::vector<Timetable::JobRun>{{sunday, 0}, {sunday, 1}});
}

TEST_CASE("runs already used shorten the count") {
  const Timeline timeline = timeline_for("every day at 9am 10 times");
  CHECK(count_runs(timeline, friday, friday + std::chrono::days{30}, {7}) == 3);
  CHECK(usage_at(timeline, friday, friday + std::chrono::days{2}, {7}) == Usage{9});
}

TEST_CASE("a thousand counted rules are counted together") {
  std::string phrase = "every day at 12:00 3 times";
  for (int minute = 0; minute < 1000; ++minute) {
    phrase += " also every day at " + std::to_string(minute / 50) + ':' + std::to_string(10 + minute % 50) + ' ' +
              std::to_string(1 + minute % 10) + " times";
  }
  const Timeline timeline = timeline_for(phrase);
  const auto counts = MonthGrid{std::chrono::year{2027} / 1, timeline.schedule()->zone()}.count(timeline, friday);
  CHECK(std::accumulate(counts.begin(), counts.end(), std::uint64_t{}) == 3 + 100 * 55);
  // Every count runs out before the clocks change.
  CHECK(std::ranges::count(explain(timeline, friday, 1, {}).notes, Note::Kind::daylight_saving, &Note::kind) == 0);
}

TEST_CASE("a dense month is counted, with its short day") {
  const Timeline timeline = timeline_for("every 10 ms");
  const auto counts = MonthGrid{std::chrono::year{2027} / 3, timeline.schedule()->zone()}.count(timeline, friday);
  CHECK(std::ranges::count(counts, 24U * 360'000) == 30);
  CHECK(counts[13] == 23ULL * 360'000);
}

}  // namespace sched::explain_test
