// libical, loaded for the first `.ics` file: it brings ICU, which is larger than all of sched.
#pragma once

#include <libical/ical.h>

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "sched/os/shared_library.hpp"

namespace sched::plan {

struct Libical : SharedLibrary {
  Libical() : SharedLibrary(SCHED_LIBICAL) {}

  SCHED_IMPORT(ical, parser_new);
  SCHED_IMPORT(ical, parser_add_line);
  SCHED_IMPORT(ical, parser_get_state);
  SCHED_IMPORT(ical, parser_free);
  SCHED_IMPORT(ical, component_free);
  SCHED_IMPORT(ical, component_get_first_component);
  SCHED_IMPORT(ical, component_get_next_component);
  SCHED_IMPORT(ical, component_get_first_property);
  SCHED_IMPORT(ical, component_get_next_property);
  SCHED_IMPORT(ical, component_get_method);
  SCHED_IMPORT(ical, component_get_status);
  SCHED_IMPORT(ical, component_get_timezone);
  SCHED_IMPORT(ical, property_get_first_parameter);
  SCHED_IMPORT(ical, property_get_value);
  SCHED_IMPORT(ical, property_get_x);
  SCHED_IMPORT(ical, property_get_x_name);
  SCHED_IMPORT(ical, parameter_get_tzid);
  SCHED_IMPORT(ical, value_isa);
  SCHED_IMPORT(ical, value_get_datetime);
  SCHED_IMPORT(ical, value_get_duration);
  SCHED_IMPORT(ical, value_get_period);
  SCHED_IMPORT(ical, value_get_recur);
  SCHED_IMPORT(ical, value_get_text);
  SCHED_IMPORT(ical, recurrencetype_as_string);
  SCHED_IMPORT(ical, time_from_timet_with_zone);
  SCHED_IMPORT(ical, time_is_utc);
  SCHED_IMPORT(ical, timezone_get_utc_offset);
};

/// Throws LoadError.
[[nodiscard]] const Libical& libical();

[[nodiscard]] std::vector<icalcomponent*> components_of(icalcomponent* parent, icalcomponent_kind kind);
[[nodiscard]] std::vector<icalproperty*> properties_of(icalcomponent* component, icalproperty_kind kind);
/// The value of a property that holds text. Empty for any other, and for null.
[[nodiscard]] std::string_view property_text(icalproperty* property);

struct ParsedCalendar {
  std::unique_ptr<icalcomponent, void (*)(icalcomponent*)> root;
  std::vector<std::size_t> event_lines;  ///< Where each of its VEVENTs begins.
};

/// Each VCALENDAR of a text. Throws CalendarFault if it is cut short, out of shape or past the limit on events.
[[nodiscard]] std::vector<ParsedCalendar> parse_calendars(std::string_view text);

}  // namespace sched::plan
