#include "loop/agenda.hpp"

namespace sched::runtime {

Agenda::Agenda(const Clock& clock, const Store& store, const Loop::Settings& settings)
    : clock_(clock), settings_(settings), durable_(store.durable()), shared_(store.lease().has_value()) {
  health_.since = live_since_ = high_water_ = now();
}

Progress Agenda::progress_of(const Entry& entry) {
  return {.hash = entry.binding->hash(),
          .start = entry.binding->timeline.start(),
          .last_due = entry.last_due,
          .used = entry.used(),
          .records = entry.records,
          .paused = entry.paused,
          .finished = entry.finished()};
}

Agenda::Edit::Edit(Agenda& agenda, Slot slot) : agenda_(agenda), entry_(agenda.table_[slot]) {
  ++agenda.health_.revision;
  const JobId row = agenda.table_.row(slot);
  if (row == JobId{}) return;
  Parcel& parcel = agenda.journal_.open();
  Activity& activity = entry_.busy();
  if (activity.change_parcel != parcel.batch.sequence) {
    activity.change_parcel = parcel.batch.sequence;
    activity.change_index = parcel.changed.size();
    ++activity.references;
    parcel.changed.push_back(slot);
    parcel.batch.changes.push_back({.id = row, .expected = progress_of(entry_)});
  }
  change_ = &parcel.batch.changes[activity.change_index];
}

Agenda::Edit::~Edit() {
  if (change_ != nullptr) change_->progress = progress_of(entry_);
}

void Agenda::Edit::record(RunRecord record) const {
  (change_ != nullptr ? change_->records : agenda_.journal_.open().batch.records).push_back(std::move(record));
}

void Agenda::say(Event::Kind kind, std::string_view message) const {
  if (settings_.log) settings_.log({.kind = kind, .at = clock_.now(), .message = message});
}

void Agenda::say(Event::Kind kind, const Flight& flight) const {
  if (!settings_.log) return;
  const Zone& zone = flight.binding->spec->schedule->zone(flight.rules.front());
  settings_.log({.kind = kind, .at = clock_.now(), .run = &flight.record, .zone = &zone});
}

void Agenda::set_tenure(Slot slot, Tenure tenure) {
  Entry& entry = table_[slot];
  if (entry.tenure == Tenure::owned) --health_.jobs;
  entry.tenure = tenure;
  ++health_.revision;
  if (tenure == Tenure::owned) {
    ++health_.jobs;
  } else {
    table_.set_due(slot, never);
  }
}

void Agenda::tidy(Slot slot) {
  Entry& entry = table_[slot];
  if (entry.tenure == Tenure::vacant || (entry.activity && !entry.activity->quiet())) return;
  if (entry.activity && entry.activity->used.empty() && entry.activity->skips == 0) entry.activity.reset();
  const bool released = entry.tenure == Tenure::leaving;
  if (released) {
    journal_.open().batch.released.push_back(table_.row(slot));
    set_tenure(slot, Tenure::offered);
  }
  // Whoever adopts an added job finds its text in the row.
  const bool kept_elsewhere = durable_ || entry.binding->added;
  if ((released && entry.binding->added) || (entry.tenure == Tenure::retired && kept_elsewhere)) table_.erase(slot);
}

bool Agenda::idle() const {
  if (loading_) return false;
  if (stopping_) return health_.running == 0 && (journal_.empty() || health_.store_failure.has_value());
  return loads_ > 0 && journal_.empty() && flights_.empty() && table_.live() == 0 && (!shared_ || all_finished_);
}

std::optional<JobStatus> Agenda::status(Slot slot) const {
  const Entry& entry = table_[slot];
  if (entry.tenure != Tenure::owned) return std::nullopt;
  JobState state = entry.paused ? JobState::paused : JobState::scheduled;
  if (entry.done()) state = JobState::finished;
  if (entry.activity && !entry.activity->going.empty()) state = JobState::running;
  return JobStatus{.name = entry.name.string(),
                   .timeline = entry.binding.share(entry.binding->timeline),
                   .last_due = entry.horizon(),
                   .used = entry.used(),
                   .next = entry.next_due == never || entry.paused ? std::nullopt : std::optional{entry.next_due},
                   .state = state,
                   .paused = entry.paused,
                   .added = entry.binding->added != nullptr};
}

std::optional<JobStatus> Agenda::status(const std::string& name) const {
  const auto slot = table_.find(name);
  return slot ? status(*slot) : std::nullopt;
}

}  // namespace sched::runtime
