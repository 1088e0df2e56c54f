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

void Events::count(std::int64_t entries) {
  entries_ += entries;
  if (entries_ > limits::calendar_entries) throw past_limit(limits::calendar_entries, "days and windows");
}

void Events::add(chrono::local_days first, chrono::local_days last) {
  first = std::max(first, earliest_day);
  last = std::min(last, latest_day);
  if (last < first) return;
  count((last - first).count() + 1);
  for (; first <= last; first += chrono::days{1}) days_.push_back(first);
}

void Events::add(const TimedEvent& event) {
  // A day's margin keeps it within those years in every zone.
  const chrono::seconds begin =
      std::max<chrono::seconds>(event.begin, earliest_day.time_since_epoch() + chrono::days{1});
  const chrono::seconds end = std::min<chrono::seconds>(event.end, latest_day.time_since_epoch());
  if (end < begin) return;
  count(1 + chrono::floor<chrono::days>(end - begin).count());
  timed_.push_back({begin, end, event.floating});
}

void Events::cut_at(chrono::local_days day) { cut_ = std::min(cut_, day); }

bool Events::depends_on_zone() const { return !std::ranges::all_of(timed_, &TimedEvent::floating); }

chrono::local_days Events::last_day() const {
  if (cut_ != chrono::local_days::max()) return cut_;
  chrono::local_days last = days_.empty() ? earliest_day : std::ranges::max(days_);
  for (const TimedEvent& event : timed_) {
    last = std::max(last, chrono::floor<chrono::days>(chrono::local_seconds{event.end - chrono::seconds{1}}));
  }
  return last;
}

ast::Set Events::as_set(const Zone& zone, Span span) const {
  WallEvents wall{{days_.begin(), days_.end()}};
  for (const TimedEvent& event : timed_) {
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
    if (opens == closes) {
      group.items.push_back({ast::Time{since_midnight(opens)}, span});
    } else {
      group.items.push_back({ast::Window{since_midnight(opens), since_midnight(closes)}, span});
    }
    set.items.push_back({std::move(group), span});
  }
  return set;
}

EventFilter::EventFilter(std::span<const std::string> wanted) {
  for (const std::string& text : wanted) wanted_.push_back(lower_case(text));
}

bool EventFilter::keeps(std::string_view text) const {
  if (wanted_.empty()) return true;
  const std::string folded = lower_case(text);
  return std::ranges::any_of(wanted_, [&](const std::string& part) { return folded.find(part) != std::string::npos; });
}

}  // namespace sched::plan
