// The times of an iCalendar file, and the zones that they are in.
#pragma once

#include <chrono>
#include <map>
#include <string>

#include "calendar/libical.hpp"
#include "sched/evaluator/zone.hpp"

namespace sched::plan {

/// One of the system's zones, or one that the file defines, as Outlook's are.
struct IcsZone {
  Zone known;
  icaltimezone* defined = nullptr;
  /// libical works out a zone's changes afresh whenever it is asked about a later year, so it is asked in strides.
  mutable int year_asked = 0;

  /// A time that the clock skips has the offset from before the gap, and one that it repeats is the first.
  [[nodiscard]] std::chrono::seconds offset_at(std::chrono::local_seconds wall) const;
};

struct IcsTime {
  std::chrono::local_seconds wall;
  bool is_date = false;
  const IcsZone* zone = nullptr;  ///< Null for a date, and for a floating time.

  [[nodiscard]] std::chrono::local_days day() const { return std::chrono::floor<std::chrono::days>(wall); }
  /// As in a CalendarEntry.
  [[nodiscard]] std::chrono::seconds since_1970() const;
};

/// The zones of one VCALENDAR, which must outlive it. The members throw CalendarFault.
class IcsZones {
 public:
  IcsZones(icalcomponent* calendar, const ZoneDatabase* database);

  /// The value of `property`, or a part of that value.
  [[nodiscard]] IcsTime time_of(icalproperty* property);
  [[nodiscard]] IcsTime time_of(icalproperty* property, const icaltimetype& value);
  /// The day that a time stands for in an all-day series, whose author may have put a day's first or last second in
  /// UTC.
  [[nodiscard]] std::chrono::local_days day_meant(const IcsTime& time) const;

 private:
  const IcsZone& named(const std::string& name);

  icalcomponent* calendar_;
  const ZoneDatabase* database_;
  IcsZone utc_;
  std::map<std::string, IcsZone> zones_;
  const IcsZone* first_ = nullptr;  ///< The first that the file defines: that of its author.
};

}  // namespace sched::plan
