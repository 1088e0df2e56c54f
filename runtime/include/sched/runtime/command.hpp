// The changes that can be asked of a live scheduler, by a command, the page, a job or a host program.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "sched/job/job.hpp"
#include "sched/runtime/record.hpp"

namespace sched::runtime {

struct Command {
  enum class Kind : std::uint8_t { add, remove, pause, resume, trigger };
  Kind kind = Kind::trigger;
  std::string job;        ///< For `add`, empty: the text names the job, or a name is made up.
  AddedJob added;         ///< For `add`.
  bool replace = false;   ///< For `add`.
  bool wait = false;      ///< For `trigger`: answer when the run has ended.
  bool from_job = false;  ///< For `trigger`: a step asks for it, so a pause holds it back.
  bool operator==(const Command&) const = default;
};

struct CommandResult {
  /// The values are the command's exit status.
  enum class Status : std::uint8_t { done = 0, failed = 1, refused = 2 };
  Status status = Status::done;
  std::string message;  ///< Unless done, the cause.
  Reports reports;      ///< What is wrong with an added job's text.
  std::string job;
  std::optional<Instant> next;     ///< After `add` and `resume`.
  std::string zone;                ///< The name of the zone to show `next` in.
  std::uint64_t run = 0;           ///< A triggered run's number, if it has begun.
  std::optional<Outcome> outcome;  ///< After a trigger that waited.
};

/// Carries out an order and answers, on the reactor, once the change is stored.
using Submit = std::function<void(Command, std::function<void(CommandResult)>)>;

}  // namespace sched::runtime
