// A day's timeline: a lane for each job, with a bar for each run and each wait. Bars too close to tell apart are one.
#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "coming_runs.hpp"
#include "fields.hpp"
#include "handlers.hpp"
#include "outcomes.hpp"
#include "sched/runtime/history_rules.hpp"

namespace sched::control::page {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_drawn_records = 20'000;
/// Into so many parts can the eye cut a lane.
constexpr int lane_resolution = 400;
constexpr Duration shortest_window = 2s;
/// A shorter time from due to start is no wait.
constexpr Duration shortest_wait = 250ms;

/// [from, until]
struct TimeSpan {
  Instant from;
  Instant until;

  [[nodiscard]] Duration length() const { return until - from; }
  [[nodiscard]] bool meets(const TimeSpan& other) const { return from <= other.until && other.from <= until; }
};

struct Bar {
  std::string_view kind;  ///< An outcome, `waiting` or `scheduled`.
  TimeSpan span;
  std::uint64_t count = 1;
  const runtime::RunRecord* record = nullptr;  ///< The latest that it stands for.
};

struct Lane {
  std::vector<Bar> bars;
  std::vector<std::size_t> coming;  ///< Its job and its one-offs, in the timetable.
  Instant first = Instant::max();
  bool trouble = false;
  const runtime::RunRecord* previous = nullptr;

  void add(const Bar& bar) {
    bars.push_back(bar);
    first = std::min(first, bar.span.from);
  }
};

std::int64_t milliseconds_of(Instant at) { return at.time_since_epoch().count(); }

/// Records come in order of due time.
void add_record(Lane& lane, const runtime::RunRecord& record, const TimeSpan& window, Instant now) {
  const runtime::Outcome outcome = record.result.outcome;
  const auto add = [&](std::string_view kind, TimeSpan span, std::uint64_t count) {
    if (!span.meets(window)) return;
    lane.add({kind, span, count, &record});
    lane.trouble = lane.trouble || is_failure(outcome) || outcome == runtime::Outcome::missed;
  };
  const runtime::RunRecord* previous = std::exchange(lane.previous, &record);
  if (!record.started) {
    runtime::for_each_count(record, [&](Instant at, std::uint64_t count) {
      const Instant quarter_end = at + runtime::QuarterHours{1} - 1ms;
      add(to_string(outcome), {std::max(at, record.due), std::min(quarter_end, record.last_due)}, count);
    });
    return;
  }
  const Instant started = std::chrono::floor<Duration>(*record.started);
  const Instant ended = record.ended ? std::chrono::floor<Duration>(*record.ended) : started;
  // A rerun or a backfill has a due time of the past, and did not wait since then.
  const bool again = record.cause == runtime::Cause::backfill || (previous != nullptr && previous->due == record.due);
  if (!again && started - record.due >= shortest_wait) add("waiting", {record.due, started}, 1);
  add(to_string(outcome), {started, std::max(started, outcome == runtime::Outcome::running ? now : ended)}, 1);
}

/// What has happened on the day, with a margin; the whole day if nothing has.
TimeSpan fitted_window(const NameMap<Lane>& lanes, const TimeSpan& day) {
  TimeSpan used{Instant::max(), Instant::min()};
  for (const auto& [job, lane] : lanes) {
    for (const Bar& bar : lane.bars) used = {std::min(used.from, bar.span.from), std::max(used.until, bar.span.until)};
  }
  if (used.from > used.until) return day;
  const Duration margin = std::max<Duration>(used.length() / 25, shortest_window);
  return {std::max(day.from, used.from - margin), std::min(day.until, used.until + margin)};
}

std::optional<TimeSpan> requested_window(const Request& request, const TimeSpan& day) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  const auto from = request.number("from", 0, most);
  const auto until = request.number("until", 0, most);
  if (!from || !until) return std::nullopt;
  const Instant begin = std::clamp(Instant{Duration{*from}}, day.from, std::max(day.from, day.until - shortest_window));
  return TimeSpan{begin, std::max(std::min(Instant{Duration{*until}}, day.until), begin + shortest_window)};
}

void add_coming(Lane& lane, const Timetable& timetable, const TimeSpan& window) {
  for (const std::size_t job : lane.coming) {
    // One run for each part of the lane is all that can be seen.
    std::vector<Timetable::JobRun> runs;
    for (Instant from = window.from; from <= window.until; runs.clear()) {
      timetable.list(job, from, 1, runs);
      if (runs.empty() || runs.front().at > window.until) break;
      const Instant at = runs.front().at;
      from = at + (window.length() / lane_resolution / 2) + 1ms;
      lane.add({"scheduled", {at, at}, timetable.count(job, at, from)});
    }
  }
}

std::vector<JsonLine> bar_rows(std::vector<Bar> bars, const TimeSpan& window, const Zone& zone) {
  const Duration part = window.length() / lane_resolution;
  std::ranges::sort(bars, {}, [](const Bar& bar) { return bar.span.from; });
  std::vector<Bar> merged;
  std::map<std::string_view, std::size_t> latest_small;
  for (const Bar& bar : bars) {
    const bool small = bar.span.length() <= part;
    const auto found = latest_small.find(bar.kind);
    if (small && found != latest_small.end() && bar.span.from - merged[found->second].span.until <= part) {
      Bar& both = merged[found->second];
      both = {
          bar.kind, {both.span.from, std::max(both.span.until, bar.span.until)}, both.count + bar.count, bar.record};
      continue;
    }
    if (small) latest_small[bar.kind] = merged.size();
    merged.push_back(bar);
  }
  std::vector<JsonLine> rows;
  for (const auto& [kind, span, count, record] : merged) {
    JsonLine& row = rows.emplace_back().text("kind", kind).text("from", zone.iso(span.from));
    row.text("until", zone.iso(span.until)).number("count", count);
    if (record != nullptr) row.text("run", record->id());
  }
  return rows;
}

/// Round wall times.
std::vector<std::string> ticks_of(const TimeSpan& window, const Zone& zone) {
  constexpr int most_ticks = 6;
  constexpr auto steps =
      std::to_array<Duration>({1s, 2s, 5s, 10s, 30s, 1min, 2min, 5min, 10min, 15min, 30min, 1h, 2h, 3h, 6h});
  const Duration step = *std::lower_bound(steps.begin(), steps.end() - 1, window.length() / most_ticks);
  // A zone's offset is no multiple of a longer step.
  const Duration stride = runtime::QuarterHours{1} % step == 0ms ? step : 1min;
  std::vector<std::string> ticks;
  for (Instant at = window.from - window.from.time_since_epoch() % stride; at < window.until; at += stride) {
    if (at >= window.from && zone.wall_time(at).time_since_epoch() % step == 0ms) ticks.push_back(zone.iso(at));
  }
  return ticks;
}

}  // namespace

void answer_timeline(SchedulerView& view, const Request& request, Reply& reply) {
  const Zone& zone = request.context().zone;
  const Instant now = view.now();
  const RequestedDay date{request, zone};
  const TimeSpan day{date.begin, date.end - 1ms};
  const std::optional<TimeSpan> asked = requested_window(request, day);
  TimeSpan window = asked.value_or(day);
  const auto job = requested_job(view, request);

  // A run that fell due on the day before may reach into this one, and one that is going may be due at any time.
  const Instant earliest = window.from - std::chrono::days{1};
  const PastRecords past{view.reader(),
                         {.job = job, .from = earliest, .until = window.until, .most = most_drawn_records}};
  const auto older =
      view.reader().history({.job = job, .until = earliest - 1ms, .most = most_drawn_records, .going = true});
  const ComingRuns coming = requested_runs(view, request);

  NameMap<Lane> lanes;
  for (const runtime::RunRecord& record : older) add_record(lanes[record.job], record, window, now);
  for (const runtime::RunRecord& record : past.records) add_record(lanes[record.job], record, window, now);
  for (const runtime::JobStatus& each : coming.waiting) {
    const TimeSpan wait{std::min(each.waiting_due.value_or(now), now), now};
    if (wait.meets(window)) lanes[each.name].add({"waiting", wait, each.waiting});
  }
  if (!asked) window = fitted_window(lanes, day);
  std::vector<Timetable::JobRun> next;
  for (std::size_t index = 0; index < coming.labels.size() && window.until > now; ++index) {
    request.check_wanted();
    if (!coming.labels[index].repeats) {
      next.clear();
      coming.timetable.list(index, window.from, 1, next);
    }
    if (next.empty() || next.front().at > window.until) continue;
    Lane& lane = lanes[coming.labels[index].job];
    lane.coming.push_back(index);
    lane.first = std::min(lane.first, next.front().at);
  }

  std::vector<NameMap<Lane>::value_type*> shown;
  for (auto& named : lanes) {
    if (named.second.first != Instant::max()) shown.push_back(&named);
  }
  std::ranges::sort(shown, {}, [](const auto* named) {
    return std::tuple{!named->second.trouble, named->second.first, std::string_view{named->first}};
  });
  const Slice slice{request, shown.size()};
  JsonLine json = slice.json().objects("rows", slice.of(shown), [&](auto* named) {
    auto& [name, lane] = *named;
    add_coming(lane, coming.timetable, window);
    return JsonLine{}.text("job", name).objects("bars", bar_rows(std::move(lane.bars), window, zone));
  });
  json.number("day_from", milliseconds_of(day.from)).number("day_until", milliseconds_of(day.until));
  json.number("from", milliseconds_of(window.from)).number("until", milliseconds_of(window.until));
  reply.item(json.texts("ticks", ticks_of(window, zone)).boolean("partial", past.cut_at > window.from));
}

}  // namespace sched::control::page
