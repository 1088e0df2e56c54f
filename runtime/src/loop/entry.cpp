#include "loop/entry.hpp"

#include "loop/pause_heirs.hpp"

namespace sched::runtime {
namespace {

/// Adds what the ends of runs change, also once the job is leaving. A cluster gives a finished job to no node, so one
/// that owes a message is not finished.
Progress with_ends(Progress progress, const Activity& activity) {
  progress.alerts = activity.alerts;
  progress.backfills = activity.backfills;
  if (activity.alerts && activity.alerts->owes_message()) progress.finished = false;
  return progress;
}

}  // namespace

void take_off(Usage& used, const Usage& part) {
  for (std::size_t rule = 0; rule < std::min(used.size(), part.size()); ++rule) {
    used[rule] -= std::min(used[rule], part[rule]);
  }
}

Progress Entry::progress() const {
  if (has_left()) return with_ends(*activity->left, *activity);
  Progress progress{.hash = binding->hash(),
                    .start = binding->start,
                    .last_due = last_due,
                    .used = used(),
                    .records = records,
                    .paused = paused,
                    .finished = finished(),
                    .action = paused && is_made_up(name()) ? action_hash(task()) : 0,
                    .paused_until = paused_until()};
  if (links().follows()) progress.jitter_seed = recurrence().seed;
  if (!activity) return progress;
  progress.anchors = activity->anchors;
  for (const auto* queue : {&activity->pending, &activity->held}) {
    for (const Pending& run : *queue) {
      if (!run.rule) continue;
      progress.queued.push_back(
          {run.stretch.first, run.stretch.cause, *run.rule, run.params, run.carry, run.upstreams});
    }
  }
  progress.latest = activity->latest;
  return with_ends(std::move(progress), *activity);
}

std::vector<std::uint32_t> Entry::rules_of(Occurrence occurrence, Instant start) const {
  if (schedule().size() == 1) return {occurrence.rule};
  Usage none;
  const Instant before = std::min(start, occurrence.at - task().jitter - Duration{1});
  const auto rules = recurrence().timeline(name(), before).spend(occurrence.at, none);
  return rules.empty() ? std::vector{occurrence.rule} : rules;
}

}  // namespace sched::runtime
