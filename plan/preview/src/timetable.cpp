#include "sched/preview/timetable.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <queue>
#include <utility>

namespace sched {

Timetable::Runs Timetable::runs_from(std::size_t job, Instant begin) const {
  const JobProgress& progress = progress_[job];
  Runs runs{timeline_(job, progress.start), progress.last_due, progress.used};
  if (begin <= runs.after) return runs;
  runs.after = begin - Duration{1};
  runs.used = usage_at(runs.timeline, progress.last_due, runs.after, progress.used);
  return runs;
}

void Timetable::each_before(Instant before, const std::function<bool(std::size_t, const Occurrence&)>& take) const {
  using Past = std::pair<std::size_t, Occurrence>;
  const auto comes_later = [](const Past& a, const Past& b) {
    return a.second.at != b.second.at ? a.second.at < b.second.at : a.first > b.first;
  };
  std::priority_queue<Past, std::vector<Past>, decltype(comes_later)> heap;
  for (std::size_t job = 0; job < progress_.size(); ++job) {
    if (const auto last = timeline_(job, progress_[job].start).previous_before(before)) heap.emplace(job, *last);
  }

  std::map<std::size_t, Timeline> reached;
  while (!heap.empty()) {
    const auto [job, run] = heap.top();
    heap.pop();
    if (!take(job, run)) return;
    if (!reached.contains(job)) reached.emplace(job, timeline_(job, progress_[job].start));
    if (const auto earlier = reached.at(job).previous_before(run.at)) heap.emplace(job, *earlier);
  }
}

void Timetable::each(const std::function<bool(std::size_t, const Occurrence&)>& take, Instant begin) const {
  std::priority_queue<JobRun, std::vector<JobRun>, std::greater<>> heap;
  for (std::size_t job = 0; job < progress_.size(); ++job) {
    if (progress_[job].paused) continue;
    const auto [timeline, after, used] = runs_from(job, begin);
    if (const auto first = timeline.next_after(after, used)) heap.push({first->at, job});
  }

  // Only a job that is reached gets a stream.
  std::vector<std::unique_ptr<Occurrences>> streams(progress_.size());
  while (!heap.empty()) {
    const std::size_t job = heap.top().job;
    heap.pop();
    if (!streams[job]) {
      const auto [timeline, after, used] = runs_from(job, begin);
      streams[job] = std::make_unique<Occurrences>(timeline.after(after, used));
    }
    auto next = streams[job]->begin();
    for (; next != std::default_sentinel && (heap.empty() || JobRun{next->at, job} < heap.top()); ++next) {
      if (!take(job, *next)) return;
    }
    if (next != std::default_sentinel) heap.push({next->at, job});
  }
}

std::vector<Timetable::DayRuns> Timetable::days(const MonthGrid& grid, std::size_t most_listed) const {
  std::vector<DayRuns> all(grid.days());
  for (std::size_t job = 0; job < progress_.size(); ++job) {
    const std::vector<std::uint64_t> counts = count(job, grid);
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].runs += counts[i];
      all[i].jobs += counts[i] == 0 ? 0 : 1;
      if (all[i].runs <= most_listed) list(job, grid.day_begin(i), counts[i], all[i].listed);
    }
  }
  for (DayRuns& day : all) {
    if (day.runs > most_listed) day.listed.clear();
    std::ranges::sort(day.listed);
  }
  return all;
}

std::vector<std::uint64_t> Timetable::count(std::size_t job, const MonthGrid& grid) const {
  const JobProgress& progress = progress_[job];
  if (progress.paused) return std::vector<std::uint64_t>(grid.days());
  return grid.count(timeline_(job, progress.start), progress.last_due, progress.used);
}

std::uint64_t Timetable::count(std::size_t job, Instant begin, Instant end) const {
  if (progress_[job].paused) return 0;
  const auto [timeline, after, used] = runs_from(job, begin);
  return count_runs(timeline, after, end - Duration{1}, used);
}

void Timetable::list(std::size_t job, Instant begin, std::uint64_t most, std::vector<JobRun>& runs) const {
  if (most == 0 || progress_[job].paused) return;
  const auto [timeline, after, used] = runs_from(job, begin);
  Instant last = Instant::min();
  for (const Occurrence& run : timeline.after(after, used)) {
    if (std::exchange(last, run.at) == run.at) continue;
    runs.push_back({run.at, job});
    if (--most == 0) break;
  }
}

}  // namespace sched
