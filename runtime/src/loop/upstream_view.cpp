#include "loop/upstream_view.hpp"

#include <fmt/format.h>

#include <utility>

namespace sched::runtime {

UpstreamView::UpstreamView(const Workspace& space, const std::string& name, std::vector<RunSummary> ended,
                           const LookupResult* found)
    : name_(name) {
  const auto slot = space.jobs.find_current(name);
  const Entry* entry = slot ? &space.jobs[*slot] : nullptr;
  if (entry == nullptr || !entry->owned()) {
    remote_ = space.shared;
    if (remote_ && found != nullptr) read_row(space, entry, *found);
    // The load that is under way may still bring it.
    gone_ = (remote_ ? gone_ : entry == nullptr) && !space.journal.load_unanswered();
    return;
  }
  user_ = entry->binding->spec.user();
  local_ = {name, entry->timeline(), entry->binding->spec.jitter(), entry->progress(), entry->next_due};
  if (found != nullptr && found->history) {
    looked_up_ = local_;
    looked_up_->runs = *found->history;
    looked_up_->runs.insert(looked_up_->runs.end(), ended.begin(), ended.end());
    looked_up_->has_history = true;
  }
  // With presets, one run's end does not tell how its occurrence went.
  if (entry->schedule().size() == 1) local_->runs = std::move(ended);
}

void UpstreamView::read_row(const Workspace& space, const Entry* entry, const LookupResult& found) {
  gone_ = !found.row || found.row->retired;
  if (gone_) return;
  const JobRow& row = *found.row;
  const Timing& timing = *row.definition.timing;
  user_ = timing.user;
  // Its next owner has yet to take it through an edit.
  if (row.progress.hash != timing.hash) return;
  const Recurrence recurrence =
      entry != nullptr && entry->binding->hash() == timing.hash
          ? entry->recurrence()
          : Recurrence{space.settings.restore(timing), timing.jitter, row.progress.jitter_seed};
  if (!recurrence.schedule) return;
  const Progress& progress = row.progress;
  looked_up_ = {name_, timeline_of(name_, recurrence, progress), recurrence.jitter, progress};
  if (progress.anchors) looked_up_->next_due = due_after(looked_up_->timeline, progress.last_due, progress.used);
  for (const CarriedRun& run : found.inbox) looked_up_->progress.queued.push_back({run.due, run.cause});
  looked_up_->has_history = found.history.has_value();
  if (found.history) looked_up_->runs = *found.history;
}

Pairing UpstreamView::pair(const Need& need, bool use_lookup) const {
  if (use_lookup && looked_up_) return pair_with(*looked_up_, need);
  if (local_) return pair_with(*local_, need);
  if (remote_ && !use_lookup) return {};
  if (need.match == Need::Match::latest_ok) return {.verdict = Pairing::Verdict::met};
  if (!gone_) return {};
  return {.verdict = Pairing::Verdict::unmet, .detail = fmt::format("there is no job named '{}' any more", name_)};
}

}  // namespace sched::runtime
