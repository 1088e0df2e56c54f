// The part of ActiveRuns that cuts runs short.
#include <utility>

#include "loop/active_runs.hpp"

namespace sched::runtime {

void ActiveRuns::replace(Slot slot) {
  for (const Ticket ticket : space_.jobs[slot].busy().going) {
    ActiveRun& run = runs_.at(ticket);
    if (run.record.cause == Cause::trigger || run.backfill || std::exchange(run.replaced, true)) continue;
    if (run.launched) space_.effects.signals.emplace_back(ticket, Effects::Signal::replace);
  }
}

void ActiveRuns::forgo_retries(Slot slot) {
  const Entry& entry = space_.jobs[slot];
  if (!entry.activity) return;
  for (const Ticket ticket : entry.activity->going) {
    ActiveRun& run = runs_.at(ticket);
    if (std::exchange(run.retries, false) && run.launched) {
      space_.effects.signals.emplace_back(ticket, Effects::Signal::forgo_retries);
    }
  }
}

std::size_t ActiveRuns::stop(Slot slot, std::uint64_t number, const Respond& respond) {
  std::size_t stopped = 0;
  for (auto& [ticket, run] : runs_) {
    const bool claimed_to_run = run.record.result.outcome == Outcome::running;
    if (run.slot != slot || !(run.is_hook || claimed_to_run)) continue;
    for (std::uint64_t each = run.record.number; each < run.record.number + run.rules.size(); ++each) {
      // A hook that has not begun still has its alert to give.
      if ((number != 0 && each != number) || (run.is_hook && !run.launched)) continue;
      run.stops.emplace(each, respond);
      ++stopped;
      if (run.launched && each == run.record.number) space_.effects.signals.emplace_back(ticket, Effects::Signal::stop);
    }
  }
  return stopped;
}

void ActiveRuns::answer_stops(ActiveRun& run) {
  const RunRecord& record = run.record;
  for (auto [stop, end] = run.stops.equal_range(record.number); stop != end; ++stop) {
    space_.journal.open().acknowledgements.push_back(
        {std::move(stop->second), {.job = record.job, .ended = {{record.number, record.result.outcome, run.is_hook}}}});
  }
  run.stops.erase(record.number);
}

}  // namespace sched::runtime
