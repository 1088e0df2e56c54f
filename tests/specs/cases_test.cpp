// Runs the tables of specs/cases.
#include <fstream>
#include <map>
#include <random>
#include <sstream>

#include "plan/loading.hpp"
#include "sched/ast/print.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/grammar/respell.hpp"

namespace sched {
namespace {

using Row = std::map<std::string, std::string>;

std::vector<std::string> cells_of(const std::string& line, char separator) {
  std::vector<std::string> cells;
  std::istringstream in{line};
  for (std::string cell; std::getline(in, cell, separator);) cells.push_back(cell);
  return cells;
}

plan::Settings previewing() { return plan::testing::settings(plan::Settings::Purpose::preview); }

Instant instant_of(const std::string& stamp, const Zone& zone) {
  Diagnostics diagnostics;
  return resolve(grammar::parse_moment(stamp, diagnostics).value(), zone, {}).value();
}

/// Whether the machine's zone data has withdrawn an offset that the row expects, as when a country changes its law.
bool is_outdated(const Row& row) {
  const Zone zone = previewing().zones->find(row.at("zone")).value();
  return std::ranges::any_of(cells_of(row.at("expected"), ' '), [&](const std::string& word) {
    return word.find('T') != std::string::npos && zone.iso(instant_of(word, zone)) != word;
  });
}

std::vector<Row> rows_of(const std::string& table) {
  std::ifstream file{"specs/cases/" + table + ".tsv"};
  std::string line;
  REQUIRE(std::getline(file, line));
  const std::vector<std::string> columns = cells_of(line, '\t');
  std::vector<Row> rows;
  while (std::getline(file, line)) {
    const std::vector<std::string> cells = cells_of(line, '\t');
    Row& row = rows.emplace_back();
    for (std::size_t at = 0; at < cells.size(); ++at) row[columns.at(at)] = cells[at];
  }
  REQUIRE_FALSE(rows.empty());
  if (table == "dialect") {
    const std::size_t outdated = std::erase_if(rows, is_outdated);
    if (outdated > 0) WARN(outdated << " rows are left out, since their zones' rules have changed");
    REQUIRE(outdated < rows.size() / 10);
  }
  return rows;
}

/// As the `expected` column spells it: `error`, `never`, or up to `count` instants and then `end`.
std::string outcome_of(Row& row, std::size_t count) {
  plan::Settings settings = previewing();
  settings.zone = settings.zones->find(row["zone"]).value();
  settings.now = instant_of(row["now"], settings.zone);
  const plan::Plan plan = plan::load_phrases({"<phrase>", row["phrase"]}, settings);
  if (has_errors(plan.reports)) return "error";
  const Job& job = plan.jobs[0];
  const Timeline timeline = job.timeline(settings.now);
  std::string found;
  for (const Occurrence& run : timeline.after(settings.now)) {
    found += job.spec->schedule->zone(run.rule).iso(run.at);
    if (--count == 0) return found;
    found += ' ';
  }
  return found.empty() ? "never" : found + "end";
}

TEST_CASE("each case gives its instants, and prints in a form that parses back") {
  for (Row& row : rows_of(GENERATE("examples", "dialect", "reported", "english", "misread", "newcomers", "business",
                                   "everyday", "calendars", "schedulers", "icalendar"))) {
    INFO(row["phrase"]);
    CHECK(outcome_of(row, cells_of(row["expected"], ' ').size()) == row["expected"]);
    Diagnostics diagnostics;
    const auto job = grammar::parse_phrase(row["phrase"], diagnostics);
    if (!job) continue;
    const std::string printed = ast::print(job->schedule);
    INFO(printed);
    CHECK(grammar::parse_phrase(printed, diagnostics) == job);
    if (row.contains("meaning")) CHECK(printed == row["meaning"]);
  }
}

TEST_CASE("each refusal names its place, its cause and the fix") {
  for (Row& row : rows_of("errors")) {
    INFO(row["phrase"]);
    const Reports reports = plan::load_phrases({"<phrase>", row["phrase"]}, previewing()).reports;
    REQUIRE(reports.size() == 1);
    CHECK(std::to_string(reports[0].column) == row["column"]);
    CHECK(reports[0].message == row["message"]);
    CHECK(reports[0].hint == row["hint"]);
  }
}

TEST_CASE("a stored job keeps its times once it is respelled") {
  for (Row& row : rows_of("respelled")) {
    const std::string job = "j: " + row["phrase"] + " do  print \"a ? do\"";
    INFO(job);
    const std::string respelled = grammar::respell_job(job, row["canonical"], row["sets"]);
    CHECK(respelled.starts_with("j: "));
    CHECK(respelled.ends_with(" do  print \"a ? do\""));
    for (const std::string& text : {respelled, grammar::respell_rules(row["canonical"], row["sets"])}) {
      row["phrase"] = row["sets"] + "\n" + text;
      INFO(text);
      CHECK(outcome_of(row, cells_of(row["expected"], ' ').size()) == row["expected"]);
    }
  }
}

TEST_CASE("a job that was stored in today's language keeps its times if its wording is refused or read otherwise") {
  const auto [typed, canonical, kept] = GENERATE(table<std::string, std::string, std::string>({
      {"j: hourly on weekdays until 5pm do  x", "every hour on [mon - fri] until 17:00",
       "j: every hour on [mon - fri] until 17:00 do  x"},
      {"hourly starting at 9am and ending at 5pm", "every hour until 17:00 from 09:00",
       "every hour until 17:00 from 09:00"},
      {"hourly starting at 9am and ending at 5pm after a do x", "every hour until 17:00 from 09:00",
       "every hour until 17:00 from 09:00 after [a] do x"},
      {"hourly starting at 9am and ending at 5pm do x", "every hour on [09:00 - 17:00]", ""},
      {"hourly until 5pm do x", "every hour until 17:00", ""},
      {"after a do x", "every hour until 17:00", ""},
      {"hourly on weekdays until 5pm after a do x", "every hour on [mon - fri] until 17:00", ""},
  }));
  CHECK(grammar::keep_times(typed, canonical) == (kept.empty() ? typed : kept));
}

TEST_CASE("what has kept its meaning is not respelled") {
  for (Row& row : rows_of("english")) {
    if (row["meaning"].find(" for ") != std::string::npos) continue;
    CHECK(grammar::respell_rules(row["meaning"]) == row["meaning"]);
    CHECK(grammar::respell_job(row["phrase"] + " do x", row["meaning"]) == row["phrase"] + " do x");
  }
}

std::optional<ast::Job> parsed(const std::string& phrase) {
  Diagnostics diagnostics;
  return grammar::parse_phrase(phrase, diagnostics);
}

TEST_CASE("no word or sign can be added to a phrase and be ignored, but for the fillers of the reference", "[slow]") {
  // Of each family, one may say again what the phrase says; then the others must be refused, or change the rule.
  const std::vector<std::string> families = cells_of(
      "am pm|noon midnight|morning afternoon evening|mornings afternoons evenings|mon tue wed thu fri sat sun|jan "
      "jul|0 1 2 *|one two|"
      "hourly daily weekly fortnightly monthly yearly nightly|minutes hours days weeks|UTC Asia/Tokyo|twice thrice",
      '|');
  const std::vector<std::string> others = cells_of(
      ".. ... ,, -- + // ! ? = ~ ^ < > >> ( ) [ ] ' _ \\ $ % : :: not except to until through before after "
      "past next last first second third this other half quarter quarterly times x per up top also else with now "
      "today tomorrow tonight easter observed nearest business weekdays weekend startup end than apart previous "
      "9:00 1st 2030 #5 :15 please skip coming including EST",
      ' ');
  std::mt19937 random{2027};
  const auto pick = [&](const auto& all) { return all[random() % all.size()]; };
  std::size_t accepted = 0;
  for (const char* table :
       {"examples", "dialect", "reported", "english", "misread", "newcomers", "business", "everyday", "calendars"}) {
    for (Row& row : rows_of(table)) {
      const std::string& phrase = row["phrase"];
      const auto meant = parsed(phrase);
      // Anything can be added to a comment.
      if (!meant || phrase.find(" ' ") != std::string::npos) continue;
      ++accepted;
      std::vector<std::size_t> gaps{0, phrase.size()};
      for (std::size_t at = phrase.find(' '); at != std::string::npos; at = phrase.find(' ', at + 1))
        gaps.push_back(at);
      const auto with = [&](std::size_t gap, const std::string& word) { return std::string{phrase}.insert(gap, word); };
      for (int trial = 0; trial < 8; ++trial) {
        const std::string word = pick(others);
        const bool glued = !std::isalnum(static_cast<unsigned char>(word.back())) && random() % 2 == 0;
        const std::string changed = with(pick(gaps), glued ? word : " " + word + " ");
        // After the filler `but`, these say what it said alone.
        if ((word == "not" || word == "except") && phrase.find(" but ") != std::string::npos) continue;
        INFO(changed);
        CHECK(parsed(changed) != meant);
      }
      const std::size_t gap = pick(gaps);
      const std::vector<std::string> family = cells_of(pick(families), ' ');
      INFO(with(gap, " " + family[0] + " "));
      CHECK_FALSE(std::ranges::all_of(
          family, [&](const std::string& word) { return parsed(with(gap, " " + word + " ")) == meant; }));
    }
  }
  CHECK(accepted > 1000);
}

TEST_CASE("'every NAME' is monthly if the name holds only months") {
  const plan::Plan plan = plan::testing::sound("summer: [jun - aug]\nevery summer do print 1");
  CHECK(plan.jobs[0].spec->schedule->canonical() == "every month on [summer]");
}

}  // namespace
}  // namespace sched
