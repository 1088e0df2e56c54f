// A Zone as a custom zone for date/tz.
#include <date/tz.h>

#include "sched/evaluator/zone.hpp"
#include "support/catch.hpp"

namespace sched::test {
namespace {

using namespace std::chrono_literals;

bool same_clock(const date::sys_info& one, const date::sys_info& other) {
  return one.offset == other.offset && one.abbrev == other.abbrev && one.save == other.save;
}

TEST_CASE("every zone agrees with date/tz up to 2037") {
  const date::sys_seconds end = date::sys_days{date::year{2038} / 1 / 1};
  const ZoneDatabase zones;
  std::vector<std::string> faults;
  int checked = 0;
  for (const date::time_zone& listed : date::get_tzdb().zones) {
    if (listed.name() == "localtime") continue;
    const date::time_zone* theirs = date::locate_zone(listed.name());
    const Zone ours = zones.find(theirs->name()).value();
    for (date::sys_seconds at; at < end;) {
      const date::sys_info info = theirs->get_info(at);
      const date::sys_seconds next = std::min({info.end, ours.get_info(at).end, end});
      const date::local_seconds wall{(next + info.offset).time_since_epoch()};
      const bool agrees =
          same_clock(ours.get_info(at), info) && same_clock(ours.get_info(next - 1s), info) &&
          ours.get_info(wall).result == theirs->get_info(wall).result &&
          ours.to_sys(wall, date::choose::earliest) == theirs->to_sys(wall, date::choose::earliest) &&
          ours.to_sys(wall - 1s, date::choose::latest) == theirs->to_sys(wall - 1s, date::choose::latest);
      if (!agrees) faults.push_back(theirs->name() + " at " + iso(Instant{at}));
      at = next;
    }
    ++checked;
  }
  CHECK(checked > 300);
  CAPTURE(faults);
  CHECK(faults.empty());
}

TEST_CASE("an instant in a zone is a date::zoned_time, past the zone file's last transition too") {
  const Zone paris = date::locate_zone("Europe/Paris");
  CHECK(paris.name() == "Europe/Paris");
  const Instant noon = date::sys_days{date::year{2500} / 7 / 1} + 12h + 250ms;
  const date::zoned_time summer{paris, noon};
  CHECK(date::format("%F %T %Z %Ez, %G-W%V", summer) == "2500-07-01 14:00:00.250 CEST +02:00, 2500-W26");
  CHECK(date::zoned_time{paris, summer.get_local_time()}.get_sys_time() == noon);
  CHECK(date::format("%R %Z", date::zoned_time{Zone{}, summer}) == "12:00 UTC");

  const auto skipped = date::local_days{date::year{2045} / 3 / 26} + 2h + 30min + 5ms;
  const auto repeated = date::local_days{date::year{2045} / 10 / 29} + 2h + 30min;
  CHECK_THROWS_AS(date::zoned_time(paris, skipped), date::nonexistent_local_time);
  CHECK_THROWS_AS(date::zoned_time(paris, repeated), date::ambiguous_local_time);
  CHECK(date::format("%T %Z", date::zoned_time{paris, skipped, date::choose::earliest}) == "03:00:00.000 CEST");
  CHECK(date::format("%T %Z", date::zoned_time{paris, repeated, date::choose::latest}) == "02:30:00 CET");
}

}  // namespace
}  // namespace sched::test
