#include "loop/entry.hpp"

#include "loop/pause_heirs.hpp"

namespace sched::runtime {

Progress Entry::progress() const {
  Progress progress{.hash = binding->hash(),
                    .start = binding->start,
                    .last_due = last_due,
                    .used = used(),
                    .records = records,
                    .paused = paused,
                    .finished = finished(),
                    .action = paused && is_made_up(name()) ? action_hash(task()) : 0,
                    .paused_until = paused_until()};
  if (!activity) return progress;
  for (const Pending& pending : activity->pending) {
    if (pending.rule)
      progress.queued.push_back({pending.stretch.first, pending.stretch.cause, *pending.rule, pending.params});
  }
  return progress;
}

}  // namespace sched::runtime
