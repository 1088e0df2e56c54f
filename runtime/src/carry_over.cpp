#include "sched/runtime/carry_over.hpp"

#include <algorithm>
#include <utility>

#include "sched/job/edit.hpp"
#include "sched/runtime/row_rules.hpp"

namespace sched::runtime {

Timeline timeline_of(std::string_view job, const Recurrence& recurrence, const Progress& progress) {
  const Anchors anchors = progress.anchors.value_or({});
  return recurrence.timeline(job, progress.start, &anchors);
}

CarryOver CarryOver::of(const JobRow& row, const Recurrence& current, const Restore& restore,
                        const policy::Lateness& lateness) {
  const std::string_view job = row.definition.name;
  const std::uint64_t hash = row.definition.timing->hash;
  CarryOver carried{row.progress};
  auto epochs = open_epochs(row);
  // Epochs that end so far ahead were closed under a wrong clock, whose correction has opened them again.
  if (row.progress.hash == hash && row.definition.since > lateness.now + policy::clock_correction) epochs = {};
  if (row.progress.hash == hash && epochs.empty()) return carried;

  Recurrence before;
  Instant since;
  for (const Epoch& epoch : epochs) {
    const Recurrence recurrence{restore(*epoch.timing), epoch.timing->jitter, row.progress.jitter_seed};
    const Instant until = std::min(epoch.until, lateness.now);
    if (recurrence.schedule) {
      if (&epoch != &epochs.front()) carried.edit(job, before, recurrence, since);
      const Timeline timeline = timeline_of(job, recurrence, carried.progress);
      epoch.retired ? carried.skip(timeline, until, Cause::removed) : carried.account(timeline, until, lateness);
    }
    before = recurrence;
    since = until;
  }
  carried.edit(job, before, current, std::min(row.definition.since, lateness.now));
  carried.progress.hash = hash;
  return carried;
}

CarryOver CarryOver::of_retired(const JobRow& row, const Restore& restore, Instant now) {
  const Timing& timing = *row.definition.timing;
  const Recurrence last{restore(timing), timing.jitter, row.progress.jitter_seed};
  const policy::Lateness lateness{ast::Missed::skip, std::max(now, row.retired_at), std::max(now, row.retired_at)};
  CarryOver carried{row.progress};
  if (last.schedule) {
    carried = of(row, last, restore, lateness);
    carried.account(timeline_of(row.definition.name, last, carried.progress), row.retired_at, lateness);
  }
  for (const QueuedRun& run : std::exchange(carried.progress.queued, {})) {
    carried.passed.push_back({run.due, run.due, 1, Cause::removed});
  }
  std::ranges::for_each(carried.progress.backfills, &Backfill::stop);
  carried.progress.hash = timing.hash;
  carried.progress.last_due = std::max(carried.progress.last_due, row.retired_at);
  return carried;
}

void CarryOver::edit(std::string_view job, const Recurrence& before, const Recurrence& after, Instant at) {
  const Edit edit(job, before, after);
  std::erase_if(progress.queued, [&](QueuedRun& run) {
    if (run.cause == Cause::trigger) return false;
    const auto rule = edit.successor(run.rule);
    if (!rule) passed.push_back({run.due, run.due, 1, Cause::removed});
    run.rule = rule.value_or(0);
    return !rule;
  });
  JobProgress position{progress.start, progress.last_due, std::move(progress.used)};
  Edit::Effect effect = edit.apply(position, at);
  stale_words = std::move(effect.stale_words);
  progress.start = position.start;
  progress.last_due = position.last_due;
  progress.used = std::move(position.used);
  for (const Occurrence& owed : effect.owed) {
    if (progress.paused) {
      passed.push_back({owed.at, owed.at, 1, Cause::paused});
    } else {
      queue(timeline_of(job, after, progress), owed.at, Cause::catch_up);
    }
  }
}

void CarryOver::skip(const Timeline& timeline, Instant until, Cause cause) {
  if (until <= progress.last_due) return;
  if (auto stretch = policy::stretch(timeline, progress.used, progress.last_due, until, cause)) {
    passed.push_back(*std::move(stretch));
  }
  progress.last_due = until;
}

void CarryOver::account(const Timeline& timeline, Instant until, const policy::Lateness& lateness) {
  if (progress.paused_until && *progress.paused_until <= until) {
    skip(timeline, *progress.paused_until - Duration{1}, Cause::paused);
    progress.paused = false;
    progress.paused_until.reset();
  }
  if (progress.paused || until <= progress.last_due) return skip(timeline, until, Cause::paused);
  for (policy::Stretch& fate : policy::catch_up(timeline, progress.used, progress.last_due, until, lateness)) {
    fate.runs() ? queue(timeline, fate.first, fate.cause) : passed.push_back(std::move(fate));
  }
  progress.last_due = until;
}

void CarryOver::queue(const Timeline& timeline, Instant due, Cause cause) {
  for (const std::uint32_t rule : timeline.spend(due, progress.used)) progress.queued.push_back({due, cause, rule});
}

}  // namespace sched::runtime
