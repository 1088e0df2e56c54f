// What can be asked of a live scheduler.
#include <fmt/format.h>

#include <algorithm>

#include "loop/agenda.hpp"
#include "sched/explain/lint.hpp"

namespace sched::runtime {
namespace {

CommandResult failure(std::string message, CommandResult::Status status = CommandResult::Status::failed) {
  return {.status = status, .message = std::move(message)};
}

CommandResult refusal(std::string message) { return failure(std::move(message), CommandResult::Status::refused); }

CommandResult receipt_with_next(std::string_view name, const Timeline& timeline, Instant after, const Usage& used) {
  const auto next = timeline.next_after(after, used);
  return {.job = std::string{name},
          .next = next ? std::optional{next->at} : std::nullopt,
          .zone = timeline.schedule()->zone(next ? next->rule : 0).name()};
}

}  // namespace

CommandResult Agenda::name_in_use(std::string_view name) {
  return refusal(
      fmt::format("there is already a job named '{}'; sched add --replace can put this one in its place", name));
}

void Agenda::obey(Command order, std::optional<Job> job, Answer answer, bool is_letter) {
  const auto refuse = [&](CommandResult receipt) {
    effects_.answers.emplace_back(std::move(answer), std::move(receipt));
  };
  if (stopping_) return refuse(failure("the scheduler is stopping"));
  if (health_.store_failure) return refuse(failure("the store is failing: " + *health_.store_failure));

  const auto slot = table_.find(job ? job->name : order.job);
  const Tenure tenure = slot ? table_[*slot].tenure : Tenure::vacant;
  const bool on_its_way = tenure == Tenure::offered && !shared_ && (loading_ || !journal_.empty());
  if (!handed_over_ || on_its_way) {
    parked_.push_back({std::move(order), std::move(job), std::move(answer)});
    return;
  }

  CommandResult receipt;
  if (job) {
    receipt = add(order, std::move(*job));
  } else if (const auto row = find_unusable(order.job); row != unusable_.end() && order.kind == Command::Kind::remove) {
    unusable_.erase(row);
    journal_.open().batch.retired.push_back(order.job);
    receipt.job = order.job;
  } else if (tenure != Tenure::owned) {
    if (shared_ && !is_letter) {
      effects_.forwards.emplace_back(std::move(order), std::move(answer));
      return;
    }
    const bool moving = tenure == Tenure::offered || tenure == Tenure::leaving;
    receipt = failure(moving ? fmt::format("no node runs '{}' at the moment; try again", order.job)
                             : fmt::format("there is no job named '{}'", order.job));
  } else if (order.kind == Command::Kind::trigger) {
    return trigger(*slot, order.wait, std::move(answer));
  } else if (order.kind == Command::Kind::remove) {
    receipt = remove(*slot);
  } else {
    receipt = set_paused(*slot, order.kind == Command::Kind::pause);
  }
  if (receipt.status != CommandResult::Status::done) return refuse(std::move(receipt));
  journal_.open().receipts.emplace_back(std::move(answer), std::move(receipt));
}

void Agenda::unpark() {
  for (Parked& parked : std::exchange(parked_, {})) {
    obey(std::move(parked.order), std::move(parked.job), std::move(parked.answer), false);
  }
}

std::vector<JobRow>::iterator Agenda::find_unusable(std::string_view name) {
  return std::ranges::find_if(unusable_, [&](const JobRow& row) { return same_name(row.definition.name, name); });
}

CommandResult Agenda::add(const Command& order, Job job) {
  const Instant at = now();
  const auto seed = static_cast<std::uint64_t>(clock_.now().time_since_epoch().count());
  for (bool taken = job.name.empty(); taken; taken = table_.find(job.name).has_value()) {
    job.name = fmt::format("job-{:08x}", stable_hash(order.added.text, seed + ++tickets_) & UINT32_MAX);
  }
  const auto binding = Shared<Binding>::make(job, at, std::make_shared<const AddedJob>(order.added));
  CommandResult receipt = receipt_with_next(job.name, binding->timeline, at, {});
  if (!receipt.next && !binding->runs_at_startup) {
    const std::string_view hint = from_now_hint(binding->timeline);
    return refusal(fmt::format("this job would never run{}{}", hint.empty() ? "" : "; ", hint));
  }

  if (const auto row = find_unusable(job.name); row != unusable_.end()) {
    if (!order.replace) return name_in_use(row->definition.name);
    unusable_.erase(row);
  }
  const Slot slot = table_.find_or_add(job.name);
  Entry& entry = table_[slot];
  const bool known = entry.tenure != Tenure::vacant;
  if (known && entry.tenure != Tenure::retired) {
    if (!entry.binding->added)
      return refusal(fmt::format("the plan has a job named '{}'; edit it there", entry.name.view()));
    if (!order.replace && !entry.finished()) return name_in_use(entry.name);
    bring_up_to(slot, at);
    if (entry.tenure == Tenure::owned) write_off_waiting(slot, Cause::removed);
    drop_pending(slot, "the job was replaced");
  }
  entry.name = SmallText{job.name};
  entry.binding = binding;
  set_tenure(slot, Tenure::offered);
  Batch& batch = journal_.open_for_offer(known).batch;
  batch.offers.push_back(
      {Binder{}.definition(entry.name, binding, at), order.replace ? Offer::Mode::restart : Offer::Mode::create});
  batch.renew = shared_;
  all_finished_ = false;
  return receipt;
}

CommandResult Agenda::remove(Slot slot) {
  const Entry& entry = table_[slot];
  if (!entry.binding->added) {
    return refusal(fmt::format("'{}' is in the plan: take it out there, or pause it", entry.name.view()));
  }
  if (entry.finished() && !entry.binding->runs_at_startup) {
    return failure(fmt::format("'{}' is already done", entry.name.view()));
  }
  CommandResult receipt{.job = entry.name.string()};
  retire(slot);
  tidy(slot);
  return receipt;
}

CommandResult Agenda::set_paused(Slot slot, bool paused) {
  Entry& entry = table_[slot];
  if (paused != entry.paused) bring_up_to(slot, now());
  if (paused) write_off_waiting(slot, Cause::paused);
  {
    const Edit edit(*this, slot);
    entry.paused = paused;
    table_.set_due(slot, never);
    plan_next(slot);
  }
  if (paused) return {.job = entry.name.string()};
  return receipt_with_next(entry.name, entry.binding->timeline, entry.horizon(), entry.used());
}

void Agenda::trigger(Slot slot, bool wait, Answer answer) {
  Entry& entry = table_[slot];
  if (entry.busy().pending.size() > policy::longest_queue) {
    effects_.answers.emplace_back(std::move(answer),
                                  failure(fmt::format("too many runs of '{}' are waiting", entry.name.view())));
    return;
  }
  Pending pending{.stretch = {now(), now(), 1, Cause::trigger}, .rule = 0};
  if (wait) {
    pending.waiter = std::move(answer);
    return enqueue(slot, std::move(pending));
  }
  enqueue(slot, std::move(pending));
  const bool begun = entry.busy().pending.empty();
  journal_.open().receipts.emplace_back(std::move(answer),
                                        CommandResult{.job = entry.name.string(), .run = begun ? entry.records : 0});
}

void Agenda::reply(Reply reply) { journal_.open().batch.replies.push_back(std::move(reply)); }

}  // namespace sched::runtime
