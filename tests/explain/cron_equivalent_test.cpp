#include <fmt/format.h>

#include "explain/phrases.hpp"
#include "sched/explain/explain.hpp"

namespace sched::explain_test {
namespace {

/// The stream itself, not the counts that the claim rests on: the first runs, and some far ahead.
void check_same_wall_times(const Timeline& rule, const std::string& cron) {
  CAPTURE(cron);
  const Timeline claimed = timeline_for(cron, "UTC");
  CHECK(first_runs(claimed, 300) == first_runs(rule, 300));
  for (Instant at = friday; at < friday + std::chrono::years{300}; at += std::chrono::hours{26'311}) {
    REQUIRE(claimed.next_after(at).value().at == rule.next_after(at).value().at);
  }
}

}  // namespace

TEST_CASE("cron equivalents are written as people write cron") {
  const auto [phrase, cron] = GENERATE(table<std::string, std::string>({
      {"every 5 minutes", "*/5 * * * *"},
      {"every 12s", "*/12 * * * * *"},
      {"weekly", "0 0 * * 0"},
      {"business hours", "0 9-17 * * 1-5"},
      {"every day at 9:15 also every day at 17:15", "15 9,17 * * *"},
      {"every day at 17:15 also every day at 9:15 with [a: 1] also every day at 17:15", "15 9,17 * * *"},
      {"every day also every day at noon", "0 */12 * * *"},
      {"0 9 * * * also 30 9 * * * also 0 17 * * * also 30 17 * * *", "*/30 9,17 * * *"},
      {"0 9 * * * also 30 9 * * * also 0 17 * * *", ""},
      {"0 9 * * 1 also 0 9 * * 2 also 0 10 * * 1", ""},
      {"every monday at 9:15 also every tuesday at 17:15", ""},
      {"every day at 9:15 and 17:15 not [[mon 17:15]]", ""},
      {"every day at 9:15 also every day at 17:45", ""},
      {"every day at 9:15 also every monday at 17:15", ""},
      {"every day at 8am not [sat sun]", "0 8 * * 1-5"},
      {"every month on #31", "0 0 31 * *"},
      {"every month on the last day", "0 0 L * *"},
      {"every month on last business day", "0 0 LW * *"},
      {"every 1st and 3rd monday", "0 0 * * 1#1,1#3"},
      {"every [#1 - #7 monday]", "0 0 * * 1#1"},
      {"every monday and the 1st", "0 0 1 * 1"},
      {"every [#1 - #7 #21 - #27 sunday]", "0 0 1-7,21-27 * */7"},
      {"every year on 29-Feb", "0 0 29 2 *"},
      {"at startup", "@reboot"},
      {"every 7 minutes", ""},
      {"every 90 minutes", ""},
      {"every 2 days", ""},
      {"every 500 ms", ""},
      {"every 5 mn from now", ""},
      {"every day 3 times", ""},
      {"every day at 9:15 and 17:30", ""},
      {"every 30 minutes during business hours", ""},
      {"every day not 2090-01-01", ""},
      {"every day from 2027-02-01", ""},
      {"every day also every 100 years at noon", ""},
      {"every hour not [[mon 10:00] [tue - sun 11:00]]", ""},
      {"every day also every day zone Asia/Tokyo", ""},
  }));
  CAPTURE(phrase);
  CHECK(cron_equivalent(timeline_for(phrase)).value_or("") == cron);
}

TEST_CASE("a thousand rules can equal one cron line", "[slow]") {
  const bool as_cron = GENERATE(false, true);
  std::string phrase;
  for (int time = 0; time < 960; ++time) {
    const int hour = time / 40;
    const int minute = 10 + time % 40;
    phrase += time == 0 ? "" : " also ";
    phrase += as_cron ? fmt::format("{} {} * * *", minute, hour) : fmt::format("every day at {}:{}", hour, minute);
  }
  CHECK(cron_equivalent(timeline_for(phrase)) == "10-49 * * * *");
}

TEST_CASE("each example that cron can say gets an equivalent", "[slow]") {
  for (const auto& row : table_rows("examples.tsv")) {
    if (row.at(0) != "cron equivalent") continue;
    CAPTURE(row.at(1));
    const Timeline timeline = timeline_for(row.at(1), "UTC");
    const auto cron = cron_equivalent(timeline);
    REQUIRE(cron);
    check_same_wall_times(timeline, *cron);
  }
}

TEST_CASE("a claimed equivalent has the same wall times", "[slow]") {
  int claims = 0;
  for (const auto& row : table_rows("dialect.tsv")) {
    CAPTURE(row.at(1));
    const plan::Plan plan = phrases_in(row.at(1), "UTC");
    if (plan.jobs.empty()) continue;
    const Timeline timeline = plan.jobs.front().timeline(friday);
    if (const auto cron = cron_equivalent(timeline)) {
      ++claims;
      check_same_wall_times(timeline, *cron);
    }
  }
  CHECK(claims > 50);
}

}  // namespace sched::explain_test
