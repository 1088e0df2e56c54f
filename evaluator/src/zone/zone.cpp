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
  const evaluation::Era era = era_near(*this, at);
  return {era.begin, era.end, std::chrono::floor<std::chrono::seconds>(era.offset)};
}

WallTime Zone::wall_time(Instant at) const { return evaluation::to_wall(at, era_near(*this, at).offset); }

Zone::Resolution Zone::resolve(WallTime wall) const {
  using evaluation::to_instant;
  using Kind = Resolution::Kind;
  evaluation::Era era = era_near(*this, to_instant(wall, evaluation::offset_limit));
  const auto is_last = [&era] { return era.end >= evaluation::ZoneTable::far_off; };
  while (to_instant(wall, era.offset) >= era.end && !is_last()) {
    era = era_near(*this, era.end);
    if (to_instant(wall, era.offset) < era.begin) return {Kind::gap, era.begin, era.begin};
  }
  const Instant first = to_instant(wall, era.offset);
  const Instant second = to_instant(wall, era_near(*this, era.end).offset);
  return second >= era.end && !is_last() ? Resolution{Kind::fold, first, second}
                                         : Resolution{Kind::unique, first, first};
}

std::string Zone::iso(Instant at) const { return sched::iso(at, interval_at(at).offset); }

}  // namespace sched
