// Runs the tables of specs/cases.
#include <fstream>
#include <map>
#include <sstream>

#include "plan/loading.hpp"
#include "sched/ast/print.hpp"
#include "sched/grammar/parse.hpp"

namespace sched {
namespace {

using Row = std::map<std::string, std::string>;

std::vector<std::string> cells_of(const std::string& line, char separator) {
  std::vector<std::string> cells;
  std::istringstream in{line};
  for (std::string cell; std::getline(in, cell, separator);) cells.push_back(cell);
  return cells;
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
  return rows;
}

plan::Settings previewing() { return plan::testing::settings(plan::Settings::Purpose::preview); }

/// As the `expected` column spells it: `error`, `never`, or up to `count` instants and then `end`.
std::string outcome_of(Row& row, std::size_t count) {
  plan::Settings settings = previewing();
  Diagnostics diagnostics;
  settings.zone = settings.zones->find(row["zone"]).value();
  settings.now = resolve(grammar::parse_moment(row["now"], diagnostics).value(), settings.zone, {}).value();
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
  for (Row& row : rows_of(GENERATE("examples", "dialect", "reported", "english"))) {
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

TEST_CASE("'every NAME' is monthly if the name holds only months") {
  const plan::Plan plan = plan::testing::sound("summer: [jun - aug]\nevery summer do print 1");
  CHECK(plan.jobs[0].spec->schedule->canonical() == "every month on [summer]");
}

}  // namespace
}  // namespace sched
