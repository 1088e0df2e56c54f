#include "loop/workspace.hpp"

namespace sched::runtime {

ProgressChange::ProgressChange(Workspace& space, Slot slot) : space_(space), entry_(space.jobs[slot]) {
  ++space.health.revision;
  const JobId row = space.jobs.link(slot).row;
  if (row == JobId{}) return;
  PendingBatch& pending = space.journal.open();
  batch_ = &pending.batch;
  Activity& activity = entry_.busy();
  if (activity.change_batch == batch_->sequence) return;
  activity.change_batch = batch_->sequence;
  activity.change_index = batch_->changes.size();
  ++activity.references;
  pending.changed.push_back(slot);
  batch_->changes.push_back({.id = row, .expected = entry_.progress()});
}

ProgressChange::~ProgressChange() {
  if (batch_ != nullptr) change().progress = entry_.progress();
}

void ProgressChange::expect(Progress stored) const {
  if (batch_ != nullptr) change().expected = std::move(stored);
}

void ProgressChange::record(RunRecord record) const {
  (batch_ != nullptr ? change().records : space_.journal.batch().records).push_back(std::move(record));
}

}  // namespace sched::runtime
