// The part of CommandHandler that adds and removes jobs: any number at once, and all of them or none.
#include <fmt/format.h>

#include <set>

#include "loop/command_handler.hpp"
#include "sched/job/admission.hpp"
#include "sched/runtime/row_rules.hpp"
#include "sched/text/clip.hpp"

namespace sched::runtime {
namespace {

CommandResult at_position(CommandResult result, std::size_t position) {
  result.fault = position;
  return result;
}

/// Whichever way each came.
bool is_same_job(const PackedJob& one, const PackedJob& other) {
  if (!one || one == other) return one == other;
  const AddedJob wanted = other.unpack();
  AddedJob held = one.unpack();
  held.by_token = wanted.by_token;
  return held == wanted;
}

}  // namespace

void CommandHandler::make_up_name(Addition& addition, bool one_of_many) {
  const auto seed = static_cast<std::uint64_t>(space_.clock.now().time_since_epoch().count());
  do {
    const std::uint64_t bits = stable_hash(addition.text.bytes(), seed + ++names_made_);
    // A batch gets 64-bit names: 32-bit ones could collide across nodes.
    addition.name = one_of_many ? fmt::format("job-{:016x}", bits) : fmt::format("job-{:08x}", bits & UINT32_MAX);
  } while (space_.jobs.find(addition.name));
}

std::optional<CommandResult> CommandHandler::judge(Addition& addition, const Submission& submission) const {
  const bool replace = submission.command.replace;
  const auto slot = space_.jobs.find_current(addition.name);
  const Entry* entry = slot ? &space_.jobs[*slot] : nullptr;
  if (auto foreign = entry != nullptr ? out_of_reach(submission.command, *entry) : std::nullopt) return foreign;
  if (entry != nullptr && !space_.jobs.link(*slot).added) {
    return CommandResult::refusal(fmt::format("the plan has a job named '{}'; edit it there", entry->name()));
  }
  if (!replace && share_.unusable().contains(addition.name)) return name_in_use(addition.name);

  // A text that has run may be added again, as a job does that plans its own next run. A job in parts runs once
  // however late its request is repeated.
  const auto stored = submission.stored.find(addition.name);
  if (!replace && entry != nullptr && entry->owned()) {
    if ((addition.in_parts || !entry->finished()) && is_same_job(space_.jobs.link(*slot).added, addition.text)) {
      addition.receipt = {std::string{entry->name()}, std::nullopt, std::move(addition.receipt.zone), true};
      if (entry->next_due < undecided) addition.receipt.next = entry->next_due;
      return std::nullopt;
    }
    if (!entry->finished()) return name_in_use(entry->name());
  } else if (stored != submission.stored.end()) {
    const JobRow& row = stored->second;
    const Progress& progress = row.progress;
    if ((is_live(row) || (addition.in_parts && progress.finished)) &&
        is_same_job(row.definition.added, addition.text)) {
      const Timeline timeline = timeline_of(row.definition.name, addition.binding->spec.recurrence(), progress);
      addition.receipt = receipt_of(row.definition.name, timeline, progress.last_due, progress.used);
      addition.receipt.unchanged = true;
      return std::nullopt;
    }
    if (is_live(row)) return name_in_use(row.definition.name);
  }

  if (addition.receipt.next || !addition.binding->spec.schedule->has_fixed_due_times()) return std::nullopt;
  return CommandResult::refusal(std::string{addition.in_parts ? never_runs_message : "this job would never run"});
}

CommandResult CommandHandler::add(Submission& submission) {
  if (space_.settings.triggers_only) {
    return CommandResult::failure("no scheduler is running that could take another job");
  }
  CommandResult result;
  std::vector<Addition*> novel;
  for (Addition& addition : submission.additions) {
    const bool unnamed = addition.name.empty();
    if (unnamed) make_up_name(addition, submission.additions.size() > 1);
    // It starts no earlier than the time that the replaced job has reached.
    Instant start = addition.binding->start;
    if (const auto slot = space_.jobs.find_owned(addition.name)) {
      start = std::max(start, std::min(space_.jobs[*slot].horizon(), space_.now()));
    }
    if (unnamed || start != addition.binding->start) {
      addition.binding = Binder{}.move(addition.binding, start);
      addition.find_first_run();
    }
    if (auto refusal = judge(addition, submission)) return at_position(*std::move(refusal), result.receipts.size());
    if (!addition.receipt.unchanged) novel.push_back(&addition);
    result.receipts.push_back(std::move(addition.receipt));
  }
  roster_.add(novel, submission.command.replace);
  // The store's refusal is known by this name.
  result.job = novel.empty() ? result.receipts.front().job : novel.front()->name;
  result.next = result.receipts.front().next;
  result.zone = result.receipts.front().zone;
  return result;
}

CommandResult CommandHandler::remove_all(const Submission& submission) {
  CommandResult result;
  std::set<std::string_view, NameOrder> seen;
  const auto& names = submission.command.removals;
  for (std::size_t position = 0; position < names.size(); ++position) {
    const std::string& name = names[position];
    if (!seen.insert(name).second) continue;
    const auto slot = space_.jobs.find_current(name);
    const auto stored = submission.stored.find(name);
    const JobRow* row = stored != submission.stored.end() && !stored->second.retired ? &stored->second : nullptr;
    if (slot ? !space_.jobs.link(*slot).added : row != nullptr && !row->definition.added) {
      return at_position(is_in_plan(name), position);
    }
    if (slot || row != nullptr || share_.unusable().contains(name)) {
      result.receipts.push_back({slot ? std::string{space_.jobs[*slot].name()} : name});
    } else if (!submission.command.if_there) {
      const std::string message = fmt::format("there is no job named '{}'", printable(clipped(name, 200)));
      return at_position(CommandResult::failure(message), position);
    }
  }
  const Instant at = space_.now();
  for (const JobReceipt& receipt : result.receipts) {
    share_.drop_unusable(receipt.job);
    const auto slot = space_.jobs.find_current(receipt.job);
    slot ? roster_.retire(*slot, at) : space_.journal.retire(receipt.job, at);
  }
  return result;
}

}  // namespace sched::runtime
