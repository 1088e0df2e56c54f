// An input is a zone file if it starts as one, and else a POSIX rule. Either becomes the local zone, through `TZ`.
#include <cstdlib>
#include <stdexcept>

#include "checks.hpp"
#include "civil.hpp"
#include "zone/posix_rule.hpp"

namespace sched::fuzz {
namespace {

std::optional<Zone> local_zone(const std::string& tz) try {
  setenv("TZ", tz.c_str(), 1);
  // Spares a search for the rule among the names of all zones.
  setenv("TZDIR", "/dev/null", 1);
  return ZoneDatabase{}.local();
} catch (const std::runtime_error&) {
  return std::nullopt;
}

/// Returns where the interval ends.
Instant check_interval(const Zone& zone, Instant at) {
  const std::string where = zone.iso(at);
  const Zone::Interval interval = zone.interval_at(at);
  require(interval.begin <= at && at < interval.end, "an interval holds its instant", where);
  require(zone.interval_at(interval.end - Duration{1}).offset == interval.offset, "an interval has one offset", where);
  const WallTime wall = zone.wall_time(at);
  const Zone::Resolution back = zone.resolve(wall);
  require(back.kind != Zone::Resolution::Kind::gap && back.first <= at && zone.wall_time(back.first) == wall,
          "a wall time resolves to its first pass", where);
  return interval.end;
}

}  // namespace

void try_input(std::string_view input) {
  plan::Settings settings = settings_for(input);
  const bool is_file = input.starts_with("TZif");
  if (!is_file && !evaluation::parse_posix_rule(input)) return;
  const auto zone = local_zone(is_file ? as_file(input) : std::string{input});
  require(zone || is_file, "a sound rule is a zone");
  if (!zone) return;

  const Instant horizon = std::min<Instant>(settings.now + std::chrono::years{2}, evaluation::max_instant);
  Instant at = settings.now;
  for (int count = 0; count < 4 && at < horizon; ++count) {
    // The schedules start just before a change of the clocks.
    settings.now = std::max(settings.now, at - std::chrono::minutes{90});
    at = check_interval(*zone, at);
  }
  settings.zone = *zone;
  const Source phrases{"phrases",
                       "every 30 minutes\nevery day at 00:00 and 02:30\nevery 7 hours not [01:00 - 03:00]\n"};
  for (const Job& job : plan::load_phrases(phrases, settings).jobs) check_timeline(job.timeline(settings.now));
}

}  // namespace sched::fuzz
