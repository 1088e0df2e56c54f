#include "sched/preview/timetable.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace sched {

void Timetable::each(const std::function<bool(const Job&, const Occurrence&)>& take) const {
  std::vector<Run> heap;
  heap.reserve(jobs_.size());
  for (std::size_t job = 0; const Standing& standing : standings_) {
    const auto first = standing.paused ? std::nullopt : timeline(job).next_after(standing.after, standing.used);
    if (first) heap.push_back({first->at, job});
    ++job;
  }
  std::ranges::make_heap(heap, std::greater{});

  // Only a job that is reached gets a stream.
  std::vector<std::unique_ptr<Occurrences>> streams(jobs_.size());
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, std::greater{});
    const std::size_t job = heap.back().job;
    heap.pop_back();
    const Standing& standing = standings_[job];
    if (!streams[job]) streams[job] = std::make_unique<Occurrences>(timeline(job).after(standing.after, standing.used));
    const Job& owner = jobs_[job];
    auto next = streams[job]->begin();
    for (; next != std::default_sentinel && (heap.empty() || Run{next->at, job} < heap.front()); ++next) {
      if (!take(owner, *next)) return;
    }
    if (next == std::default_sentinel) continue;
    heap.push_back({next->at, job});
    std::ranges::push_heap(heap, std::greater{});
  }
}

std::vector<Timetable::Day> Timetable::days(const MonthGrid& grid, std::size_t most_listed) const {
  std::vector<Day> all(grid.days());
  for (std::size_t job = 0; job < standings_.size(); ++job) {
    const std::vector<std::uint64_t> counts = count(job, grid);
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].runs += counts[i];
      all[i].jobs += counts[i] == 0 ? 0 : 1;
      if (all[i].runs <= most_listed) list(job, grid.day_begin(i), counts[i], all[i].listed);
    }
  }
  for (Day& day : all) {
    if (day.runs > most_listed) day.listed.clear();
    std::ranges::sort(day.listed);
  }
  return all;
}

std::vector<std::uint64_t> Timetable::count(std::size_t job, const MonthGrid& grid) const {
  const Standing& standing = standings_[job];
  if (standing.paused) return std::vector<std::uint64_t>(grid.days());
  return grid.count(timeline(job), standing.after, standing.used);
}

void Timetable::list(std::size_t job, Instant begin, std::uint64_t most, std::vector<Run>& runs) const {
  const Standing& standing = standings_[job];
  if (most == 0 || standing.paused) return;
  Instant last = Instant::min();
  for (const Occurrence& run : runs_from(timeline(job), standing.after, begin, standing.used)) {
    if (std::exchange(last, run.at) == run.at) continue;
    runs.push_back({run.at, job});
    if (--most == 0) break;
  }
}

}  // namespace sched
