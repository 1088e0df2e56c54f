// The part of the Driver that takes a request about a backfill to every job that it bears on.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "loop/driver.hpp"
#include "sched/runtime/backfill_plan.hpp"

namespace sched::runtime {
namespace {

/// The job and all that are downstream of it, each after its upstreams.
std::vector<Slot> chain_from(const Agenda& agenda, Slot first) {
  const auto downstreams = [&](Slot slot) -> decltype(auto) {
    return agenda.gate.graph().downstreams(agenda.space.jobs[slot].name());
  };
  std::unordered_map<Slot, std::size_t> unlisted_upstreams;
  std::vector<Slot> chain{first};
  for (std::size_t index = 0; index < chain.size(); ++index) {
    for (const Slot next : downstreams(chain[index])) {
      if (unlisted_upstreams[next]++ == 0 && next != first) chain.push_back(next);
    }
  }
  chain.resize(1);
  for (std::size_t index = 0; index < chain.size(); ++index) {
    for (const Slot next : downstreams(chain[index])) {
      if (--unlisted_upstreams[next] == 0 && next != first) chain.push_back(next);
    }
  }
  return chain;
}

struct ChainLink {
  BackfillSubject subject;
  std::string leader;  ///< The job whose start its rule counts from.
};

std::vector<ChainLink> links_from(const Agenda& agenda, const std::string& job, bool alone) {
  std::vector<ChainLink> chain;
  const auto first = agenda.space.jobs.find(job);
  if (!first || agenda.space.jobs[*first].retired) return chain;
  for (const Slot slot : alone ? std::vector{*first} : chain_from(agenda, *first)) {
    const Entry& entry = agenda.space.jobs[slot];
    const Links& links = entry.task().links();
    const std::string name{entry.name()};
    chain.push_back({{name, entry.binding->spec.recurrence(), entry.binding->start, links.upstreams},
                     links.follows() ? links.leader : name});
  }
  return chain;
}

/// Gathers the results of several commands into one.
struct JointResult {
  CommandResult result;
  Respond respond;

  void add(CommandResult part) {
    std::ranges::move(part.backfills, std::back_inserter(result.backfills));
    result.ended.insert(result.ended.end(), part.ended.begin(), part.ended.end());
    if (result.status != CommandResult::Status::done) return;
    result.status = part.status;
    result.message = std::move(part.message);
  }
};

}  // namespace

std::optional<Progress> Loop::Driver::progress_of(const std::string& job) {
  auto progress = read([&](const Agenda& agenda) {
    const auto slot = agenda.space.jobs.find(job);
    return slot && agenda.space.jobs[*slot].owned() ? std::optional{agenda.space.jobs[*slot].progress()} : std::nullopt;
  });
  if (progress) return progress;
  auto row = store_.reader().job(job);
  return row ? std::optional{std::move(row->progress)} : std::nullopt;
}

void Loop::Driver::backfill(const Submission& submission) {
  const BackfillRequest& request = submission.command.request;
  const std::string& job = submission.command.job;
  CommandResult plan{CommandResult::Status::failed, fmt::format("there is no job named '{}'", job)};
  try {
    std::vector<BackfillSubject> subjects;
    for (auto& [subject, leader] : read([&](const Agenda& agenda) { return links_from(agenda, job, request.alone); })) {
      if (const auto led = progress_of(leader)) subject.start = led->start;
      if (auto own = progress_of(subject.job)) subject.backfills = std::move(own->backfills);
      subjects.push_back(std::move(subject));
    }
    if (!subjects.empty()) plan = plan_backfill(subjects, request, store_.reader(), agenda_.space.now());
  } catch (const StoreError& error) {
    plan.message = error.what();
  }
  if (plan.status != CommandResult::Status::done || request.dry_run || plan.backfills.front().backfill.total == 0) {
    return change(
        [&](Agenda& agenda) { agenda.space.effects.responses.emplace_back(submission.respond, std::move(plan)); });
  }
  std::vector<Command> commands;
  commands.reserve(plan.backfills.size());
  for (auto& [name, backfill] : plan.backfills) {
    commands.push_back({.kind = Command::Kind::begin_backfill, .job = name, .backfill = std::move(backfill)});
  }
  submit_in_order(std::move(commands), plan.job, submission.respond);
}

bool Loop::Driver::stop_downstream_first(Submission& submission) {
  const Command& command = submission.command;
  const bool whole = command.kind == Command::Kind::stop_backfill
                         ? command.backfill.origin.empty()
                         : command.kind == Command::Kind::stop && command.run == 0;
  if (!whole || command.alone) return false;
  std::vector<Command> commands = read([&](const Agenda& agenda) {
    std::vector<Command> stops;
    const auto first = agenda.space.jobs.find(command.job);
    if (!first || !agenda.space.jobs[*first].owned()) return stops;
    const auto& activity = agenda.space.jobs[*first].activity;
    if (command.kind == Command::Kind::stop && (!activity || activity->backfills.empty())) return stops;
    for (const Slot slot : chain_from(agenda, *first) | std::views::drop(1) | std::views::reverse) {
      stops.push_back({.kind = Command::Kind::stop_backfill,
                       .job = std::string{agenda.space.jobs[slot].name()},
                       .backfill = {.origin = command.job}});
    }
    return stops;
  });
  if (commands.empty()) return false;
  commands.emplace_back(command).alone = true;
  submit_in_order(std::move(commands), command.job, std::move(submission.respond));
  return true;
}

/// Each takes effect no sooner than those before it. With one scheduler they are stored together.
void Loop::Driver::submit_in_order(std::vector<Command> commands, const std::string& job, Respond respond) {
  const auto joint = std::make_shared<JointResult>(JointResult{{.job = job}, std::move(respond)});
  if (agenda_.space.shared) {
    std::ranges::reverse(commands);
    return submit_next(std::make_shared<std::vector<Command>>(std::move(commands)),
                       [joint](CommandResult part, bool last) {
                         joint->add(std::move(part));
                         if (last) joint->respond(std::move(joint->result));
                       });
  }
  const Respond note = [joint, left = std::make_shared<std::size_t>(commands.size())](CommandResult part) {
    joint->add(std::move(part));
    if (--*left == 0) joint->respond(std::move(joint->result));
  };
  change([&](Agenda& agenda) {
    for (Command& command : commands) agenda.commands.handle({.command = std::move(command), .respond = note});
  });
}

void Loop::Driver::submit_next(const std::shared_ptr<std::vector<Command>>& reversed,
                               const std::function<void(CommandResult, bool)>& note) {
  Command command = std::move(reversed->back());
  reversed->pop_back();
  const Respond go_on = [this, reversed, note, kind = command.kind](CommandResult result) {
    // What comes after a backfill that did not begin would only be skipped.
    if (result.status != CommandResult::Status::done && kind == Command::Kind::begin_backfill) reversed->clear();
    note(std::move(result), reversed->empty());
    if (!reversed->empty()) submit_next(reversed, note);
  };
  change([&](Agenda& agenda) { agenda.commands.handle({.command = std::move(command), .respond = go_on}); });
}

}  // namespace sched::runtime
