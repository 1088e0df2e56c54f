#include "loop/pipelines.hpp"

#include <algorithm>
#include <string>

#include "sched/runtime/backfill_plan.hpp"

namespace sched::runtime {
namespace {

Timeline without_jitter(const Entry& entry) { return {entry.binding->spec.schedule, entry.binding->start}; }

/// The time that an occurrence has before its jitter.
Instant undelayed(const Entry& entry, Instant due) {
  const Duration jitter = entry.binding->spec.jitter();
  const auto plain = jitter == Duration{} ? std::nullopt : without_jitter(entry).previous_before(due + Duration{1});
  return plain && due - plain->at < jitter ? plain->at : due;
}

std::pair<Instant, Instant> reach_on_calendar(const Entry& entry, Instant due) {
  const Timeline plain = without_jitter(entry);
  const auto early =
      due < plain.start() ? occurrences_in(plain, {due + Duration{1}, plain.start()}, 1) : std::vector<Occurrence>{};
  return {undelayed(entry, due), early.empty() ? due_after(plain, due, {}) : early.front().at};
}

/// Whether a backfill has taken that occurrence on to other jobs, which then have runs from before their starts.
bool was_carried_by_backfill(const Entry& entry, Instant due) {
  const auto spans_it = [due](const Backfill& each) {
    return each.carries_on && each.from <= due && due <= each.until;
  };
  if (std::ranges::none_of(entry.peek().backfills, spans_it)) return false;
  const auto last = entry.timeline().previous_before(due + Duration{1});
  return last && last->at == due;
}

}  // namespace

void Pipelines::settle() {
  // The jobs that are after it may come later in the plan.
  const bool awaits_plan = space_.journal.answered_loads() == 0;
  if (!space_.has_pipelines) {
    if (!awaits_plan) space_.carries.clear();
    return;
  }
  do {
    const std::vector<Slot> stirred = std::exchange(space_.stirred, {});
    for (const Slot slot : stirred) {
      gate_.stir(slot);
      const Entry& entry = space_.jobs[slot];
      if (entry.owned() && entry.links().follows()) unaligned_[entry.links().leader].insert(slot);
    }
    if (!stirred.empty()) align_followers();
    // Before the gate hears of the run's end, so that a run that is still waiting for it is not made twice.
    if (!awaits_plan) {
      for (const CarryOn& source : std::exchange(space_.carries, {})) carry_on(source);
    }
  } while (gate_.decide() || !space_.stirred.empty());
}

void Pipelines::committed(const PendingBatch& sent, Update& update) {
  receive(update.inbox);
  for (const LookupResult& found : update.looked_up) {
    take_past(found);
    if (!found.row || found.row->progress.hash != found.row->definition.timing->hash) continue;
    take_start(*found.row);
    const auto followers = unaligned_.find(found.job);
    if (followers == unaligned_.end()) continue;
    for (const Slot follower : followers->second) align(follower, found.row->progress);
    unaligned_.erase(followers);
  }
  gate_.looked_up(sent.batch.sequence, std::move(update.looked_up));
  if (sent.ends_load) poll();
}

void Pipelines::poll() {
  gate_.poll();
  align_followers();
}

/// Every job that it reaches gets its run at once, so that a join waits for all its branches and runs once.
void Pipelines::carry_on(const CarryOn& source) {
  const Entry& entry = space_.jobs[source.slot];
  if (!entry.binding || space_.settings.triggers_only) return;
  if (source.kind == CarryOn::Kind::claim) return prepare_rerun(source.slot);
  const bool repeats = source.kind == CarryOn::Kind::rerun;
  const Cause due_cause = source.catches_up ? Cause::catch_up : Cause::schedule;
  const Cause cause = source.kind == CarryOn::Kind::occurrence ? due_cause : Cause::trigger;
  std::vector<Hop> hops{{source.slot, source.due, repeats ? reach_of_rerun(source.slot, source.due) : std::nullopt}};
  const bool backfilled = repeats && was_carried_by_backfill(entry, source.due);
  std::set<std::pair<Slot, Instant>> seen{{source.slot, source.due}};
  for (std::size_t next = 0; next < hops.size(); ++next) {
    const Hop from = hops[next];
    for (const Slot slot : gate_.graph().downstreams(from.slot)) {
      const Entry& downstream = space_.jobs[slot];
      if (!downstream.current()) continue;
      if (cause != Cause::trigger && !same_name(downstream.links().leader, entry.name())) continue;
      for (const Hop& hop : hops_to(slot, from, backfilled)) {
        if (!seen.emplace(slot, hop.due).second) continue;
        send(slot, {std::string{downstream.name()}, hop.due, cause, hop.reach.has_value()});
        hops.push_back(hop);
      }
    }
  }
}

/// Nothing if `due` is none of the job's occurrences.
std::optional<Pipelines::Reach> Pipelines::reach_of_rerun(Slot slot, Instant due) const {
  const Entry& entry = space_.jobs[slot];
  const bool fixed = entry.schedule().has_fixed_due_times();
  const auto past = pasts_.find(slot);
  const auto ends_at_due = [due](const auto& record) { return record.second == due; };
  if (past == pasts_.end() || std::ranges::none_of(past->second.records, ends_at_due)) {
    const bool occurs =
        fixed && (entry.timeline().count(due - Duration{1}, due) > 0 || was_carried_by_backfill(entry, due));
    return occurs ? std::optional{reach_on_calendar(entry, due)} : std::nullopt;
  }
  Instant next = fixed ? due_after(entry.timeline(), past->second.horizon, entry.used()) : never;
  for (const auto& [first, last] : past->second.records) {
    if (first > due) next = std::min(next, first);
  }
  const std::vector<RunSummary>& latest = entry.peek().latest;
  if (!latest.empty() && latest.front().due > due) next = std::min(next, latest.front().due);
  return Reach{undelayed(entry, due), next == never ? never : undelayed(entry, next)};
}

/// The runs of the job that waited for a run of one of its upstreams.
std::vector<Pipelines::Hop> Pipelines::hops_to(Slot slot, const Hop& from, bool backfilled) const {
  const Entry& entry = space_.jobs[slot];
  const Links& links = entry.links();
  const bool in_step = links.follows() && same_name(links.leader, space_.jobs[from.slot].leader());
  std::vector<Hop> hops;
  if (from.reach && !in_step && entry.schedule().has_fixed_due_times()) {
    const Instant until = std::min(from.reach->second - Duration{1}, space_.now());
    const Timeline timeline = entry.timeline();
    const std::vector<Occurrence> paired =
        backfilled && from.reach->first <= timeline.start()
            ? occurrences_in(timeline, {from.reach->first, until}, policy::longest_queue)
            : timeline.latest(from.reach->first - Duration{1}, until, policy::longest_queue);
    for (const Occurrence& each : paired) hops.push_back({slot, each.at, reach_on_calendar(entry, each.at)});
  }
  if (hops.empty() && links.follows()) hops.push_back({slot, from.due, from.reach});
  return hops;
}

void Pipelines::send(Slot slot, CarriedRun run) {
  const bool owned = space_.jobs[slot].owned();
  if (owned) queues_.carry_to(slot, run);
  if (!space_.shared) return;
  space_.journal.batch().carried.push_back(
      {.row = owned ? space_.jobs.link(slot).row : JobId{}, .run = std::move(run)});
}

void Pipelines::receive(const std::vector<InboxItem>& inbox) {
  if (inbox.empty()) return;
  std::set<std::int64_t> taken;
  for (const PendingBatch& pending : space_.journal.batches()) {
    for (const InboxItem& item : pending.batch.received) taken.insert(item.id);
  }
  for (const InboxItem& item : inbox) {
    const auto slot = space_.jobs.find_owned(item.run.job);
    if (!slot || taken.contains(item.id)) continue;
    if (space_.jobs[*slot].has_upstreams()) queues_.carry_to(*slot, item.run);
    space_.journal.batch().received.push_back(item);
  }
}

/// The answers come with the claim's, and so before the run starts.
void Pipelines::prepare_rerun(Slot source) {
  if (gate_.graph().downstreams(source).empty()) return;
  pasts_.try_emplace(source);
  space_.journal.look_up(space_.jobs[source].name(), true);
  if (!space_.shared) return;
  // The occurrences of another node's job depend on its start, which only its row has.
  for (const Slot slot : gate_.graph().chain_from(source)) {
    const Entry& entry = space_.jobs[slot];
    if (entry.binding && !entry.owned() && !entry.links().follows()) space_.journal.look_up(entry.name());
  }
}

void Pipelines::take_past(const LookupResult& found) {
  const auto slot = found.history ? space_.jobs.find(found.job) : std::nullopt;
  if (!slot || !pasts_.contains(*slot)) return;
  const Entry& entry = space_.jobs[*slot];
  Past past{.horizon = entry.last_due};
  for (const RunSummary& run : *found.history) {
    if (is_occurrence(run, entry.schedule())) past.records.emplace_back(run.due, run.last_due);
  }
  for (const Progress progress = entry.progress(); const QueuedRun& run : progress.queued) {
    if (run.cause != Cause::trigger) past.records.emplace_back(run.due, run.due);
  }
  // The rule may be edited while the rerun goes. Runs that fall due meanwhile wait for it, and need no carrying on.
  if (entry.schedule().has_fixed_due_times()) {
    const Instant coming = due_after(entry.timeline(), past.horizon, entry.used());
    past.records.emplace_back(coming, coming);
  }
  pasts_[*slot] = std::move(past);
}

void Pipelines::take_start(const JobRow& row) {
  const auto slot = space_.jobs.find(row.definition.name);
  if (!slot || space_.jobs[*slot].ownership != Ownership::none || !space_.shared) return;
  Entry& entry = space_.jobs[*slot];
  entry.rebind(Binder{}.move(entry.binding, row.progress.start));
}

void Pipelines::align_followers() {
  if (space_.journal.load_unanswered()) return;
  std::erase_if(unaligned_, [&](const auto& each) {
    const auto& [name, followers] = each;
    if (const auto slot = space_.jobs.find_owned(name)) {
      const Progress leader = space_.jobs[*slot].progress();
      for (const Slot follower : followers) align(follower, leader);
      return true;
    }
    if (space_.shared) space_.journal.look_up(name);
    return !space_.shared && !space_.jobs.find_current(name);
  });
}

/// The start gives `every 2 days` its phase, and the count ends `N times`.
void Pipelines::align(Slot follower, const Progress& leader) {
  Entry& entry = space_.jobs[follower];
  if (!entry.owned() || !entry.links().follows()) return;
  if (entry.is_pushed()) return align_pushed(follower, leader);
  const BindingPtr binding = Binder{}.move(entry.binding, leader.start);
  const Timeline timeline = binding->timeline(entry.name());
  const Instant horizon = entry.horizon();
  Usage used = entry.used();
  if (due_after(timeline, horizon, {}) <= leader.last_due) {
    // It is behind, and takes the count when it has caught up.
    if (entry.next_due == never) used.clear();
  } else if (leader.paused || due_after(timeline, leader.last_due, leader.used) > horizon) {
    // The leader has spent all that it will up to here: a paused one is behind, but only by what it skips.
    used = leader.used;
  }
  if (binding.get() == &*entry.binding && used == entry.used()) return;
  const ProgressChange change(space_, follower);
  entry.rebind(binding);
  entry.busy().used = std::move(used);
  space_.jobs.plan_next(follower);
  space_.touched.push_back(follower);
}

/// It is finished when its leader has no occurrence left. Until then it keeps a cluster up.
void Pipelines::align_pushed(Slot follower, const Progress& leader) {
  Entry& entry = space_.jobs[follower];
  const Timeline timeline = timeline_of(entry.name(), entry.recurrence(), leader);
  const bool finished = next_due_of(timeline, leader.anchors.value_or({}), leader.last_due, leader.used) == never &&
                        std::ranges::all_of(leader.queued, [](const auto& run) { return run.cause == Cause::trigger; });
  if (finished == entry.leader_finished) return;
  const ProgressChange change(space_, follower);
  entry.leader_finished = finished;
  space_.touched.push_back(follower);
}

}  // namespace sched::runtime
