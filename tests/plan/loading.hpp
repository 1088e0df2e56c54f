// What the tests of plans share.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "sched/plan/plan.hpp"
#include "support/catch.hpp"

namespace sched::plan::testing {

using Purpose = Settings::Purpose;

/// In UTC, at the start of Friday 1 January 2027.
inline Settings settings(Purpose purpose = Purpose::run) {
  static const auto zones = std::make_shared<const ZoneDatabase>();
  return {
      .zones = zones, .folder = "/", .now = std::chrono::sys_days{std::chrono::year{2027} / 1 / 1}, .purpose = purpose};
}

inline Input text(std::string content, std::string name = "p") {
  return {Input::Kind::text, std::move(name), std::move(content)};
}

/// All of each report but its source line.
inline std::string said(const Reports& reports) {
  std::string all;
  for (Report report : reports) {
    report.source_line.clear();
    all += render(report);
  }
  return all;
}

inline Plan sound(std::string content, const Settings& with = settings(), const Definitions& outer = {}) {
  Plan plan = load({text(std::move(content))}, with, outer);
  REQUIRE(said(plan.reports).empty());
  return plan;
}

inline std::string first_run(const Job& job) {
  const Instant now = settings().now;
  const auto next = job.timeline(now).next_after(now);
  return next ? job.spec->schedule->zone(next->rule).iso(next->at) : "never";
}

inline std::vector<std::string> names(const Plan& plan) {
  std::vector<std::string> all;
  all.reserve(plan.jobs.size());
  for (const Job& job : plan.jobs) all.push_back(job.name);
  return all;
}

}  // namespace sched::plan::testing
