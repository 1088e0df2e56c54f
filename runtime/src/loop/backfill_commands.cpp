#include "loop/backfill_commands.hpp"

#include <fmt/format.h>

#include <deque>
#include <ranges>

#include "sched/runtime/backfill_plan.hpp"

namespace sched::runtime {
namespace {

struct ChainLink {
  BackfillSubject subject;
  std::string leader;  ///< The job whose start its rule counts from.
};

std::vector<ChainLink> links_from(const Agenda& agenda, const std::string& job, bool alone) {
  std::vector<ChainLink> chain;
  const auto first = agenda.space.jobs.find_current(job);
  if (!first) return chain;
  for (const Slot slot : alone ? std::vector{*first} : agenda.gate.graph().chain_from(*first)) {
    const Entry& entry = agenda.space.jobs[slot];
    chain.push_back({{std::string{entry.name()}, entry.recurrence(), entry.binding->start, entry.links().upstreams},
                     std::string{entry.leader()}});
  }
  return chain;
}

std::optional<Progress> progress_of(SharedAgenda& shared, StoreReader& reader, const std::string& job) {
  if (const auto agenda = shared.read(); const auto slot = agenda->space.jobs.find_owned(job)) {
    return agenda->space.jobs[*slot].progress();
  }
  auto row = reader.job(job);
  return row ? std::optional{std::move(row->progress)} : std::nullopt;
}

/// Commands of which each takes effect no sooner than those before it.
struct CommandSequence : JointResult {
  std::deque<Command> commands;
};

/// With one scheduler they are stored together. In a cluster each waits for the answer to the one before it.
void handle_in_order(SharedAgenda& shared, const std::shared_ptr<CommandSequence>& sequence) {
  const auto agenda = shared.change();
  const bool in_turn = agenda->space.shared;
  sequence->awaited = sequence->commands.size();
  do {
    Command command = std::move(sequence->commands.front());
    sequence->commands.pop_front();
    const Respond go_on = [&shared, sequence, kind = command.kind](CommandResult result) {
      // What comes after a backfill that did not begin would only be skipped.
      if (result.status != CommandResult::Status::done && kind == Command::Kind::begin_backfill) {
        sequence->awaited -= std::exchange(sequence->commands, {}).size();
      }
      sequence->add(std::move(result));
      if (!sequence->commands.empty()) handle_in_order(shared, sequence);
    };
    agenda->commands.handle({.command = std::move(command), .respond = go_on});
  } while (!in_turn && !sequence->commands.empty());
}

}  // namespace

void begin_backfill(SharedAgenda& shared, StoreReader& reader, const Submission& submission) {
  if (shared.change()->share.hands_back(submission)) return;
  const BackfillRequest& request = submission.command.request;
  const std::string& job = submission.command.job;
  auto plan = CommandResult::failure(fmt::format("there is no job named '{}'", job));
  try {
    std::vector<BackfillSubject> subjects;
    auto links = links_from(*shared.read(), job, request.alone);
    for (auto& [subject, leader] : links) {
      if (const auto led = progress_of(shared, reader, leader)) subject.start = led->start;
      if (auto own = progress_of(shared, reader, subject.job)) subject.backfills = std::move(own->backfills);
      subjects.push_back(std::move(subject));
    }
    const Instant now = shared.read()->space.now();
    if (!subjects.empty()) plan = plan_backfill(subjects, request, reader, now);
  } catch (const StoreError& error) {
    plan.message = error.what();
  }
  if (plan.status != CommandResult::Status::done || request.dry_run || plan.backfills.front().backfill.total == 0) {
    return shared.respond(submission.respond, std::move(plan));
  }
  CommandSequence begins{{{.job = plan.job}, submission.respond}};
  for (auto& [name, backfill] : plan.backfills) {
    begins.commands.push_back({.kind = Command::Kind::begin_backfill, .job = name, .backfill = std::move(backfill)});
  }
  handle_in_order(shared, std::make_shared<CommandSequence>(std::move(begins)));
}

bool stop_downstream_first(SharedAgenda& shared, const Submission& submission) {
  const Command& command = submission.command;
  const bool whole = command.kind == Command::Kind::stop_backfill
                         ? command.backfill.origin.empty()
                         : command.kind == Command::Kind::stop && command.run == 0;
  if (!whole || command.alone) return false;
  CommandSequence stops{{{.job = command.job}, submission.respond}};
  if (const auto agenda = shared.read(); const auto first = agenda->space.jobs.find_owned(command.job)) {
    if (command.kind == Command::Kind::stop && agenda->space.jobs[*first].peek().backfills.empty()) return false;
    for (const auto chain = agenda->gate.graph().chain_from(*first); const Slot slot : chain | std::views::drop(1)) {
      stops.commands.push_front({.kind = Command::Kind::stop_backfill,
                                 .job = std::string{agenda->space.jobs[slot].name()},
                                 .backfill = {.origin = command.job}});
    }
  }
  if (stops.commands.empty()) return false;
  stops.commands.emplace_back(command).alone = true;
  handle_in_order(shared, std::make_shared<CommandSequence>(std::move(stops)));
  return true;
}

}  // namespace sched::runtime
