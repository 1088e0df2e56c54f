#include "loop/agenda.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace sched::runtime {

Agenda::Agenda(const Clock& clock, const Store& store, const Loop::Settings& settings)
    : space{clock, settings, store.durable(), store.lease().has_value()} {
  space.health.since = space.now();
}

void Agenda::tick() {
  if (!halted()) {
    queues.tick();
    alerts.tick();
    dispatcher.tick();
  }
  if (const std::pair phase{space.journal.term(), space.stopping}; std::exchange(phase_, phase) != phase) {
    pools.review_all();
    backfills.advance_all();
  }
  while (pools.changed()) {
    hand_out(pools.give_out());
    settle();
  }
  if (!pools.asking()) queues.store_pool_waits();
}

std::optional<Instant> Agenda::next_alarm() {
  const Instant alarm = std::min({queues.next_warning(), alerts.next_retry(), dispatcher.next_due()});
  return halted() || alarm == never ? std::nullopt : std::optional{alarm};
}

void Agenda::hand_out(const std::vector<Pools::Grantee>& grantees) {
  for (const auto& [slot, retry] : grantees) {
    retry ? runs.wake(*retry) : queues.advance(slot);
    space.touched.push_back(slot);
  }
}

void Agenda::settle() {
  backfills.take_ends();
  const std::vector<Slot> closed = runs.take_closed();
  // A job that is always busy can only move between two of its runs.
  for (const Slot slot : closed) share.shed(slot);
  // Jobs that are already in line go first.
  queues.fill_places();
  for (const Slot slot : closed) queues.advance(slot);
  for (const Slot slot : closed) dispatcher.begin_wait(slot);
  pipelines.settle();
  space.touched.insert(space.touched.end(), closed.begin(), closed.end());
  backfills.fill_places();
  // The gate's answers touch more jobs.
  for (std::size_t index = 0; index < space.touched.size(); pipelines.settle()) {
    for (; index < space.touched.size(); ++index) {
      pools.review(space.touched[index]);
      backfills.advance(space.touched[index]);
    }
  }
  for (const Slot slot : space.touched) roster.note_finished(slot);
  roster.forget_finished();
  for (const Slot slot : space.touched) share.tidy(slot);
  space.touched.clear();
}

void Agenda::committed(Update update) {
  PendingBatch sent = space.journal.take_sent();
  if (std::exchange(space.health.store_failure, std::nullopt)) space.say(Event::Kind::notice, "the store works again");
  ++space.health.revision;
  const bool current = sent.term == space.journal.term();

  std::ranges::sort(update.lost);
  const auto lost = [&](JobId row) {
    return row != JobId{} && (update.expired || std::ranges::binary_search(update.lost, row));
  };
  alerts.looked_up(update.looked_up);
  const auto live_since = sent.delayed ? std::optional{dispatcher.live_since()} : std::nullopt;
  for (const Ticket ticket : sent.claims) {
    runs.confirm(ticket, !lost(runs.record(ticket).job_id), live_since);
  }
  for (const Slot slot : sent.changed) {
    Entry& entry = space.jobs[slot];
    if (current && entry.owned() && lost(space.jobs.link(slot).row)) {
      if (!space.shared) {
        space.say(Event::Kind::error, fmt::format("another program changed the state of '{}'; it stops", entry.name()));
      }
      share.leave(slot, "the job has moved to another node");
    }
    --entry.busy().references;
    // Skips may have waited for this commit.
    if (const auto& queue = entry.activity->pending; !queue.empty() && !queue.front().stretch.runs())
      queues.advance(slot);
    space.touched.push_back(slot);
  }
  for (auto& [respond, result, row] : sent.acknowledgements) {
    if (lost(row)) {
      space.fail(std::move(respond), fmt::format("'{}' is moving to another node; try again", result.job));
    } else {
      const bool refused = std::ranges::find(update.refused, result.job) != update.refused.end();
      if (refused) result = name_in_use(result.job);
      result.raced = refused;
      space.respond(std::move(respond), std::move(result));
    }
  }
  for (const std::string& name : update.displaced) roster.say_displaced(name);

  if (current) share.take_over(update);
  if (current && space.shared && sent.batch.renew) {
    all_finished_ = update.all_finished;
    share.give_away(update);
  }
  if (sent.ends_load) pools.follow_plan();
  if (sent.batch.places) {
    hand_out(pools.answered(current ? update.places : Allotment{}));
    queues.store_pool_waits();
  }
  backfills.looked_up(update.looked_up);
  pipelines.committed(sent, update);
  if (current && (space.shared || !update.refused.empty())) share.forget_unclaimed(sent.batch.offers);
  for (auto& [id, command] : update.commands) {
    space.effects.received.emplace_back(std::move(command), Forwarding{id, sent.batch.sequence});
  }
  commands.unpark();
}

void Agenda::commit_failed(const StoreError& error) {
  const std::string cause = error.what();
  Health& health = space.health;
  const bool refused_at_start = space.journal.answered_loads() == 0 && error.kind() == StoreError::Kind::lasting;
  health.store_refused = health.store_refused || refused_at_start || error.upgraded();
  if (health.store_refused) stop();
  if (health.store_failure != cause && !health.store_refused) {
    space.say(Event::Kind::error, "no run can start, since the store is failing: " + cause);
  }
  health.store_failure = cause;
  ++health.revision;
  for (PendingBatch& pending : space.journal.batches()) {
    pending.delayed = true;
    for (auto& [respond, result, row] : std::exchange(pending.acknowledgements, {})) {
      result.status = CommandResult::Status::failed;
      result.message = "the store is failing; this takes effect when it works again: " + cause;
      space.respond(std::move(respond), std::move(result));
    }
  }
  commands.unpark();
}

void Agenda::renew() {
  const std::uint32_t loads = space.journal.loads();
  const bool first_load_is_in = loads > (roster.loading() ? 1U : 0U);
  if (!first_load_is_in || (space.stopping && space.health.running == 0)) return;
  share.renew();
  pipelines.poll();
  pools.ask_again();
  backfills.poll();
}

void Agenda::stop() {
  if (std::exchange(space.stopping, true)) return;
  queues.stop();
  if (space.shared && space.journal.answered_loads() > 0) {
    space.journal.batch().leaving = true;
    space.jobs.each([&](Slot slot, const Entry& entry) {
      if (entry.owned()) share.leave(slot, "the scheduler is stopping");
    });
  }
  commands.unpark();
}

bool Agenda::idle() const {
  if (roster.loading()) return false;
  if (space.stopping) return space.health.running == 0 && (space.journal.empty() || space.health.store_failure);
  const bool more_to_come =
      !space.settings.triggers_only && (space.jobs.live() > 0 || !gate.empty() || alerts.owe_message());
  return share.ready() && space.journal.empty() && runs.empty() && hooks.empty() && !more_to_come &&
         (!space.shared || all_finished_);
}

Health Agenda::health() const {
  Health health = space.health;
  health.jobs = space.jobs.owned();
  health.alerts = alerts.troubles();
  health.stopping = space.stopping;
  for (const Slot slot : gate.waiting_jobs(most_held_in_health)) {
    const Entry& entry = space.jobs[slot];
    if (entry.peek().held.empty()) continue;
    const Pending& first = entry.activity->held.front();
    health.held.push_back({std::string{entry.name()}, first.stretch.first, first.upstreams.awaited});
  }
  health.starting = !share.started();
  for (const auto& [name, row] : share.unusable()) health.unusable.push_back(name);
  return health;
}

}  // namespace sched::runtime
