#include "sched/evaluator/zone.hpp"

#include "zone/zone_table.hpp"

namespace sched {
namespace {

evaluation::Era era_near(const Zone& zone, Instant at) {
  using evaluation::ZoneTable;
  return zone.table().era_at(std::clamp(at, ZoneTable::long_ago, ZoneTable::far_off - Duration{1}));
}

}  // namespace

const evaluation::ZoneTable& Zone::table() const {
  if (table_) return *table_;
  static const evaluation::ZoneTable utc{"UTC", {}};
  return utc;
}

const std::string& Zone::name() const { return table().name(); }

Zone::Interval Zone::interval_at(Instant at) const {
  evaluation::Era era = era_near(*this, at);
  // An era also ends where only the clock's name changes.
  while (era.begin > evaluation::min_instant && era.previous_offset == era.offset)
    era = era_near(*this, era.begin - Duration{1});
  while (era.end < evaluation::max_instant && era_near(*this, era.end).offset == era.offset)
    era.end = era_near(*this, era.end).end;
  return {era.begin, era.end, std::chrono::floor<std::chrono::seconds>(era.offset)};
}

WallTime Zone::wall_time(Instant at) const { return evaluation::to_wall(at, era_near(*this, at).offset); }

Zone::Resolution Zone::resolve(WallTime wall) const {
  using evaluation::to_instant;
  using Kind = Resolution::Kind;
  const Instant latest = to_instant(wall, -evaluation::offset_limit);
  // Every era within reach is asked: the clocks may skip a time and then go back to it.
  std::optional<Resolution> found;
  for (auto era = era_near(*this, to_instant(wall, evaluation::offset_limit));; era = era_near(*this, era.end)) {
    const Instant at = to_instant(wall, era.offset);
    const bool is_last = era.end >= evaluation::ZoneTable::far_off;
    if (at < era.begin) {
      if (!found) found = {Kind::gap, era.begin, era.begin};
    } else if (at < era.end || is_last) {
      if (found && found->kind == Kind::unique) return {Kind::fold, found->first, at};
      found = {Kind::unique, at, at};
    }
    if (is_last || era.end > latest) return found.value();
  }
}

std::string Zone::iso(Instant at) const { return sched::iso(at, interval_at(at).offset); }

}  // namespace sched
