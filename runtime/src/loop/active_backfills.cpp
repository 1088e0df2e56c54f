// The part of ActiveRuns for the runs of backfills, which may be claimed some time before they start.
#include <algorithm>

#include "loop/active_runs.hpp"

namespace sched::runtime {

ActiveRuns::Start ActiveRuns::start_claimed(Ticket ticket, bool has_room) {
  const auto found = runs_.find(ticket);
  if (found == runs_.end()) return Start::ended;
  ActiveRun& run = found->second;
  if (!run.confirmed) return Start::waits;
  if (!pass_stopped(ticket)) return Start::ended;
  if (run.abandoned) {
    abandon(ticket, Outcome::interrupted, "this node lost its lease");
    return Start::ended;
  }
  if (!has_room) return Start::waits;
  run.backfill->started = true;
  set_place(run, true);
  launch(ticket);
  return Start::started;
}

void ActiveRuns::stop_backfill(Slot slot, std::uint64_t id) {
  for (const Ticket ticket : space_.jobs[slot].busy().going) {
    ActiveRun& run = runs_.at(ticket);
    if (!run.backfill || run.backfill->id != id) continue;
    for (std::size_t preset = 0; preset < run.rules.size(); ++preset) {
      run.stops.emplace(run.record.number + preset, [](const CommandResult&) {});
    }
    if (run.launched) space_.effects.signals.emplace_back(ticket, Effects::Signal::stop);
  }
}

std::vector<Instant> ActiveRuns::open_dues(Slot slot) const {
  std::vector<Instant> dues;
  const Entry& entry = space_.jobs[slot];
  if (!entry.paused && entry.next_due <= space_.now()) dues.push_back(entry.next_due);
  if (!entry.activity) return dues;
  for (const Ticket ticket : entry.activity->going) dues.push_back(runs_.at(ticket).record.due);
  for (const auto* queue : {&entry.activity->pending, &entry.activity->held}) {
    for (const Pending& waiting : *queue) {
      if (waiting.stretch.runs()) dues.push_back(waiting.stretch.first);
    }
  }
  return dues;
}

void BackfillEnd::note(const RunRecord& record) {
  if (outcome == Outcome::running || outcome == Outcome::ok) outcome = record.result.outcome;
  if (const auto duration = record.duration()) length = length.value_or(Timestamp::duration{}) + *duration;
  had_process = had_process || record.result.exit.has_value();
}

}  // namespace sched::runtime
