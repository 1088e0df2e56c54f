#include "loop/entry.hpp"

#include "loop/pause_heirs.hpp"

namespace sched::runtime {
namespace {

Progress progress_of(const Entry& entry) {
  Progress progress{.hash = entry.binding->hash(),
                    .start = entry.binding->start,
                    .last_due = entry.last_due,
                    .used = entry.used(),
                    .records = entry.records,
                    .paused = entry.paused,
                    .finished = entry.finished(),
                    .action = entry.paused && is_made_up(entry.name()) ? action_hash(entry.task()) : 0,
                    .paused_until = entry.peek().paused_until,
                    .latest = entry.peek().latest,
                    .anchors = entry.peek().anchors};
  if (entry.links().follows()) progress.jitter_seed = entry.recurrence().seed;
  for (const auto* queue : {&entry.peek().pending, &entry.peek().held}) {
    for (const Pending& run : *queue) {
      if (!run.rule) continue;
      progress.queued.push_back(
          {run.stretch.first, run.stretch.cause, *run.rule, run.params, run.carry, run.upstreams});
    }
  }
  return progress;
}

}  // namespace

Pending pending_of(QueuedRun run, Respond waiter) {
  return {.stretch = {run.due, run.due, 1, run.cause},
          .rule = run.rule,
          .waiter = std::move(waiter),
          .params = std::move(run.params),
          .origin = origin_of(run.cause),
          .carry = run.carry,
          .upstreams = std::move(run.upstreams)};
}

void take_off(Usage& used, const Usage& part) {
  for (std::size_t rule = 0; rule < std::min(used.size(), part.size()); ++rule) {
    used[rule] -= std::min(used[rule], part[rule]);
  }
}

Progress Entry::progress() const {
  Progress progress = has_left() ? *activity->left : progress_of(*this);
  // The ends of runs change these, also once the job is leaving.
  progress.alerts = peek().alerts;
  progress.backfills = peek().backfills;
  // The nodes of a cluster exit once every job is finished, so one that owes a message is not.
  if (progress.alerts && progress.alerts->owes_message()) progress.finished = false;
  return progress;
}

std::vector<std::uint32_t> Entry::rules_of(Occurrence occurrence, Instant start) const {
  if (schedule().size() == 1) return {occurrence.rule};
  Usage none;
  const Instant before = std::min(start, occurrence.at - task().jitter - Duration{1});
  const auto rules = recurrence().timeline(name(), before).spend(occurrence.at, none);
  return rules.empty() ? std::vector{occurrence.rule} : rules;
}

}  // namespace sched::runtime
