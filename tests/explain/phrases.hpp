// Phrases as timelines, and the case tables as rows.
#pragma once

#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "sched/plan/plan.hpp"
#include "support/catch.hpp"

namespace sched::explain_test {

/// Friday 8 January 2027, 16:20:30 in New York.
inline constexpr Instant friday =
    std::chrono::sys_days{std::chrono::year{2027} / 1 / 8} + std::chrono::hours{21} + std::chrono::seconds{1230};

inline plan::Plan phrases_in(const std::string& text, const std::string& zone) {
  static const auto zones = std::make_shared<const ZoneDatabase>();
  return plan::load_phrases(
      {"<phrase>", text},
      {.zones = zones, .zone = zones->find(zone).value(), .now = friday, .purpose = plan::Settings::Purpose::preview});
}

inline Timeline timeline_for(const std::string& phrase, const std::string& zone = "America/New_York",
                             Instant start = friday) {
  const plan::Plan plan = phrases_in(phrase, zone);
  INFO(phrase << (plan.reports.empty() ? "" : ": " + plan.reports.front().message));
  REQUIRE(plan.jobs.size() == 1);
  return plan.jobs.front().timeline(start);
}

inline std::vector<Instant> first_runs(const Timeline& timeline, std::size_t count) {
  std::vector<Instant> runs;
  for (const Occurrence& run : timeline.after(timeline.start())) {
    if (runs.size() == count) break;
    runs.push_back(run.at);
  }
  return runs;
}

/// Without the header.
inline std::vector<std::vector<std::string>> table_rows(const std::string& name) {
  std::ifstream file{"specs/cases/" + name};
  std::vector<std::vector<std::string>> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream cells{line};
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, '\t');) rows.back().push_back(cell);
  }
  REQUIRE(rows.size() > 1);
  rows.erase(rows.begin());
  return rows;
}

}  // namespace sched::explain_test
