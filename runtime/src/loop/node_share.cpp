#include "loop/node_share.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sched/runtime/row_rules.hpp"

namespace sched::runtime {
namespace {

/// A job that is due sooner keeps its schedule compiled.
constexpr Duration folded_beyond = std::chrono::minutes{1};

}  // namespace

NodeShare::Adoption NodeShare::begin_adoption() {
  Adoption adoption;
  for (const PendingBatch& pending : space_.journal.batches()) {
    const auto& released = pending.batch.released;
    adoption.releasing.insert(adoption.releasing.end(), released.begin(), released.end());
  }
  std::ranges::sort(adoption.releasing);
  return adoption;
}

Restore NodeShare::restorer(Adoption& adoption) const {
  return [this, &adoption](const Timing& timing) {
    // Enough for the rules that many jobs share, and no second copy of a large plan.
    constexpr std::size_t most_kept = 10'000;
    if (adoption.restored.size() == most_kept) adoption.restored.clear();
    const auto [known, is_new] = adoption.restored.try_emplace(timing.hash);
    if (is_new) known->second = space_.settings.restore(timing);
    return known->second;
  };
}

/// Whether the row was given up, or its job started over, while it was on its way here.
bool NodeShare::is_outdated(const JobRow& row, std::optional<Slot> slot, const Adoption& adoption) const {
  if (std::ranges::binary_search(adoption.releasing, row.id)) return true;
  if (!slot) return false;
  const JobTable::Link& link = space_.jobs.link(*slot);
  if (space_.shared || space_.jobs[*slot].retired || link.added) return false;
  return row.definition.added || link.awaited_load > space_.journal.answered_loads();
}

void NodeShare::take_over(Update& update) {
  if (!update.adopted.empty() || !update.unsettled.empty()) {
    Adoption adoption = begin_adoption();
    AddedRows added;
    for (JobRow& row : update.adopted) {
      const auto slot = space_.jobs.find(row.definition.name);
      if (is_outdated(row, slot, adoption)) continue;
      const auto& text = row.definition.added;
      if (text && !(slot && space_.jobs.link(*slot).added == text)) {
        added.items.push_back({std::move(row)});
      } else {
        adopt(slot, std::move(row), adoption);
      }
    }
    for (const JobRow& row : update.unsettled) settle(row, adoption);
    if (!added.items.empty()) added.interrupted = std::exchange(update.interrupted, {});
    compile(std::move(added));
    report(std::move(update.interrupted));
  }
  more_to_come_ = update.more;
  go_on();
}

/// The store reads the next rows while the compiler has the last, and no further ahead: they are large.
void NodeShare::go_on() {
  if (more_to_come_ && compiling_ < 3 && !space_.stopping) space_.journal.batch().renew = true;
  started_ = started_ || ready();
}

void NodeShare::compile(AddedRows rows) {
  if (rows.items.empty()) return;
  // Each part is taken under the lock at once. The runs that were interrupted come after all of their jobs.
  constexpr std::size_t most_rows = 2000;
  for (auto next = rows.items.begin(); next != rows.items.end(); ++compiling_) {
    const auto first = std::exchange(next, next + std::min<std::ptrdiff_t>(most_rows, rows.items.end() - next));
    space_.effects.to_compile.push_back({space_.journal.term(), {std::move_iterator(first), std::move_iterator(next)}});
  }
  space_.effects.to_compile.back().interrupted = std::move(rows.interrupted);
}

void NodeShare::take_compiled(AddedRows& rows) {
  --compiling_;
  if (rows.term != space_.journal.term()) return;
  Adoption adoption = begin_adoption();
  std::swap(adoption.binder, rows.binder);
  for (auto& [row, text, one_off, binding, error] : rows.items) {
    const std::string name = row.definition.name;
    if (is_outdated(row, space_.jobs.find(name), adoption)) continue;
    if (!binding) {
      if (row.progress.finished) continue;
      space_.say(
          Event::Kind::error,
          fmt::format("the added job '{}' is kept but cannot run here until the plan is mended: {}", name, error));
      unusable_.insert_or_assign(name, std::move(row));
      continue;
    }
    const Slot slot = space_.jobs.set_added(name, std::move(binding), std::move(text), one_off);
    space_.jobs[slot].starting = !started_;
    adopt(slot, std::move(row), adoption);
  }
  std::swap(adoption.binder, rows.binder);  // To be freed outside the lock.
  report(std::move(rows.interrupted));
  if (space_.shared && !unusable_.empty() && !space_.stopping) renew();
  go_on();
}

void NodeShare::renew() {
  Batch& batch = space_.journal.batch();
  batch.renew = true;
  batch.unusable.clear();
  for (const auto& [name, row] : unusable_) batch.unusable.push_back(row.id);
}

void NodeShare::adopt(std::optional<Slot> slot, JobRow row, Adoption& adoption) {
  if (!slot) {
    if (space_.shared) release(row.id);
    return;
  }
  Entry& entry = space_.jobs[*slot];
  if (entry.retired && !space_.shared) return;
  space_.jobs.edit_link(*slot).row = row.id;
  if (entry.retired || space_.stopping) {
    if (space_.shared) leave(*slot, "the job has moved to another node");
    return;
  }
  // The plan, or the language, may have changed since the row was defined.
  const auto& added = space_.jobs.link(*slot).added;
  const bool respelled = added && row.definition.added && added != row.definition.added;
  if (row.definition.timing->hash != entry.binding->hash() || respelled) {
    Definition definition = space_.definition(*slot, adoption.binder, space_.now());
    space_.journal.open_for_offer(false).batch.offers.push_back({definition});
    supersede(row, std::move(definition));
  }
  dispatcher_.resume(*slot, CarryOver::of(row, entry.recurrence(), restorer(adoption), dispatcher_.lateness(entry)),
                     &row.progress, adoption.binder);
  if (added) space_.touched.push_back(*slot);
}

/// Accounts for what fell due before a job left the plan, and that no owner reached.
void NodeShare::settle(const JobRow& row, Adoption& adoption) {
  CarryOver carried = CarryOver::of_retired(row, restorer(adoption), space_.now());
  Change change{.id = row.id, .expected = row.progress, .settles = true};
  for (const policy::Stretch& stretch : carried.passed) {
    change.records.emplace_back(record_of(row.id, row.definition.name, stretch)).number = ++carried.progress.records;
  }
  change.progress = std::move(carried.progress);
  space_.journal.batch().changes.push_back(std::move(change));
}

void NodeShare::report(std::vector<RunRecord> interrupted) {
  for (RunRecord& record : interrupted) {
    if (const auto slot = space_.jobs.find(record.job)) runs_.report_interrupted(*slot, std::move(record));
  }
}

void NodeShare::forget_unclaimed(const std::vector<Offer>& offers) {
  for (const Offer& offer : offers) {
    const auto slot = space_.jobs.find(offer.definition.name);
    if (!slot || space_.jobs[*slot].ownership != Ownership::none) continue;
    Entry& entry = space_.jobs[*slot];
    entry.starting = false;
    if (!offer.definition.added || !space_.jobs.link(*slot).added.shares(offer.definition.added)) continue;
    entry.retired = true;
    space_.touched.push_back(*slot);
  }
}

void NodeShare::leave(Slot slot, const std::string& reason) {
  if (Entry& entry = space_.jobs[slot]; space_.shared && entry.owned() && !entry.quiet()) {
    entry.activity->left = entry.progress();
  }
  queues_.drop(slot, reason);
  space_.jobs.set_ownership(slot, Ownership::leaving);
  space_.stir(slot);
  space_.touched.push_back(slot);
  ++space_.health.revision;
}

void NodeShare::give_away(Update& update) {
  surplus_ = update.surplus;
  if (surplus_ == 0 && update.revoked.empty()) return;
  const std::vector<JobId> releasing = begin_adoption().releasing;
  std::set<JobId> revoked(update.revoked.begin(), update.revoked.end());
  for (const JobId row : releasing) revoked.erase(row);
  std::ranges::sort(update.retired);
  // The store still counts the jobs that are on their way out.
  std::size_t going = releasing.size();
  space_.jobs.each([&](Slot slot, const Entry& entry) {
    const JobId row = space_.jobs.link(slot).row;
    if (revoked.erase(row) > 0) {
      leave(slot, "the job was edited or removed through another node");
      if (std::ranges::binary_search(update.retired, row)) runs_.forgo_retries(slot);
    } else if (entry.ownership == Ownership::leaving) {
      ++going;
    }
  });
  std::erase_if(unusable_, [&](const auto& kept) { return revoked.contains(kept.second.id); });
  for (const JobId row : revoked) release(row);
  surplus_ -= std::min(surplus_, going);
  if (surplus_ > 0) space_.jobs.each([&](Slot slot, const Entry&) { shed(slot); });
}

void NodeShare::shed(Slot slot) {
  const Entry& entry = space_.jobs[slot];
  if (surplus_ == 0 || !entry.owned()) return;
  const auto is_awaited = [](const Pending& pending) { return pending.waiter != nullptr; };
  if (!entry.peek().going.empty() || std::ranges::any_of(entry.peek().pending, is_awaited)) return;
  --surplus_;
  queues_.store(slot);
  leave(slot, "the job has moved to another node");
}

void NodeShare::tidy(Slot slot) {
  Entry& entry = space_.jobs[slot];
  if (!entry.binding || !entry.quiet()) return;
  if (entry.activity) {
    entry.activity->left.reset();
    entry.activity->timeline.reset();
    if (!entry.activity->has_progress()) entry.activity.reset();
  }
  const JobTable::Link& link = space_.jobs.link(slot);
  if (link.added && entry.owned() && entry.next_due != never && entry.next_due > space_.now() + folded_beyond) {
    entry.binding.fold(link.added);
  }
  const bool released = entry.ownership == Ownership::leaving;
  if (released) {
    release(link.row);
    space_.jobs.set_ownership(slot, Ownership::none);
  }
  // Whoever adopts an added job finds its text in the row.
  if ((released && link.added) || (entry.retired && (space_.durable || link.added))) space_.jobs.erase(slot);
}

void NodeShare::release(JobId row) {
  Batch& batch = space_.journal.batch();
  batch.released.push_back(row);
  released_in_ = batch.sequence;
}

void NodeShare::lose_lease() {
  space_.say(Event::Kind::error,
             "this node could not renew its lease: it kills its runs and leaves its jobs to the others");
  space_.journal.begin_term();
  runs_.abandon_all();
  unusable_.clear();
  surplus_ = 0;
  space_.jobs.each([&](Slot slot, const Entry&) {
    queues_.drop(slot, "this node lost its lease");
    space_.jobs.set_ownership(slot, Ownership::none);
  });
  ++space_.health.revision;
  Batch& batch = space_.journal.batch();
  batch.rejoin = batch.renew = true;
  rejoined_in_ = batch.sequence;
}

void NodeShare::retry_unusable() {
  AddedRows rows;
  for (auto& [name, row] : std::exchange(unusable_, {})) rows.items.push_back({std::move(row)});
  compile(std::move(rows));
}

bool NodeShare::hands_back(const Submission& submission) {
  if (!submission.forwarded || !may_have_left(submission.command, submission.forwarded->batch)) return false;
  space_.journal.batch().returned.push_back(submission.forwarded->id);
  return true;
}

bool NodeShare::may_have_left(const Command& command, std::uint64_t since) const {
  if (space_.stopping || rejoined_in_ > since) return true;
  if (command.job.empty() || space_.jobs.find_owned(command.job)) return false;
  const auto slot = space_.jobs.find_current(command.job);
  if (!slot || space_.jobs[*slot].ownership != Ownership::leaving) return released_in_ > since;
  // The store would deliver a stop here again for as long as a run puts the release off.
  return command.kind != Command::Kind::stop || space_.jobs[*slot].peek().going.empty();
}

}  // namespace sched::runtime
