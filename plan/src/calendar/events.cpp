#include "calendar/events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "sched/ast/limits.hpp"
#include "sched/text/names.hpp"

namespace sched::plan {
namespace {

namespace chrono = std::chrono;

constexpr chrono::local_days earliest_day{chrono::year{limits::first_year} / 1 / 1};
constexpr chrono::local_days latest_day{chrono::year{limits::last_year} / 12 / 31};

/// Days and windows by the wall clock, each once. A window includes its last millisecond.
struct WallEvents {
  std::set<chrono::local_days> days;
  std::set<std::pair<WallTime, WallTime>> windows;

  void add(WallTime begin, WallTime end) {
    constexpr Duration tick{1};
    constexpr chrono::days whole_day{1};
    if (end - begin < whole_day) {
      // Where the clock goes back, an event can end at an earlier wall time than it begins.
      windows.emplace(begin, std::max(begin, end - tick));
      return;
    }
    const auto first = chrono::ceil<chrono::days>(begin);
    const auto after = chrono::floor<chrono::days>(end);
    if (begin < first) windows.emplace(begin, first - tick);
    for (auto day = first; day < after; day += whole_day) days.insert(day);
    if (after < end) windows.emplace(after, end - tick);
  }
};

ast::Item date_item(chrono::local_days day, Span span) {
  const chrono::year_month_day date{day};
  return {ast::SingleDate{ast::CalendarDate{date.year(), date.month(), date.day()}}, span};
}

Duration since_midnight(WallTime time) { return time - chrono::floor<chrono::days>(time); }

}  // namespace

CalendarFault past_limit(std::int64_t limit, std::string_view what) {
  return {0, fmt::format("it is over the limit of {} {}", limit, what)};
}

void Events::add(CalendarEntry event) {
  const bool lasts = event.begin < event.end;
  // A day's margin keeps it within those years in every zone.
  const chrono::days margin{event.floating ? 0 : 1};
  event.begin = std::max<chrono::seconds>(event.begin, earliest_day.time_since_epoch() + margin);
  event.end = std::min<chrono::seconds>(event.end, latest_day.time_since_epoch() + chrono::days{1} - margin);
  if (event.end < event.begin || (lasts && event.end == event.begin)) return;
  entries_ += std::max<std::int64_t>(1, chrono::ceil<chrono::days>(event.end - event.begin).count());
  if (entries_ > limits::calendar_entries) throw past_limit(limits::calendar_entries, "days and windows");
  events_.push_back(event);
}

chrono::local_days Events::last_day() const {
  if (cut_ != chrono::local_days::max()) return cut_;
  const chrono::local_seconds end{std::ranges::max(events_, {}, &CalendarEntry::end).end};
  return std::max(earliest_day, chrono::floor<chrono::days>(end - chrono::seconds{1}));
}

ast::Set Events::as_set(const Zone& zone, Span span) const {
  WallEvents wall;
  for (const CalendarEntry& event : events_) {
    const auto on_clock = [&](Duration time) {
      return event.floating ? WallTime{time} : zone.wall_time(Instant{time});
    };
    wall.add(on_clock(event.begin), on_clock(event.end));
  }
  // A block cannot be empty, and one with no date would leave a rule to imply its days. No job starts this early.
  if (empty()) wall.days.insert(earliest_day);

  ast::Set set{.span = span};
  for (const chrono::local_days day : wall.days) set.items.push_back(date_item(day, span));
  for (const auto& [opens, closes] : wall.windows) {
    ast::Set group{{date_item(chrono::floor<chrono::days>(opens), span)}, span};
    const ast::Window window{since_midnight(opens), since_midnight(closes)};
    group.items.push_back(opens == closes ? ast::Item{ast::Time{since_midnight(opens)}, span}
                                          : ast::Item{window, span});
    set.items.push_back({std::move(group), span});
  }
  return set;
}

bool passes(std::string_view text, EventFilter filter) {
  if (filter.empty()) return true;
  const std::string folded = lower_case(text);
  return std::ranges::any_of(filter,
                             [&](const auto& part) { return folded.find(lower_case(part)) != std::string::npos; });
}

}  // namespace sched::plan
