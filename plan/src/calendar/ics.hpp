// iCalendar files to events.
#pragma once

#include <string_view>

#include "calendar/events.hpp"

namespace sched::plan {

/// A series is followed for at least 30 years from `now`, and a yearly one for 100. Throws CalendarFault and LoadError.
[[nodiscard]] Events read_ics(std::string_view text, EventFilter filter, const ZoneDatabase* zones, Instant now);

}  // namespace sched::plan
