// libical reads the file, and the evaluator repeats each rule: on the wall clock alone, since the file may define
// zones.
#include "calendar/ics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "calendar/ics_time.hpp"
#include "sched/ast/limits.hpp"
#include "sched/evaluator/timeline.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/text/names.hpp"

namespace sched::plan {
namespace {

namespace chrono = std::chrono;

/// The hours, days, weeks or other periods that all the rules of a file may pass through, with an occurrence or not.
constexpr std::int64_t most_periods = 5 * limits::calendar_entries;

/// The occurrences that EXDATE, EXRULE or RECURRENCE-ID take out of a series.
class Exclusions {
 public:
  void add(const IcsTime& time, const IcsZones& zones) {
    (time.is_date ? dates_ : days_of_times_).insert(zones.day_meant(time));
    if (!time.is_date) (time.zone == nullptr ? floating_ : instants_).insert(time.since_1970());
  }

  [[nodiscard]] bool holds(const IcsTime& start) const {
    if (dates_.contains(start.day())) return true;
    if (start.is_date) return days_of_times_.contains(start.day());
    return floating_.contains(start.wall.time_since_epoch()) ||
           (!instants_.empty() && instants_.contains(start.since_1970()));
  }

 private:
  std::set<chrono::local_days> dates_;
  std::set<chrono::local_days> days_of_times_;
  std::set<chrono::seconds> floating_;
  std::set<chrono::seconds> instants_;
};

/// Days keep the wall time, and the rest is elapsed time.
struct EventLength {
  chrono::days days{};
  chrono::seconds elapsed{};
};

EventLength length_of(const icaldurationtype& duration) {
  const std::int64_t days = std::min<std::int64_t>(std::int64_t{duration.weeks} * 7 + duration.days, 3'000'000);
  if (duration.is_neg != 0) throw CalendarFault{0, "this event ends before it begins"};
  return {chrono::days{days},
          chrono::hours{duration.hours} + chrono::minutes{duration.minutes} + chrono::seconds{duration.seconds}};
}

EventLength length_between(const IcsTime& start, IcsTime end) {
  if (start.zone == nullptr || end.zone == nullptr) end.zone = start.zone;
  const chrono::seconds elapsed = end.since_1970() - start.since_1970();
  if (elapsed < chrono::seconds{}) throw CalendarFault{0, "this event ends before it begins"};
  return {.elapsed = elapsed};
}

/// At least as long as the time from one period of the rule to the next.
chrono::seconds period_of(const icalrecurrencetype& rule) {
  constexpr std::array<std::int64_t, 7> lengths{1, 60, 3600, 86'400, 604'800, 2'678'400, 31'622'400};
  if (rule.freq == ICAL_NO_RECURRENCE) throw CalendarFault{0, "this event's RRULE has no FREQ"};
  return chrono::seconds{lengths.at(rule.freq) * std::max<std::int64_t>(rule.interval, 1)};
}

/// The wall times of `rule` as instants of UTC, from 1970 on and whatever its UNTIL.
Timeline wall_times(icalrecurrencetype rule, const IcsTime& start) {
  rule.until = {};
  Diagnostics faults;
  const char* text = libical().recurrencetype_as_string(&rule);
  auto job = grammar::parse_phrase(text != nullptr ? text : "", faults);
  auto* series = job ? std::get_if<ast::Series>(&job->schedule.rules.front().head) : nullptr;
  if (series == nullptr)
    throw CalendarFault{0, "this event's RRULE is not valid", faults.empty() ? "" : faults.front().message};
  series->start = ast::SeriesTime{start.wall, start.is_date};
  return {Schedule::compile(std::move(job->schedule), {}, faults), Instant::min()};
}

icalproperty* first_property(icalcomponent* event, icalproperty_kind kind) {
  return libical().component_get_first_property(event, kind);
}

/// libical drops a property that it cannot read, and leaves a note. Only those that bear on the dates matter here.
void check_properties(icalcomponent* event) {
  for (icalproperty* note : properties_of(event, ICAL_XLICERROR_PROPERTY)) {
    const std::string_view text = property_text(note);
    for (const char* name : {"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXRULE", "EXDATE", "RECURRENCE-ID"}) {
      if (!text.starts_with("No value") && text.find(fmt::format(" {} property", name)) != std::string_view::npos)
        throw CalendarFault{0, fmt::format("this event's {} cannot be read", name)};
    }
  }
}

/// Outlook can write an all-day event as one from midnight to midnight in its author's zone.
bool is_marked_all_day(icalcomponent* event) {
  return std::ranges::any_of(properties_of(event, ICAL_X_PROPERTY), [](icalproperty* mark) {
    const char* name = libical().property_get_x_name(mark);
    if (name == nullptr || !same_name(name, "X-MICROSOFT-CDO-ALLDAYEVENT")) return false;
    const char* value = libical().property_get_x(mark);
    return value != nullptr && same_name(value, "TRUE");
  });
}

/// What the calendars of one file share.
struct IcsReading {
  EventFilter filter;
  chrono::year decade;  ///< The first year of the present one, so that a file reads the same from day to day.
  Events events;
  std::int64_t periods_left = most_periods;
};

class CalendarReader {
 public:
  CalendarReader(const ParsedCalendar& calendar, const ZoneDatabase* zones, IcsReading& reading)
      : calendar_{calendar}, zones_{calendar.root.get(), zones}, reading_{reading} {}

  void read() {
    if (libical().component_get_method(calendar_.root.get()) == ICAL_METHOD_CANCEL) return;
    each_event(&CalendarReader::note_changes);
    each_event(&CalendarReader::add_event);
  }

 private:
  void each_event(void (CalendarReader::*visit)(icalcomponent*)) {
    for (auto line = calendar_.event_lines.begin();
         icalcomponent * event : components_of(calendar_.root.get(), ICAL_VEVENT_COMPONENT)) {
      try {
        (this->*visit)(event);
      } catch (CalendarFault& fault) {
        fault.line = *line;
        throw;
      }
      ++line;
    }
  }

  static std::string_view uid_of(icalcomponent* event) {
    return property_text(first_property(event, ICAL_UID_PROPERTY));
  }
  static bool is_cancelled(icalcomponent* event) {
    return libical().component_get_status(event) == ICAL_STATUS_CANCELLED;
  }

  void note_changes(icalcomponent* event) {
    check_properties(event);
    icalproperty* replaces = first_property(event, ICAL_RECURRENCEID_PROPERTY);
    if (replaces == nullptr) {
      if (is_cancelled(event) && !uid_of(event).empty()) cancelled_series_.insert(uid_of(event));
      return;
    }
    if (libical().property_get_first_parameter(replaces, ICAL_RANGE_PARAMETER) != nullptr) {
      throw CalendarFault{0, "this event changes the rest of a series (RANGE), which sched cannot follow",
                          "end the series there, and begin another"};
    }
    replaced_[uid_of(event)].add(zones_.time_of(replaces), zones_);
  }

  [[nodiscard]] bool is_wanted(icalcomponent* event) const {
    std::string words;
    for (const auto kind : {ICAL_SUMMARY_PROPERTY, ICAL_DESCRIPTION_PROPERTY, ICAL_CATEGORIES_PROPERTY}) {
      for (icalproperty* property : properties_of(event, kind)) words.append(property_text(property)) += '\n';
    }
    return passes(words, reading_.filter);
  }

  void add_event(icalcomponent* event) {
    const Libical& ical = libical();
    const bool is_change = first_property(event, ICAL_RECURRENCEID_PROPERTY) != nullptr;
    if (is_cancelled(event) || (is_change && cancelled_series_.contains(uid_of(event))) || !is_wanted(event)) return;
    icalproperty* begins = first_property(event, ICAL_DTSTART_PROPERTY);
    if (begins == nullptr) throw CalendarFault{0, "this event has no DTSTART"};
    IcsTime start = zones_.time_of(begins);
    if (start.wall == start.day() && is_marked_all_day(event)) start = {start.wall, true};

    EventLength length;
    if (icalproperty* ends = first_property(event, ICAL_DTEND_PROPERTY)) {
      length = length_between(start, zones_.time_of(ends));
    } else if (icalproperty* lasts = first_property(event, ICAL_DURATION_PROPERTY)) {
      length = length_of(ical.value_get_duration(ical.property_get_value(lasts)));
    }
    if (is_change) return add_occurrence(start, length);

    Exclusions excluded;
    for (icalproperty* date : properties_of(event, ICAL_EXDATE_PROPERTY)) excluded.add(zones_.time_of(date), zones_);
    for (icalproperty* rule : properties_of(event, ICAL_EXRULE_PROPERTY))
      repeat(rule, start, [&](const IcsTime& time) { excluded.add(time, zones_); });
    const auto replaced = replaced_.find(uid_of(event));
    const auto add = [&](const IcsTime& time, EventLength its_length) {
      if (!excluded.holds(time) && (replaced == replaced_.end() || !replaced->second.holds(time)))
        add_occurrence(time, its_length);
    };
    add(start, length);
    for (icalproperty* rule : properties_of(event, ICAL_RRULE_PROPERTY)) {
      repeat(rule, start, [&](const IcsTime& time) {
        if (time.wall != start.wall) add(time, length);
      });
    }
    for (icalproperty* date : properties_of(event, ICAL_RDATE_PROPERTY)) {
      const auto [time, its_length] = extra_occurrence(date, start, length);
      add(time, its_length);
    }
  }

  /// An RDATE, which takes from its series what it does not say.
  std::pair<IcsTime, EventLength> extra_occurrence(icalproperty* date, const IcsTime& start, EventLength length) {
    const icalvalue* value = libical().property_get_value(date);
    if (libical().value_isa(value) == ICAL_PERIOD_VALUE) {
      const icalperiodtype period = libical().value_get_period(value);
      const IcsTime begin = zones_.time_of(date, period.start);
      return {begin, period.end.year == 0 ? length_of(period.duration)
                                          : length_between(begin, zones_.time_of(date, period.end))};
    }
    IcsTime time = zones_.time_of(date);
    if (start.is_date || time.is_date)
      time = {zones_.day_meant(time) + (start.wall - start.day()), start.is_date, start.zone};
    return {time, length};
  }

  void add_occurrence(const IcsTime& start, EventLength length) {
    if (start.is_date) {
      // Some calendars end a day's event on that same day.
      const auto days = std::max(length.days + chrono::ceil<chrono::days>(length.elapsed), chrono::days{1});
      return reading_.events.add(start.day(), start.day() + days - chrono::days{1});
    }
    const chrono::seconds begin = start.since_1970();
    const chrono::seconds days_later =
        length.days == chrono::days{} ? begin : IcsTime{start.wall + length.days, false, start.zone}.since_1970();
    reading_.events.add(CalendarEntry{begin, days_later + length.elapsed, start.zone == nullptr});
  }

  /// The last wall time of the series that an UNTIL lets through.
  chrono::local_seconds last_start(icalproperty* rule, const icaltimetype& value, const IcsTime& start) {
    const IcsTime until = zones_.time_of(rule, value);
    if (start.is_date || until.is_date) return zones_.day_meant(until) + chrono::days{1} - chrono::seconds{1};
    if (start.zone == nullptr || until.zone == nullptr) return until.wall;
    // Past every horizon, its zone need not be worked out.
    if (chrono::year{value.year} > reading_.decade + chrono::years{110}) return until.wall;
    return until.wall + start.zone->offset_at(until.wall + start.zone->offset_at(until.wall));
  }

  template <class Visit>
  void repeat(icalproperty* property, const IcsTime& start, const Visit& visit) {
    const Libical& ical = libical();
    const icalrecurrencetype rule = ical.value_get_recur(ical.property_get_value(property));
    const chrono::seconds period = period_of(rule);
    const chrono::local_days horizon{(reading_.decade + chrono::years{rule.freq == ICAL_YEARLY_RECURRENCE ? 110 : 40}) /
                                     1 / 1};
    const chrono::local_seconds until = rule.until.year == 0 ? horizon : last_start(property, rule.until, start);
    const chrono::local_seconds last = std::min<chrono::local_seconds>(until, horizon - chrono::seconds{1});
    const int count = rule.count;
    const bool too_long = (last - start.wall) / period > reading_.periods_left;
    const auto refuse = [] { throw past_limit(most_periods, "repetitions"); };
    if (too_long && count == 0) refuse();

    const Timeline times = wall_times(rule, start);
    const Instant end{(too_long ? start.wall + period * reading_.periods_left : last).time_since_epoch()};
    const auto found = static_cast<std::int64_t>(times.count(times.start(), end));
    if (found > reading_.periods_left) refuse();
    chrono::local_seconds wall = start.wall;
    for (const Occurrence& run : times.after(times.start())) {
      if (run.at > end) break;
      wall = chrono::local_seconds{chrono::floor<chrono::seconds>(run.at.time_since_epoch())};
      visit(IcsTime{wall, start.is_date, start.zone});
    }
    if (count != 0 && !times.next_after(end)) {
      reading_.periods_left -= std::max(found, (wall - start.wall) / period);
      return;
    }
    if (too_long) refuse();
    reading_.periods_left -= std::max(found, (last - start.wall) / period);
    if (until >= horizon) reading_.events.cut_at(horizon - chrono::days{1});
  }

  const ParsedCalendar& calendar_;
  IcsZones zones_;
  IcsReading& reading_;
  std::map<std::string_view, Exclusions> replaced_;  ///< By UID.
  std::set<std::string_view> cancelled_series_;
};

}  // namespace

Events read_ics(std::string_view text, EventFilter filter, const ZoneDatabase* zones, Instant now) {
  const int year = int{chrono::year_month_day{chrono::floor<chrono::days>(now)}.year()};
  // libical knows no zone past the year 2582.
  IcsReading reading{filter, chrono::year{std::min(year / 10 * 10, 2470)}};
  for (const ParsedCalendar& calendar : parse_calendars(text)) CalendarReader{calendar, zones, reading}.read();
  return std::move(reading.events);
}

}  // namespace sched::plan
