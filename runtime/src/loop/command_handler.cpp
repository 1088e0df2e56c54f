#include "loop/command_handler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

namespace sched::runtime {
namespace {

CommandResult failure(std::string message) { return {CommandResult::Status::failed, std::move(message)}; }

CommandResult refusal(std::string message) { return {CommandResult::Status::refused, std::move(message)}; }

CommandResult result_with_next(std::string_view name, const Timeline& timeline, Instant after, const Usage& used) {
  const auto next = timeline.next_after(after, used);
  return {.job = std::string{name},
          .next = next ? std::optional{next->at} : std::nullopt,
          .zone = timeline.schedule()->zone(next ? next->rule : 0).name()};
}

bool is_out_of_reach(const Command& command, const Entry& entry) {
  return !command.user.empty() && !entry.retired && entry.binding && entry.binding->spec.user() != command.user;
}

/// A trigger has the rule that fires at its due time, else the first.
QueuedRun triggered_run(const Entry& entry, const Command& command, Instant now) {
  QueuedRun run{.due = command.due.value_or(now), .rule = command.rule.value_or(0), .params = command.params};
  if (!command.alone) run.carry = command.due ? Carry::all : Carry::followers;
  if (command.rule) return run;
  if (command.due) {
    const Timeline earlier =
        entry.binding->spec.recurrence().timeline(entry.name(), std::min(entry.binding->start, run.due - Duration{1}));
    if (const auto next = earlier.next_after(run.due - Duration{1}); next && next->at == run.due) run.rule = next->rule;
  }
  const ast::Params& preset = entry.schedule().preset(run.rule);
  if (!run.params.empty()) run.params.insert(run.params.begin(), preset.begin(), preset.end());
  return run;
}

}  // namespace

CommandResult name_in_use(std::string_view name) {
  return refusal(
      fmt::format("there is already a job named '{}'; sched add --replace can put this one in its place", name));
}

void CommandHandler::handle(Submission submission) {
  auto& [command, job, respond, forwarded, start, upstreams] = submission;
  const auto slot = space_.jobs.find(job ? job->name : command.job);
  // A run can be stopped whatever has become of its job, the store or the scheduler.
  if (command.kind == Command::Kind::stop && slot) {
    stop(*slot, command, respond);
    if (!respond) return;
  }
  if (space_.stopping) return space_.fail(std::move(respond), "the scheduler is stopping");
  if (const auto& cause = space_.health.store_failure) {
    return space_.fail(std::move(respond), "the store is failing: " + *cause);
  }
  const bool owned = slot && space_.jobs[*slot].owned();
  const bool elsewhere = slot && !owned && !space_.jobs[*slot].retired;
  const auto has_offers = [](const PendingBatch& pending) { return !pending.batch.offers.empty(); };
  const bool on_its_way = elsewhere && (roster_.loading() || std::ranges::any_of(space_.journal.batches(), has_offers));
  if (!share_.ready() || on_its_way) return parked_.push_back(std::move(submission));
  if (command.kind == Command::Kind::trigger && owned && !upstreams && space_.jobs[*slot].has_upstreams()) {
    return collect_results(*slot, std::move(submission));
  }

  CommandResult result;
  JobId row{};
  if (slot && (owned || job) && is_out_of_reach(command, space_.jobs[*slot])) {
    result = refusal(fmt::format("'{}' is a job of another user", space_.jobs[*slot].name()));
  } else if (job) {
    result = add(command, *std::move(job),
                 owned ? std::max(start, std::min(space_.jobs[*slot].horizon(), space_.now())) : start);
  } else if (command.kind == Command::Kind::remove && command.user.empty() && share_.unusable().contains(command.job)) {
    share_.drop_unusable(command.job);
    space_.journal.retire(command.job, space_.now());
    result.job = command.job;
  } else if (!owned && space_.shared && !forwarded) {
    space_.effects.forwards.emplace_back(std::move(command), std::exchange(respond, {}));
  } else if (command.kind == Command::Kind::stop) {
    result = failure(command.run == 0 ? fmt::format("no run of '{}' is going or waiting", command.job)
                                      : fmt::format("'{}:{}' is not going", command.job, command.run));
  } else if (!owned) {
    result = failure(elsewhere ? fmt::format("no node runs '{}' at the moment; try again", command.job)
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
  if (!submission.respond) return;
  if (result.status == CommandResult::Status::done) {
    space_.journal.open().acknowledgements.push_back({std::move(submission.respond), std::move(result), row});
  } else {
    space_.effects.responses.emplace_back(std::move(submission.respond), std::move(result));
  }
}

void CommandHandler::unpark() {
  for (Submission& parked : std::exchange(parked_, {})) handle(std::move(parked));
}

CommandResult CommandHandler::add(const Command& command, Job job, Instant at) {
  if (space_.settings.triggers_only) return failure("no scheduler is running that could take another job");
  const auto seed = static_cast<std::uint64_t>(space_.clock.now().time_since_epoch().count());
  for (bool taken = job.name.empty(); taken; taken = space_.jobs.find(job.name).has_value()) {
    job.name = fmt::format("job-{:08x}", stable_hash(command.added.text, seed + ++names_made_) & UINT32_MAX);
  }
  const Anchors anchors{.run_start = at, .run_end = at};
  const Timeline timeline = job.spec->recurrence().timeline(job.name, at, &anchors);
  CommandResult result = result_with_next(job.name, timeline, at, {});
  if (!result.next && job.spec->schedule->has_fixed_due_times()) {
    return refusal("this job would never run");
  }
  if (!command.replace && share_.unusable().contains(job.name)) return name_in_use(job.name);
  if (const auto slot = space_.jobs.find(job.name); slot && !space_.jobs[*slot].retired) {
    const Entry& entry = space_.jobs[*slot];
    if (!space_.jobs.link(*slot).added) {
      return refusal(fmt::format("the plan has a job named '{}'; edit it there", entry.name()));
    }
    if (!command.replace && !entry.finished()) return name_in_use(entry.name());
  }
  roster_.add(job, command.added, command.replace, at);
  return result;
}

CommandResult CommandHandler::remove(Slot slot) {
  const Entry& entry = space_.jobs[slot];
  if (!space_.jobs.link(slot).added) {
    return refusal(fmt::format("'{}' is in the plan: take it out there, or pause it", entry.name()));
  }
  // A run that waits to retry is still to be called off.
  const bool retries = entry.task().action()->options.retry.times > 0;
  if ((retries ? entry.done() : entry.finished()) && !entry.schedule().has_cadence(Cadence::startup)) {
    return failure(fmt::format("'{}' is already done", entry.name()));
  }
  roster_.retire(slot, space_.now());
  return {.job = std::string{entry.name()}};
}

void CommandHandler::stop(Slot slot, const Command& command, Respond& respond) {
  struct Answer {
    CommandResult result;
    Respond respond;
    std::size_t awaited = 0;
  };
  const auto answer = std::make_shared<Answer>();
  const Respond note_end = [answer](CommandResult part) {
    CommandResult& result = answer->result;
    result.ended.insert(result.ended.end(), part.ended.begin(), part.ended.end());
    if (part.status != CommandResult::Status::done) {
      result.status = part.status;
      result.message = std::move(part.message);
    }
    if (--answer->awaited == 0) answer->respond(std::move(result));
  };
  answer->result.job = space_.jobs[slot].name();
  answer->awaited = runs_.stop(slot, command.run, note_end);
  if (command.run == 0) {
    for (Backfill& stopped : backfills_.stop(slot)) {
      answer->result.backfills.push_back({answer->result.job, std::move(stopped)});
      ++answer->awaited;
      space_.journal.open().acknowledgements.push_back(
          {note_end, {.job = answer->result.job}, space_.jobs.link(slot).row});
    }
    for (const std::uint64_t number : dispatcher_.cancel_waiting(slot)) {
      ++answer->awaited;
      space_.journal.open().acknowledgements.push_back(
          {note_end, {.job = answer->result.job, .ended = {{number}}}, space_.jobs.link(slot).row});
    }
  }
  if (answer->awaited > 0) answer->respond = std::exchange(respond, {});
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
    return failure(fmt::format("another backfill of '{}' has just begun in that span", result.job));
  }
  return result;
}

CommandResult CommandHandler::set_paused(Slot slot, const Command& command) {
  const bool paused = command.kind == Command::Kind::pause;
  paused ? dispatcher_.pause(slot, command.until) : dispatcher_.end_pause(slot, space_.now());
  const Entry& entry = space_.jobs[slot];
  if (paused) return {.job = std::string{entry.name()}};
  return result_with_next(entry.name(), entry.timeline(), entry.horizon(), entry.used());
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
    return failure(fmt::format("too many runs of '{}' are waiting", entry.name()));
  }
  if (command.from_job && entry.paused) {
    dispatcher_.skip_trigger(slot, Cause::paused);
  } else {
    QueuedRun run = triggered_run(entry, command, space_.now());
    run.upstreams = std::move(submission.upstreams).value_or(UpstreamWait{.over = true});
    dispatcher_.trigger(slot, std::move(run), command.wait ? std::exchange(submission.respond, {}) : Respond{});
  }
  return {.job = std::string{entry.name()}, .run = entry.busy().pending.empty() ? entry.records : 0};
}

}  // namespace sched::runtime
