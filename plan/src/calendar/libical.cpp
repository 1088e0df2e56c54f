#include "calendar/libical.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "calendar/events.hpp"
#include "sched/ast/limits.hpp"
#include "sched/text/lines.hpp"
#include "sched/text/names.hpp"

namespace sched::plan {
namespace {

/// libical drops, without a word, what a line lists past this many values.
constexpr std::ptrdiff_t values_in_a_line = 500;

/// libical takes quadratic time on the zones of a calendar, and on the faulty lines of a component.
constexpr int most_zones = 1'000;
constexpr int most_faulty_lines = 100;

/// libical keeps an INTERVAL in a `short`, where a greater one would wrap around.
constexpr unsigned longest_interval = 32'767;

bool has_long_interval(std::string_view rule) {
  constexpr std::string_view part = "interval=";
  const std::string text = lower_case(rule);
  const std::size_t at = text.find(part);
  return at != std::string::npos && std::strtoll(text.c_str() + at + part.size(), nullptr, 10) > longest_interval;
}

bool opens_with(std::string_view line, std::string_view word) { return same_name(line.substr(0, word.size()), word); }

/// To libical, `END;:` and `END :` also end a component.
bool is_begin_or_end(std::string_view line) {
  std::string_view name = line.substr(0, line.find_first_of(";:"));
  name = name.substr(0, name.find_last_not_of(" \t\v\f") + 1);
  return name != line && (same_name(name, "BEGIN") || same_name(name, "END"));
}

CalendarFault damaged_nesting(std::size_t line) { return {line, "its BEGIN and END lines are damaged"}; }

/// Calls `visit(line, number)` for each line that is not empty, with the lines that continue it joined to it.
/// libical's own reader takes quadratic time on a long line, and keeps no line numbers.
template <class Visit>
void each_content_line(std::string_view text, const Visit& visit) {
  std::string line;
  std::size_t first = 0;
  const auto finish_line = [&] {
    line.erase(line.find_last_not_of(" \t") + 1);
    if (!line.empty()) visit(line, first);
  };
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view part = take_line(text);
    if (part.empty()) continue;
    if (part[0] == ' ' || part[0] == '\t') {
      line += part.substr(1);
      continue;
    }
    finish_line();
    line = part;
    first = number;
  }
  finish_line();
}

/// Checks the nesting, which libical takes on trust. Returns the first lines of each calendar's events.
std::vector<std::vector<std::size_t>> outline(std::string_view text) {
  std::vector<std::vector<std::size_t>> calendars;
  std::vector<std::string> open;
  std::int64_t components = 0;
  int zones = 0;
  each_content_line(text, [&](const std::string& line, std::size_t number) {
    if (open.empty() && !same_name(line, "BEGIN:VCALENDAR")) {
      throw CalendarFault{number, "expected 'BEGIN:VCALENDAR'", calendars.empty() ? "it is not an iCalendar file" : ""};
    }
    if (opens_with(line, "BEGIN:")) {
      if (open.empty()) {
        calendars.emplace_back();
        zones = 0;
      }
      if (opens_with(line, "BEGIN:VTIMEZONE") && ++zones > most_zones) throw past_limit(most_zones, "zones");
      if (open.size() == 1 && ++components > limits::calendar_events)
        throw past_limit(limits::calendar_events, "events");
      if (open.size() == 1 && same_name(line, "BEGIN:VEVENT")) {
        calendars.back().push_back(number);
      } else if (same_name(line, "BEGIN:VEVENT") || std::ssize(open) == limits::nesting) {
        throw CalendarFault{number, "this begins before the last part has ended"};
      }
      open.push_back(line.substr(line.find(':')));
    } else if (opens_with(line, "END:")) {
      if (!same_name(line.substr(3), open.back())) throw CalendarFault{number, "this does not end what has begun"};
      open.pop_back();
    } else if (is_begin_or_end(line)) {
      throw damaged_nesting(number);
    } else if ((opens_with(line, "EXDATE") || opens_with(line, "RDATE")) &&
               std::ranges::count(line, ',') >= values_in_a_line) {
      throw CalendarFault{number, past_limit(values_in_a_line, "dates in one line").cause};
    } else if ((opens_with(line, "RRULE") || opens_with(line, "EXRULE")) && has_long_interval(line)) {
      throw CalendarFault{number, fmt::format("this INTERVAL is over the limit of {}", longest_interval),
                          "use a longer FREQ"};
    }
  });
  if (!open.empty() || calendars.empty()) throw CalendarFault{0, "it is cut short: 'END:VCALENDAR' is missing"};
  return calendars;
}

auto listed(icalcomponent* parent, auto kind, auto first, auto next) {
  std::vector<decltype(first(parent, kind))> found;
  for (auto* one = first(parent, kind); one != nullptr; one = next(parent, kind)) found.push_back(one);
  return found;
}

}  // namespace

const Libical& libical() {
  static const Libical library;
  return library;
}

std::vector<icalcomponent*> components_of(icalcomponent* parent, icalcomponent_kind kind) {
  return listed(parent, kind, libical().component_get_first_component, libical().component_get_next_component);
}

std::vector<icalproperty*> properties_of(icalcomponent* component, icalproperty_kind kind) {
  return listed(component, kind, libical().component_get_first_property, libical().component_get_next_property);
}

std::string_view property_text(icalproperty* property) {
  const icalvalue* value = property == nullptr ? nullptr : libical().property_get_value(property);
  if (value == nullptr || libical().value_isa(value) != ICAL_TEXT_VALUE) return {};
  const char* text = libical().value_get_text(value);
  return text == nullptr ? "" : text;
}

std::vector<ParsedCalendar> parse_calendars(std::string_view text) {
  auto event_lines = outline(text);
  const Libical& ical = libical();
  const std::unique_ptr<icalparser, void (*)(icalparser*)> parser{ical.parser_new(), ical.parser_free};
  std::vector<ParsedCalendar> calendars;
  std::vector<int> faulty_lines;  // Of each open component.
  each_content_line(text, [&](std::string& line, std::size_t number) {
    if (opens_with(line, "BEGIN:")) faulty_lines.push_back(0);
    if (icalcomponent* root = ical.parser_add_line(parser.get(), line.data())) {
      calendars.push_back({{root, ical.component_free}});
    }
    if (ical.parser_get_state(parser.get()) == ICALPARSER_ERROR && ++faulty_lines.back() > most_faulty_lines)
      throw CalendarFault{number, past_limit(most_faulty_lines, "faulty lines in one part").cause};
    if (opens_with(line, "END:")) faulty_lines.pop_back();
  });
  bool agree = calendars.size() == event_lines.size();
  for (std::size_t index = 0; agree && index < calendars.size(); ++index) {
    ParsedCalendar& calendar = calendars[index];
    calendar.event_lines = std::move(event_lines[index]);
    agree = components_of(calendar.root.get(), ICAL_VEVENT_COMPONENT).size() == calendar.event_lines.size();
  }
  if (!agree) throw damaged_nesting(0);
  return calendars;
}

}  // namespace sched::plan
