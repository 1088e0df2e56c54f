#include "calendar/ics_time.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calendar/events.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/printable.hpp"

namespace sched::plan {
namespace {

bool has_more_than(std::size_t most, const short* list) {
  return std::find(list, list + most + 1, ICAL_RECURRENCE_ARRAY_MAX) == list + most + 1;
}

/// It picks one time, on one day or from one week's days.
bool is_plain_yearly(const icalrecurrencetype& rule) {
  for (const short* list :
       {rule.by_second, rule.by_minute, rule.by_hour, rule.by_day, rule.by_week_no, rule.by_month}) {
    if (has_more_than(1, list)) return false;
  }
  return rule.freq == ICAL_YEARLY_RECURRENCE && rule.rscale == nullptr && !has_more_than(7, rule.by_month_day) &&
         !has_more_than(7, rule.by_year_day);
}

/// A real zone changes its clock at most once a year by each rule. libical would follow any rule, for however long.
void check_zone_rules(icalcomponent* zone) {
  for (icalcomponent* part : components_of(zone, ICAL_ANY_COMPONENT)) {
    for (icalproperty* property : properties_of(part, ICAL_RRULE_PROPERTY)) {
      const icalrecurrencetype rule = libical().value_get_recur(libical().property_get_value(property));
      if (!is_plain_yearly(rule)) throw CalendarFault{0, "a VTIMEZONE has a rule that is not yearly"};
    }
  }
}

/// Throws CalendarFault if there is no such date or time.
std::chrono::local_seconds from_ical(const icaltimetype& time) {
  using namespace std::chrono;
  const year_month_day date = year{time.year} / time.month / time.day;
  const auto within = [](int value, int most) { return value >= 0 && value <= most; };
  if (!date.ok() || !within(time.hour, 24) || !within(time.minute, 59) || !within(time.second, 60)) {
    throw CalendarFault{0, fmt::format("there is no {:04}-{:02}-{:02} {:02}:{:02}", time.year, time.month, time.day,
                                       time.hour, time.minute)};
  }
  return local_days{date} + hours{time.hour} + minutes{time.minute} + seconds{time.second};
}

}  // namespace

std::chrono::seconds IcsZone::offset_at(std::chrono::local_seconds wall) const {
  using namespace std::chrono;
  if (defined == nullptr) {
    const Zone::Resolution found = known.resolve(wall);
    return known.interval_at(found.first - Duration{found.kind == Zone::Resolution::Kind::gap ? 1 : 0}).offset;
  }
  // Past 2582 libical knows no change, and works out all the years anew for each question. Dates repeat in 400 years.
  while (wall >= local_days{2500y / 1 / 1}) wall -= years{400};
  const auto ask = [this](local_seconds time) {
    icaltimetype asked = libical().time_from_timet_with_zone(time.time_since_epoch().count(), 0, nullptr);
    return seconds{libical().timezone_get_utc_offset(defined, &asked, nullptr)};
  };
  if (const int asked = int{year_month_day{floor<days>(wall)}.year()}; asked > year_asked) {
    year_asked = asked + 50;
    ask(local_days{year{year_asked} / 1 / 1});
  }
  // In a gap and in a fold libical gives the offset from after the change.
  const seconds before = ask(wall - days{1});
  return ask(wall - abs(ask(wall) - before));
}

std::chrono::seconds IcsTime::since_1970() const {
  return wall.time_since_epoch() - (zone == nullptr ? std::chrono::seconds{} : zone->offset_at(wall));
}

IcsZones::IcsZones(icalcomponent* calendar, const ZoneDatabase* database) : calendar_{calendar}, database_{database} {
  for (icalcomponent* zone : components_of(calendar, ICAL_VTIMEZONE_COMPONENT)) {
    check_zone_rules(zone);
    const std::string name{property_text(libical().component_get_first_property(zone, ICAL_TZID_PROPERTY))};
    // libical lists them last first.
    if (!name.empty()) first_ = &named(name);
  }
}

const IcsZone& IcsZones::named(const std::string& name) {
  if (const auto found = zones_.find(name); found != zones_.end()) return found->second;
  icaltimezone* defined = libical().component_get_timezone(calendar_, name.c_str());
  // A file's copy of an IANA zone has only the rules of its day, while a name such as `EST` may mean anything.
  if (database_ != nullptr && (defined == nullptr || name.find('/') != std::string::npos)) {
    if (const auto known = database_->find(name)) return zones_[name] = {*known};
  }
  if (defined == nullptr) {
    throw CalendarFault{0, fmt::format("unknown time zone '{}'", printable(clipped(name, 60))),
                        "the file needs a VTIMEZONE for a zone that has no IANA name"};
  }
  return zones_[name] = {.defined = defined};
}

IcsTime IcsZones::time_of(icalproperty* property) {
  return time_of(property, libical().value_get_datetime(libical().property_get_value(property)));
}

IcsTime IcsZones::time_of(icalproperty* property, const icaltimetype& value) {
  const Libical& ical = libical();
  IcsTime time{from_ical(value), value.is_date != 0};
  if (time.is_date) return time;
  if (ical.time_is_utc(value) != 0) {
    time.zone = &utc_;
  } else if (const icalparameter* zone = ical.property_get_first_parameter(property, ICAL_TZID_PARAMETER)) {
    if (const char* name = ical.parameter_get_tzid(zone)) time.zone = &named(name);
  }
  return time;
}

std::chrono::local_days IcsZones::day_meant(const IcsTime& time) const {
  using namespace std::chrono;
  if (time.zone != &utc_ || first_ == nullptr) return time.day();
  const local_seconds wall = time.wall + first_->offset_at(time.wall + first_->offset_at(time.wall));
  const local_days midnight = floor<days>(wall);
  return wall == midnight || wall == midnight + days{1} - seconds{1} ? midnight : time.day();
}

}  // namespace sched::plan
