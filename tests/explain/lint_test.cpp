#include "sched/explain/lint.hpp"

#include "explain/phrases.hpp"
#include "sched/explain/explain.hpp"

namespace sched::explain_test {
namespace {

Diagnostics warnings_of(const std::string& phrase) {
  Diagnostics warnings;
  lint(timeline_for(phrase), warnings);
  return warnings;
}

/// What the one warning's hint puts between quotes.
std::vector<std::string> fixes_of(const std::string& phrase) {
  const Diagnostics warnings = warnings_of(phrase);
  REQUIRE(warnings.size() == 1);
  std::istringstream hint{warnings[0].hint};
  std::vector<std::string> fixes;
  for (std::string skipped, quoted; std::getline(hint, skipped, '\'') && std::getline(hint, quoted, '\'');) {
    fixes.push_back(quoted);
  }
  return fixes;
}

std::vector<Instant> runs_of(const std::string& phrase) { return first_runs(timeline_for(phrase), 400); }

}  // namespace

TEST_CASE("each warning has its place, cause and fix") {
  for (const auto& row : table_rows("warnings.tsv")) {
    const std::string& phrase = row.at(0);
    CAPTURE(phrase);
    std::vector<std::string> said{phrase};
    for (const Diagnostic& warning : warnings_of(phrase)) {
      said.push_back(phrase.substr(warning.span.begin, warning.span.end - warning.span.begin));
      said.push_back(warning.message);
      said.push_back(warning.hint);
    }
    CHECK(said == row);
  }
}

TEST_CASE("a long set leaves a warning and a reason short") {
  std::string groups;
  for (int year = 1971; year < 2021; ++year) groups += "[" + std::to_string(year) + "-05-06 09:00 - 10:00] ";
  const std::string allowed = "every hour [" + groups + "]";
  const Diagnostic never = warnings_of(allowed).at(0);
  CHECK(never.message ==
        "this rule never runs: no day to come falls between 09:00 and 10:00 on 6 May 1971, between 09:00 and 10:00 on "
        "6 May 1972, between 09:00 and 10:00 on 6 May 1973, between 09:00 and 10:00 on 6 May 1974, … on 6 May 2018, "
        "between 09:00 and 10:00 on 6 May 2019, and between 09:00 and 10:00 on 6 May 2020");
  CHECK(never.hint.size() < 350);

  const Diagnostic forbidden = warnings_of("every hour not [" + groups + " jan - dec]").at(0);
  CHECK(forbidden.message.size() + forbidden.hint.size() < 700);
  CHECK(forbidden.message.ends_with(", and all its runs fall then"));
  CHECK(why(timeline_for(allowed), friday + std::chrono::seconds{2370}).reasons.at(0).text.size() < 350);
}

TEST_CASE("a fix means what it promises, and draws no warning") {
  const auto [phrase, which, meaning] = GENERATE(table<std::string, std::size_t, std::string>({
      {"*/7 * * * *", 0, "every 7 minutes"},
      {"*/90 * * * 1-5 not jan", 0, "every 90 minutes on weekdays not jan"},
      {"*/25 9-17 * * *", 0, "every 25 minutes from 09:00 to 17:59"},
      {"5/7 * * * *", 0, "every 7 minutes from 00:05"},
      {"*/45 * * * * *", 0, "every 45 s"},
      {"*/7 30 * * * *", 0, "*/6 30 * * * *"},
      {"15 */5 * * *", 0, "every 5 hours from 00:15"},
      {"0 6 */2 * *", 0, "every other day at 6am"},
      {"0 6 * * */2", 0, "every other day at 6am"},
      {"0 0 10 */5 *", 0, "every 5 months on the 10th"},
      {"0 4 1,15 * 5", 0, "every [#1 #15 fri] at 4am"},
      {"0 4 1,15 * 5", 1, "0 4 1,15 * 5"},
      {"*/5 * L 3 1-2", 0, "every 5 minutes on [#-1 mar mon tue]"},
      {"*/5 * L 3 1-2", 1, "*/5 * L 3 1-2"},
      {"0 9 8-10 * 0#2", 0, "every [#8 - #10 sun] at 9am"},
      {"0 0 1-7 * */7", 0, "0 0 1-7 * 0"},
      {"0 0 1-7 * */7", 1, "0 0 1-7 * */7"},
  }));
  CAPTURE(phrase, which);
  const std::string fix = fixes_of(phrase).at(which);
  CAPTURE(fix);
  CHECK(runs_of(fix) == runs_of(meaning));
  CHECK(warnings_of(fix).empty());
}

TEST_CASE("the two fixes for days beside a forbidden window") {
  const std::string phrase = "every hour not [sat 22:00 - 02:00]";
  const auto fixes = fixes_of(phrase);
  CHECK(runs_of("every hour " + fixes.at(0)) == runs_of("every hour not [[sat 22:00 - 02:00]]"));
  CHECK(runs_of("every hour " + fixes.at(1)) == runs_of(phrase));
  for (const std::string& fix : fixes) CHECK(warnings_of("every hour " + fix).empty());
}

TEST_CASE("the fix for a count from a time alone keeps that time") {
  const std::string phrase = "every 36 hours at 05:00";
  CHECK(runs_of("every 36 hours " + fixes_of(phrase).at(0)) == runs_of(phrase));
}

TEST_CASE("the 'from' that is offered keeps the runs, wherever the job later starts") {
  const std::string phrase =
      GENERATE("every 2 days", "every 3 days not sunday at 13:00", "every 2 weeks", "every other tuesday",
               "every 2 months", "every 5 months on #20", "every 2 years", "every 3 years in [jan jun]",
               "every 7 minutes", "every 36 hours", "every 2 months not 12:00 - 13:00 at 8am");
  CAPTURE(phrase);
  const std::string fixed = phrase + " " + fixes_of(phrase).at(0);
  CHECK(runs_of(fixed) == runs_of(phrase));
  CHECK(warnings_of(fixed).empty());
  const Instant later = friday + std::chrono::days{431};
  CHECK(timeline_for(fixed, "America/New_York", later).next_after(later) == timeline_for(phrase).next_after(later));
}

}  // namespace sched::explain_test
