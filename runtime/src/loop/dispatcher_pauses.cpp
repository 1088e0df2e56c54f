// The dispatcher's part for pauses.
#include <fmt/format.h>

#include "loop/dispatcher.hpp"

namespace sched::runtime {

void Dispatcher::pause(Slot slot, std::optional<Instant> until) {
  if (!space_.jobs[slot].paused) bring_up_to(slot, space_.now());
  unhold(slot);
  write_off_scheduled(slot, Cause::paused);
  hold_queued(slot);
  runs_.forgo_retries(slot);
  set_pause(slot, true, until);
}

void Dispatcher::end_pause(Slot slot, Instant at) {
  if (space_.jobs[slot].paused) bring_up_to(slot, at);
  set_pause(slot, false, std::nullopt);
}

void Dispatcher::set_pause(Slot slot, bool paused, std::optional<Instant> until) {
  const ProgressChange change(space_, slot);
  space_.jobs[slot].paused = paused;
  space_.stir(slot);
  set_pause_end(slot, until);
  space_.jobs.set_due(slot, never);
  space_.jobs.plan_next(slot);
}

void Dispatcher::set_pause_end(Slot slot, std::optional<Instant> until) {
  Entry& entry = space_.jobs[slot];
  if (const auto old = entry.paused_until()) pause_ends_.erase({*old, slot});
  if (until || entry.activity) entry.busy().paused_until = until;
  if (until) pause_ends_.emplace(*until, slot);
}

void Dispatcher::end_pause_if_due(Slot slot) {
  const Entry& entry = space_.jobs[slot];
  const auto until = entry.paused_until();
  if (!entry.owned() || !until || *until > space_.now()) return;
  end_pause(slot, *until - Duration{1});
  space_.touched.push_back(slot);
  space_.say(Event::Kind::notice, fmt::format("the pause of '{}' is over", entry.name()));
}

}  // namespace sched::runtime
