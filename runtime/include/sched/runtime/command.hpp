// The changes that can be asked of a live scheduler, by a command, the page, a job or a host program.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sched/job/job.hpp"
#include "sched/runtime/backfill.hpp"
#include "sched/runtime/record.hpp"

namespace sched::runtime {

struct NamedJob {
  std::string name;  ///< Empty if its text names it, or if a name is to be made up.
  PackedJob job;
  bool operator==(const NamedJob&) const = default;
};

struct Command {
  enum class Kind : std::uint8_t { add, remove, pause, resume, trigger, stop, backfill, begin_backfill, stop_backfill };
  Kind kind = Kind::trigger;
  std::string job;             ///< For `add`, empty: the text names the job, or a name is made up.
  AddedJob added;              ///< For `add`, unless it has `additions`: one job as a text.
  bool replace = false;        ///< For `add`.
  bool wait = false;           ///< For `trigger`: answer when the run has ended.
  bool from_job = false;       ///< For `trigger`: a step asks for it, so a pause holds it back.
  std::optional<Instant> due;  ///< For `trigger`; by default now.
  /// For a `trigger` that repeats a run: that run's rule. `params` then stand in the place of its preset.
  std::optional<std::uint32_t> rule;
  ast::Params params;            ///< For `trigger`: laid over the preset.
  std::optional<Instant> until;  ///< For `pause`: when it ends by itself.
  std::uint64_t run = 0;         ///< For `stop`: one run's number, or 0 for all that is going or waiting.
  bool alone = false;            ///< For `trigger`: its success does not carry on to the jobs that are `after` it.
  /// In a cluster: how long it may wait for the job's owner to take it. By default, until a dead owner's jobs have
  /// moved.
  std::optional<Duration> timeout;
  std::string user;         ///< If it is set, the command reaches only that user's jobs.
  BackfillRequest request;  ///< For `backfill`, which the loop makes into a `begin_backfill` for each job.
  /// For `begin_backfill`. A `stop_backfill` with an `origin` stops only what that job's request began; one without,
  /// and a `stop` of all runs, go to the jobs downstream too unless `alone` is set.
  Backfill backfill;

  std::vector<NamedJob> additions;    ///< For `add`: all of them, or none.
  Duration shortest{};                ///< For `add`: how close together a job's runs may be.
  std::vector<std::string> removals;  ///< For `remove`, in the place of `job`: all of them, or none.
  bool if_there = false;              ///< Those of `removals` that are gone are passed over.
  bool operator==(const Command&) const = default;
};

/// A run that `stop` reached. It may have ended well just before.
struct EndedRun {
  std::uint64_t number = 0;
  Outcome outcome = Outcome::stopped;
  bool hook = false;  ///< The run had ended, and it was its hook that was stopped.
};

/// What became of one of the jobs that a command adds or removes.
struct JobReceipt {
  std::string job;
  std::optional<Instant> next;
  std::string zone;        ///< The name of the zone to show `next` in.
  bool unchanged = false;  ///< The same job had been added before.
};

struct CommandResult {
  /// The values are the command's exit status.
  enum class Status : std::uint8_t { done = 0, failed = 1, refused = 2 };
  Status status = Status::done;
  std::string message;  ///< Unless done, the cause.
  Reports reports;      ///< What is wrong with an added job's text.
  std::string job;
  std::optional<Instant> next;         ///< After `add` and `resume`.
  std::string zone;                    ///< The name of the zone to show `next` in.
  std::uint64_t run = 0;               ///< A triggered run's number, if it has begun.
  std::optional<Outcome> outcome;      ///< After a trigger that waited.
  std::vector<EndedRun> ended;         ///< After `stop`.
  std::vector<JobBackfill> backfills;  ///< Those that were begun or stopped, or that a dry run would begin.
  std::vector<Instant> dues;           ///< After a dry run: what the job that it named would run.

  std::vector<JobReceipt> receipts;  ///< After `add`, and after `remove` with `removals`; in their order.
  std::optional<std::size_t> fault;  ///< The position of the addition or removal that `message` is about.
  bool raced = false;                ///< Another node took a name in the same moment. It may have added the same job.

  [[nodiscard]] static CommandResult failure(std::string why) { return {Status::failed, std::move(why)}; }
  [[nodiscard]] static CommandResult refusal(std::string why) { return {Status::refused, std::move(why)}; }
};

/// Carries out a command and answers, on the reactor, once the change is stored.
using Submit = std::function<void(Command, std::function<void(CommandResult)>)>;

}  // namespace sched::runtime
