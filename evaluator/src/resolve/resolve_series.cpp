// An iCalendar series as a ResolvedRule holds it.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

#include "resolve/resolve.hpp"
#include "sched/text/names.hpp"
#include "series/bound_series.hpp"

namespace sched::evaluation {
namespace {

/// The IANA name for the commonest of those that Outlook writes; any other name as it is.
std::string iana_name(const std::string& name) {
  static constexpr auto zones = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"Hawaiian", "Pacific/Honolulu"},
      {"Alaskan", "America/Anchorage"},
      {"Pacific", "America/Los_Angeles"},
      {"US Mountain", "America/Phoenix"},
      {"Mountain", "America/Denver"},
      {"Central", "America/Chicago"},
      {"Eastern", "America/New_York"},
      {"Atlantic", "America/Halifax"},
      {"E. South America", "America/Sao_Paulo"},
      {"GMT", "Europe/London"},
      {"W. Europe", "Europe/Berlin"},
      {"Romance", "Europe/Paris"},
      {"Central Europe", "Europe/Budapest"},
      {"Central European", "Europe/Warsaw"},
      {"Russian", "Europe/Moscow"},
      {"South Africa", "Africa/Johannesburg"},
      {"Israel", "Asia/Jerusalem"},
      {"Arabian", "Asia/Dubai"},
      {"India", "Asia/Kolkata"},
      {"China", "Asia/Shanghai"},
      {"Singapore", "Asia/Singapore"},
      {"Tokyo", "Asia/Tokyo"},
      {"Korea", "Asia/Seoul"},
      {"AUS Eastern", "Australia/Sydney"},
      {"New Zealand", "Pacific/Auckland"},
  });
  for (const auto& [place, zone] : zones) {
    if (same_name(name, fmt::format("{} Standard Time", place))) return std::string{zone};
  }
  return name;
}

/// Moves `time` from `zone` to UTC, where it still has a year of four digits.
void move_to_utc(ast::SeriesTime& time, const Zone& zone) {
  const WallTime utc = to_wall(series_instant(time.wall, zone), {});
  const WallTime kept = std::clamp(utc, midnight_of(first_day_of(1)), midnight_of(final_day + 1) - Duration{1});
  time.wall = std::chrono::floor<std::chrono::seconds>(kept);
  time.zone = "UTC";
}

}  // namespace

void split_series(std::vector<ast::Rule>& rules) {
  const auto has_several = [](const ast::Rule& rule) {
    const auto* series = std::get_if<ast::Series>(&rule.head);
    return series != nullptr && series->rules.size() > 1;
  };
  if (std::ranges::none_of(rules, has_several)) return;
  for (ast::Rule& rule : std::exchange(rules, {})) {
    if (!has_several(rule)) {
      rules.push_back(std::move(rule));
      continue;
    }
    auto& series = std::get<ast::Series>(rule.head);
    for (const ast::RRule& one : std::exchange(series.rules, {})) {
      series.rules = {one};
      rules.push_back(rule);
      series.added.clear();
    }
  }
}

void resolve_series(ResolvedRule& rule, const ZoneDatabase* zones, Diagnostics& diagnostics) {
  auto& series = std::get<ast::Series>(rule.head);
  std::map<std::string, Zone> known{{"UTC", {}}};
  const auto zone_of = [&](const ast::SeriesTime& time) -> const Zone& {
    if (!known.contains(time.zone)) {
      ast::Clause<std::string> name{iana_name(time.zone), time.span};
      known[time.zone] = find_zone(name, zones, diagnostics);
    }
    return known[time.zone];
  };
  if (series.start && !series.start->zone.empty()) {
    const Zone& zone = zone_of(*series.start);
    if (rule.own_zone && rule.zone.name() != zone.name()) {
      diagnostics.push_back({rule.own_zone->span, fmt::format("DTSTART has put this rule in {}", zone.name()),
                             "leave out this zone, or that of DTSTART"});
    }
    rule.zone = zone;
    series.start->zone = zone.name();
    rule.own_zone = ast::Clause<std::string>{zone.name(), series.start->span};
  }
  // In a series of whole days, a time stands for its day.
  if (series.start && series.start->is_date && !series.rules.empty() &&
      series.rules.front().frequency >= ast::Frequency::daily) {
    for (ast::SeriesTime& time : series.excluded) time = {time.day(), true, time.zone, time.span};
  }
  for (auto* times : {&series.added, &series.excluded}) {
    for (ast::SeriesTime& time : *times) {
      if (time.zone.empty()) continue;
      const Zone& zone = zone_of(time);
      // A rule that names no zone can be moved to another, and its instants must then stay.
      if (time.is_date || (rule.own_zone && zone.name() == rule.zone.name())) {
        time.zone.clear();
      } else {
        move_to_utc(time, zone);
      }
    }
    std::ranges::sort(*times, {}, [](const auto& time) { return std::tie(time.is_date, time.zone, time.wall); });
    times->erase(std::unique(times->begin(), times->end()), times->end());
  }
}

}  // namespace sched::evaluation
