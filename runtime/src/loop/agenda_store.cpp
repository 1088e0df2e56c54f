// What the store says: claims won and lost, jobs handed over and taken away, failure and recovery.
#include <fmt/format.h>

#include <algorithm>

#include "loop/agenda.hpp"

namespace sched::runtime {

void Agenda::committed(Update update) {
  Parcel parcel = journal_.take_sent();
  if (std::exchange(health_.store_failure, std::nullopt)) say(Event::Kind::notice, "the store works again");
  ++health_.revision;
  const bool current = parcel.term == journal_.term();

  std::ranges::sort(update.lost);
  const auto lost = [&](JobId id) { return update.expired || std::ranges::binary_search(update.lost, id); };
  for (const Ticket ticket : parcel.claims) confirm(ticket, parcel, !lost(flights_.at(ticket).record.job_id));
  for (const Slot slot : parcel.changed) {
    Entry& entry = table_[slot];
    if (current && lost(table_.row(slot)) && entry.tenure == Tenure::owned) {
      if (!shared_)
        say(Event::Kind::error, fmt::format("another program changed the state of '{}'; it stops", entry.name.view()));
      leave(slot);
    }
    --entry.busy().references;
    tidy(slot);
  }

  for (auto& [answer, receipt] : parcel.receipts) {
    const bool refused = std::ranges::find(update.refused, receipt.job) != update.refused.end();
    effects_.answers.emplace_back(std::move(answer), refused ? name_in_use(receipt.job) : std::move(receipt));
  }
  for (const std::string& name : update.displaced) say_displaced(name);
  if (parcel.ends_load) ++answered_loads_;
  if (current) take_over(update);
  if (answered_loads_ == loads_ && !awaited_loads_.empty()) awaited_loads_ = {};
  if (current && shared_ && parcel.batch.renew) give_away(update);
  if (shared_) forget_unclaimed(parcel.batch.offers);
  for (ForwardedCommand& letter : update.letters) {
    if (!current || may_have_left(letter.order.job)) {
      journal_.open().batch.returned.push_back(letter.id);
    } else {
      effects_.letters.push_back(std::move(letter));
    }
  }
  handed_over_ = answered_loads_ > 0;
  health_.starting = !handed_over_;
  unpark();
  fill_places();
}

void Agenda::confirm(Ticket ticket, const Parcel& parcel, bool won) {
  Flight& flight = flights_.at(ticket);
  if (!won) {
    if (flight.waiter) {
      effects_.answers.emplace_back(
          std::move(flight.waiter),
          CommandResult{.status = CommandResult::Status::failed, .message = "another node has taken the job"});
    }
    return close(ticket);
  }
  if (flight.record.result.outcome != Outcome::running) {
    conclude(flight);
    return close(ticket);
  }
  if (flight.abandoned) return abandon(ticket, Outcome::interrupted, "this node lost its lease");

  Entry& entry = table_[flight.slot];
  const Instant at = now();
  const bool overtaken = at - flight.record.due > policy::tolerated_lateness || entry.next_due <= at;
  const bool stale =
      parcel.delayed && overtaken && flight.record.cause == Cause::schedule && entry.tenure == Tenure::owned;
  if (!stale ||
      policy::makes_up(*flight.binding->spec->schedule, flight.rules.front(), flight.binding->options().missed)) {
    return launch(ticket);
  }
  {
    // It never started, so it uses up no run.
    const Edit edit(*this, flight.slot);
    take_off(entry.busy().used, flight.spent);
    plan_next(flight.slot);
  }
  flight.record.cause = Cause::late;
  abandon(ticket, Outcome::missed, "the store was failing");
}

void Agenda::take_over(Update& update) {
  Binder binder;
  for (JobRow& row : update.adopted) adopt(std::move(row), binder);
  for (RunRecord& record : update.interrupted) note_interrupted(std::move(record));
}

void Agenda::adopt(JobRow row, Binder& binder) {
  const Definition& definition = row.definition;
  auto slot = table_.find(definition.name);
  if (slot && !shared_ && table_[*slot].tenure != Tenure::retired && !table_[*slot].binding->added) {
    // The plan took the name, or the job was started over, while this answer was on its way: a later one has its row.
    const auto awaited = awaited_loads_.find(*slot);
    if (definition.added || (awaited != awaited_loads_.end() && awaited->second > answered_loads_)) return;
  }
  if (definition.added &&
      !(slot && table_[*slot].binding->added && *table_[*slot].binding->added == *definition.added)) {
    Reports reports;
    auto job = settings_.compile(*definition.added, reports);
    if (!job) {
      if (row.progress.finished) return;
      say(Event::Kind::error, fmt::format("the added job '{}' is kept but cannot run until the plan is mended: {}",
                                          definition.name, reports.empty() ? "" : reports.front().message));
      unusable_.push_back(std::move(row));
      return;
    }
    job->name = definition.name;
    slot = table_.find_or_add(definition.name);
    table_[*slot].binding = Shared<Binding>::make(*job, row.progress.start, definition.added);
    table_[*slot].starting = !handed_over_;
    set_tenure(*slot, Tenure::offered);
  }
  // It may have been retired or offered anew while the answer was on its way.
  if (!slot || table_[*slot].tenure == Tenure::retired) return;

  Entry& entry = table_[*slot];
  const std::uint64_t hash = entry.binding->hash();
  table_.set_row(*slot, row.id);
  if (stopping_) {
    if (shared_) journal_.open().batch.released.push_back(row.id);
    return;
  }
  const Job job{entry.name, entry.binding->spec};
  const bool redefined = definition.timing->hash != hash;
  const Instant since = redefined ? now() : definition.since;
  if (redefined) {
    journal_.open_for_offer(false).batch.offers.push_back({binder.definition(entry.name, entry.binding, since)});
  }
  const Progress progress = policy::carry_over(row.progress, job, hash, since, now());
  set_progress(*slot, progress, binder);
  if (progress_of(entry) != row.progress) {
    const Edit edit(*this, *slot);
    edit.change()->expected = std::move(row.progress);
  }
  start_up(*slot);
  note_finished(entry);
}

void Agenda::note_interrupted(RunRecord record) {
  const auto slot = table_.find(record.job);
  if (!slot) return;
  Entry& entry = table_[*slot];
  const auto is_ours = [&](Ticket ticket) { return flights_.at(ticket).record.number == record.number; };
  if (std::ranges::none_of(entry.busy().going, is_ours)) {
    Flight flight{.slot = *slot, .binding = entry.binding, .record = std::move(record), .rules = {0}};
    conclude(flight);
  }
  tidy(*slot);
}

/// An added job that another node took, or whose name was refused, is not this node's concern.
void Agenda::forget_unclaimed(const std::vector<Offer>& offers) {
  for (const Offer& offer : offers) {
    const auto slot = table_.find(offer.definition.name);
    if (!slot || table_[*slot].tenure != Tenure::offered) continue;
    table_[*slot].starting = false;
    if (!offer.definition.added || table_[*slot].binding->added != offer.definition.added) continue;
    set_tenure(*slot, Tenure::retired);
    tidy(*slot);
  }
}

void Agenda::leave(Slot slot) {
  if (table_[slot].tenure != Tenure::owned) return;
  drop_pending(slot, "the job has moved to another node");
  set_tenure(slot, Tenure::leaving);
  tidy(slot);
}

void Agenda::give_away(Update& update) {
  all_finished_ = update.all_finished;
  std::ranges::sort(update.revoked);
  surplus_ = update.surplus;
  if (surplus_ == 0 && update.revoked.empty()) return;
  // The store still counts the jobs that are on their way out.
  std::size_t going = 0;
  for (const Parcel& parcel : journal_.parcels()) going += parcel.batch.released.size();
  for (std::uint32_t index = 0; index < table_.extent(); ++index) {
    const Entry& entry = table_[Slot{index}];
    if (std::ranges::binary_search(update.revoked, table_.row(Slot{index}))) {
      leave(Slot{index});
    } else if (entry.tenure == Tenure::leaving) {
      ++going;
    }
  }
  surplus_ -= std::min(surplus_, going);
  for (std::uint32_t index = 0; surplus_ > 0 && index < table_.extent(); ++index) shed(Slot{index});
}

bool Agenda::may_have_left(const std::string& name) {
  if (stopping_) return true;
  if (name.empty()) return false;
  const auto slot = table_.find(name);
  const Tenure tenure = slot ? table_[*slot].tenure : Tenure::vacant;
  const auto releases = [](const Parcel& parcel) { return !parcel.batch.released.empty(); };
  return tenure == Tenure::leaving || (tenure != Tenure::owned && std::ranges::any_of(journal_.parcels(), releases));
}

void Agenda::shed(Slot slot) {
  const Entry& entry = table_[slot];
  if (surplus_ == 0 || entry.tenure != Tenure::owned) return;
  const auto off_calendar = [](const Pending& pending) { return pending.rule.has_value(); };
  if (entry.activity &&
      (!entry.activity->going.empty() || std::ranges::any_of(entry.activity->pending, off_calendar))) {
    return;
  }
  --surplus_;
  leave(slot);
}

void Agenda::commit_failed(const StoreError& error) {
  const std::string cause = error.what();
  health_.store_refused = !handed_over_ && error.kind() == StoreError::Kind::lasting;
  if (health_.store_refused) stop();
  if (health_.store_failure != cause && !health_.store_refused)
    say(Event::Kind::error, "no run can start, since the store is failing: " + cause);
  health_.store_failure = cause;
  ++health_.revision;
  for (Parcel& parcel : journal_.parcels()) {
    parcel.delayed = true;
    for (auto& [answer, receipt] : std::exchange(parcel.receipts, {})) {
      receipt.status = CommandResult::Status::failed;
      receipt.message = "the store is failing; this takes effect when it works again: " + cause;
      effects_.answers.emplace_back(std::move(answer), std::move(receipt));
    }
  }
  unpark();
}

void Agenda::renew() {
  if (loads_ > 0 && !(loading_ && loads_ == 1) && !(stopping_ && health_.running == 0))
    journal_.open().batch.renew = true;
}

void Agenda::lose_lease() {
  say(Event::Kind::error, "this node could not renew its lease: it kills its runs and leaves its jobs to the others");
  journal_.begin_term();
  for (auto& [ticket, flight] : flights_) flight.abandoned = true;
  unusable_.clear();
  surplus_ = 0;
  all_finished_ = false;
  for (std::uint32_t index = 0; index < table_.extent(); ++index) {
    const Slot slot{index};
    const Entry& entry = table_[slot];
    if (entry.tenure != Tenure::owned && entry.tenure != Tenure::leaving) continue;
    drop_pending(slot, "this node lost its lease");
    set_tenure(slot, Tenure::offered);
  }
  Batch& batch = journal_.open().batch;
  batch.rejoin = batch.renew = true;
}

}  // namespace sched::runtime
