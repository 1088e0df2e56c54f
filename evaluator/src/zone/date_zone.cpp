// A Zone as date/tz sees it. Nothing here may call into libdate-tz, or every preview would load it.
#include <date/tz.h>

#include <algorithm>
#include <stdexcept>

#include "sched/evaluator/zone.hpp"
#include "zone/zone_table.hpp"

namespace sched {

Zone::Zone(const date::time_zone* zone) {
  const std::optional<Zone> found = zone != nullptr ? ZoneDatabase{}.find(zone->name()) : std::nullopt;
  if (!found) throw std::runtime_error("unknown time zone '" + (zone != nullptr ? zone->name() : "") + "'");
  *this = *found;
}

date::sys_info Zone::info(std::chrono::sys_seconds at) const {
  using namespace std::chrono;
  const Instant near = std::clamp(at, floor<seconds>(evaluation::min_instant), floor<seconds>(evaluation::max_instant));
  const evaluation::Era era = table().era_at(near);
  const evaluation::ClockName name = table().name_at(near);
  // A zone file says only whether daylight saving is in force. As in date/tz on such files, one minute means that it
  // is.
  return {floor<seconds>(era.begin), floor<seconds>(era.end), floor<seconds>(era.offset),
          minutes{name.daylight ? 1 : 0}, name.letters.data()};
}

date::local_info Zone::info(date::local_seconds wall) const {
  const auto [kind, first, second] = resolve(WallTime{wall.time_since_epoch()});
  if (kind == Resolution::Kind::unique) return {date::local_info::unique, get_info(first), {}};
  if (kind == Resolution::Kind::fold) return {date::local_info::ambiguous, get_info(first), get_info(second)};
  return {date::local_info::nonexistent, get_info(first - Duration{1}), get_info(first)};
}

std::pair<std::chrono::sys_seconds, bool> Zone::choose_instant(date::local_seconds wall,
                                                               std::optional<date::choose> choice) const {
  const auto [kind, first, second] = resolve(WallTime{wall.time_since_epoch()});
  if (!choice && kind == Resolution::Kind::gap) throw date::nonexistent_local_time(wall, info(wall));
  if (!choice && kind == Resolution::Kind::fold) throw date::ambiguous_local_time(wall, info(wall));
  return {std::chrono::floor<std::chrono::seconds>(choice == date::choose::latest ? second : first),
          kind == Resolution::Kind::gap};
}

}  // namespace sched
