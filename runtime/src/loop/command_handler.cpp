#include "loop/command_handler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "sched/runtime/backfill_plan.hpp"

namespace sched::runtime {
namespace {

constexpr std::size_t large_command = 500;
constexpr std::chrono::microseconds commit_time_per_job{20};

/// A trigger has the rule that fires at its due time, else the first.
QueuedRun triggered_run(const Entry& entry, const Command& command, Instant now) {
  QueuedRun run{.due = command.due.value_or(now), .rule = command.rule.value_or(0), .params = command.params};
  if (!command.alone) run.carry = command.due ? Carry::all : Carry::followers;
  if (command.rule) return run;
  if (command.due) {
    const Duration jitter = entry.task().jitter;
    auto meant = occurrence_meant_by(entry.timeline(), jitter, run.due);
    if (const Instant before = run.due - jitter - Duration{1}; !meant && before < entry.binding->start) {
      // One-offs and rules with `N times` do not reach back past the start.
      meant = occurrence_meant_by(entry.recurrence().timeline(entry.name(), before), jitter, run.due);
    }
    if (meant) {
      run.due = meant->at;
      run.rule = meant->rule;
    }
  }
  const ast::Params& preset = entry.schedule().preset(run.rule);
  if (!run.params.empty()) run.params.insert(run.params.begin(), preset.begin(), preset.end());
  return run;
}

}  // namespace

CommandResult name_in_use(std::string_view name) {
  return CommandResult::refusal(
      fmt::format("there is already a job named '{}'; sched add --replace can put this one in its place", name));
}

CommandResult is_in_plan(std::string_view name) {
  return CommandResult::refusal(fmt::format("'{}' is in the plan: take it out there, or pause it", name));
}

std::optional<CommandResult> out_of_reach(const Command& command, const Entry& entry) {
  if (command.user.empty() || !entry.current() || entry.task().scope->user == command.user) return std::nullopt;
  return CommandResult::refusal(fmt::format("'{}' is a job of another user", entry.name()));
}

void JointResult::add(CommandResult part) {
  std::ranges::move(part.backfills, std::back_inserter(result.backfills));
  result.ended.insert(result.ended.end(), part.ended.begin(), part.ended.end());
  if (result.status == CommandResult::Status::done && part.status != CommandResult::Status::done) {
    result.status = part.status;
    result.message = std::move(part.message);
  }
  if (--awaited == 0) respond(std::move(result));
}

void CommandHandler::handle(Submission submission) {
  Command& command = submission.command;
  Respond& respond = submission.respond;
  const auto slot = space_.jobs.find(command.job);
  // A run can be stopped whatever has become of its job, the store or the scheduler.
  if (command.kind == Command::Kind::stop && slot) {
    stop(*slot, command, respond);
    if (!respond) return;
  }
  if (share_.hands_back(submission)) return;
  if (space_.stopping) return space_.fail(std::move(respond), "the scheduler is stopping");
  if (const auto& cause = space_.health.store_failure) {
    return space_.fail(std::move(respond), "the store is failing: " + *cause);
  }
  const bool owned = slot && space_.jobs[*slot].owned();
  const bool elsewhere = slot && !owned && !space_.jobs[*slot].retired;
  if (must_wait(submission)) return parked_.push_back(std::move(submission));
  if (command.kind == Command::Kind::trigger && owned && !submission.upstreams && space_.jobs[*slot].has_upstreams()) {
    return collect_results(*slot, std::move(submission));
  }

  CommandResult result;
  JobId row{};
  if (command.kind == Command::Kind::add) {
    result = add(submission);
  } else if (!command.removals.empty()) {
    result = remove_all(submission);
  } else if (auto foreign = owned ? out_of_reach(command, space_.jobs[*slot]) : std::nullopt) {
    result = *std::move(foreign);
  } else if (command.kind == Command::Kind::remove && command.user.empty() && share_.unusable().contains(command.job)) {
    share_.drop_unusable(command.job);
    space_.journal.retire(command.job, space_.now());
    result.job = command.job;
  } else if (!owned && space_.shared && !submission.forwarded) {
    space_.effects.forwards.emplace_back(std::move(command), std::exchange(respond, {}));
  } else if (command.kind == Command::Kind::stop) {
    result = CommandResult::failure(command.run == 0 ? fmt::format("no run of '{}' is going or waiting", command.job)
                                                     : fmt::format("'{}:{}' is not going", command.job, command.run));
  } else if (!owned && share_.unusable().contains(command.job)) {
    result = CommandResult::failure(fmt::format("'{}' needs a name that the plan no longer defines", command.job));
  } else if (!owned) {
    result = CommandResult::failure(elsewhere ? fmt::format("no node runs '{}' at the moment; try again", command.job)
                                              : fmt::format("there is no job named '{}'", command.job));
  } else if (command.kind == Command::Kind::remove) {
    result = remove(*slot);
  } else if (command.kind == Command::Kind::begin_backfill || command.kind == Command::Kind::stop_backfill) {
    row = space_.jobs.link(*slot).row;
    result = begin_or_stop_backfill(*slot, command);
  } else {
    row = space_.jobs.link(*slot).row;
    result = command.kind == Command::Kind::trigger ? trigger(*slot, submission) : set_paused(*slot, command);
  }
  if (result.status != CommandResult::Status::done) return space_.respond(std::move(respond), std::move(result));
  if (respond) space_.acknowledge(std::move(respond), std::move(result), row);
}

void CommandHandler::unpark() {
  for (Submission& parked : std::exchange(parked_, {})) handle(std::move(parked));
}

bool CommandHandler::must_wait(Submission& submission) {
  if (!share_.ready()) return true;
  const auto& batches = space_.journal.batches();
  // A claim waits for the commits before it. So large ones go one at a time, and not just before a job is due.
  if (submission.size() >= large_command) {
    const auto is_large = [](const PendingBatch& pending) {
      return pending.batch.offers.size() + pending.batch.retired.size() >= large_command;
    };
    if (std::ranges::any_of(batches, is_large)) return true;
    const Instant due = space_.jobs.earliest().at;
    if (!submission.waits_until) {
      const auto cost = (space_.shared ? 2 : 1) * commit_time_per_job * static_cast<int>(submission.size());
      // In a finer unit than its own, `never` would overflow.
      const Instant done = space_.now() + std::chrono::ceil<Duration>(cost);
      submission.waits_until = space_.durable && due <= done ? due : Instant::min();
    }
    if (due <= *submission.waits_until && space_.now() < *submission.waits_until) return true;
  }

  const auto has_offers = [](const PendingBatch& pending) { return !pending.batch.offers.empty(); };
  if (!roster_.loading() && std::ranges::none_of(batches, has_offers)) return false;
  const auto on_its_way = [this](std::string_view name) {
    const auto slot = space_.jobs.find_current(name);
    return slot && !space_.jobs[*slot].owned();
  };
  return on_its_way(submission.command.job) || std::ranges::any_of(submission.command.removals, on_its_way) ||
         std::ranges::any_of(submission.additions, on_its_way, &Addition::name);
}

CommandResult CommandHandler::remove(Slot slot) {
  const Entry& entry = space_.jobs[slot];
  if (!space_.jobs.link(slot).added) return is_in_plan(entry.name());
  // A run that waits to retry is still to be called off.
  const bool retries = entry.task().action()->options.retry.times > 0;
  if ((retries ? entry.done() : entry.finished()) && !entry.schedule().has_cadence(Cadence::startup)) {
    return CommandResult::failure(fmt::format("'{}' is already done", entry.name()));
  }
  roster_.retire(slot, space_.now());
  return {.job = std::string{entry.name()}};
}

void CommandHandler::stop(Slot slot, const Command& command, Respond& respond) {
  const std::string job{space_.jobs[slot].name()};
  const auto joint = std::make_shared<JointResult>(JointResult{{.job = job}});
  const Respond note = std::bind_front(&JointResult::add, joint);
  joint->awaited = runs_.stop(slot, command.run, note);
  const auto once_stored = [&](CommandResult part) {
    ++joint->awaited;
    space_.acknowledge(note, std::move(part), space_.jobs.link(slot).row);
  };
  if (command.run == 0) {
    for (Backfill& stopped : backfills_.stop(slot)) once_stored({.job = job, .backfills = {{job, std::move(stopped)}}});
    for (const std::uint64_t number : queues_.cancel(slot)) once_stored({.job = job, .ended = {{number}}});
  }
  if (joint->awaited > 0) joint->respond = std::exchange(respond, {});
}

CommandResult CommandHandler::begin_or_stop_backfill(Slot slot, const Command& command) {
  CommandResult result{.job = std::string{space_.jobs[slot].name()}};
  if (command.kind == Command::Kind::stop_backfill) {
    for (Backfill& stopped : backfills_.stop(slot, command.backfill.origin)) {
      result.backfills.push_back({result.job, std::move(stopped)});
    }
  } else if (auto begun = backfills_.begin(slot, command.backfill)) {
    result.backfills.push_back({result.job, *std::move(begun)});
  } else {
    return CommandResult::failure(fmt::format("another backfill of '{}' has just begun in that span", result.job));
  }
  return result;
}

CommandResult CommandHandler::set_paused(Slot slot, const Command& command) {
  const bool paused = command.kind == Command::Kind::pause;
  paused ? dispatcher_.pause(slot, command.until) : dispatcher_.end_pause(slot, space_.now());
  const Entry& entry = space_.jobs[slot];
  if (paused) return {.job = std::string{entry.name()}};
  JobReceipt receipt = receipt_of(entry.name(), entry.timeline(), entry.horizon(), entry.used());
  return {.job = std::move(receipt.job), .next = receipt.next, .zone = std::move(receipt.zone)};
}

void CommandHandler::collect_results(Slot slot, Submission submission) {
  const Instant due = submission.command.due.value_or(space_.now());
  gate_.ask({.slot = slot, .due = due, .origin = Origin::request, .results_only = true},
            [this, submission = std::move(submission)](Passage passage) mutable {
              if (passage.verdict == Passage::Verdict::wait) return;
              submission.upstreams = std::move(passage.upstreams);
              handle(std::move(submission));
            });
}

CommandResult CommandHandler::trigger(Slot slot, Submission& submission) {
  const Command& command = submission.command;
  Entry& entry = space_.jobs[slot];
  if (entry.busy().pending.size() > policy::longest_queue) {
    return CommandResult::failure(fmt::format("too many runs of '{}' are waiting", entry.name()));
  }
  if (command.from_job && entry.paused) {
    dispatcher_.skip_trigger(slot);
  } else {
    QueuedRun run = triggered_run(entry, command, space_.now());
    run.upstreams = std::move(submission.upstreams).value_or(UpstreamWait{.over = true});
    queues_.add(slot, std::move(run), command.wait ? std::exchange(submission.respond, {}) : Respond{});
  }
  return {.job = std::string{entry.name()}, .run = entry.busy().pending.empty() ? entry.records : 0};
}

}  // namespace sched::runtime
