// What the parts of the loop work on together: the jobs, the journal, and the effects that they ask for.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "loop/job_table.hpp"
#include "loop/journal.hpp"
#include "sched/runtime/loop.hpp"

namespace sched::runtime {

/// The rows of added jobs that a store has handed over, on their way through the compiler.
struct AddedRows {
  struct Item {
    JobRow row;
    PackedJob text;  ///< The row's, in today's language.
    bool one_off = false;
    BindingPtr binding;  ///< Null if it has an error.
    std::string error;
  };
  std::uint64_t term = 0;
  std::vector<Item> items;
  std::vector<RunRecord> interrupted;
  Binder binder;  ///< That of their bindings.
};

/// What the parts cannot do themselves, since they do no I/O and nothing slow.
struct Effects {
  using Signal = std::function<void(Run&)>;

  std::vector<std::pair<Ticket, RunRequest>> starts;
  std::vector<std::pair<Ticket, Signal>> signals;
  std::vector<std::pair<Respond, CommandResult>> responses;
  std::vector<std::pair<Command, Respond>> forwards;     ///< For jobs that other nodes own.
  std::vector<std::pair<Command, Forwarding>> received;  ///< From other nodes.
  std::vector<AddedRows> to_compile;
};

/// A record that may give runs to the jobs that are after its job.
struct CarryOn {
  enum class Kind : std::uint8_t {
    occurrence,  ///< Of a job without fixed due times, whose followers have no other way to know of it.
    trigger,     ///< It has succeeded.
    claim,       ///< Of a rerun, which has yet to run.
    rerun,       ///< It has succeeded.
  };
  Slot slot{};
  Instant due;
  Kind kind = Kind::occurrence;
  bool catches_up = false;  ///< Of an occurrence.
};

struct Workspace {
  const Clock& clock;
  const Loop::Settings& settings;
  const bool durable;  ///< The plan's jobs have rows.
  const bool shared;

  JobTable jobs;
  Journal journal;
  Effects effects;
  Health health;
  /// The jobs that may have become quiet, and so can be released or forgotten.
  std::vector<Slot> touched;
  bool stopping = false;
  bool has_pipelines = false;  ///< Some job has had an `after`. Until then the gate costs nothing.
  std::vector<Slot> stirred;
  std::vector<CarryOn> carries;
  std::optional<Instant> started;  ///< When the first job of the latest load was started up.
  std::uint64_t tickets = 0;

  /// Tells the gate of a change to a job that has no record: to its definition, owner or pause, or to what it owes.
  void stir(Slot slot) {
    has_pipelines = has_pipelines || jobs[slot].has_upstreams();
    if (has_pipelines) stirred.push_back(slot);
  }
  [[nodiscard]] Ticket next_ticket() { return Ticket{++tickets}; }
  [[nodiscard]] Instant now() const { return std::chrono::floor<Duration>(clock.now()); }
  /// The same for all the jobs of a load, so that their runs at startup pair with each other.
  [[nodiscard]] Instant startup() {
    started = std::min(started.value_or(never), now());
    return *started;
  }
  void say(Event::Kind kind, std::string_view message) const {
    if (settings.log) settings.log({.kind = kind, .at = clock.now(), .message = message});
  }
  void respond(Respond to, CommandResult result) {
    if (to) effects.responses.emplace_back(std::move(to), std::move(result));
  }
  void fail(Respond to, std::string message, std::string_view job = {}) {
    respond(std::move(to),
            {.status = CommandResult::Status::failed, .message = std::move(message), .job = std::string{job}});
  }
  /// Responds once all that has been done so far is stored. With a `row`, it fails if that row's change is lost.
  void acknowledge(Respond to, CommandResult result, JobId row = {}) {
    journal.open().acknowledgements.push_back({std::move(to), std::move(result), row});
  }
  /// What a store is told of a job.
  [[nodiscard]] Definition definition(Slot slot, Binder& binder, Instant since) const {
    return {std::string{jobs[slot].name()}, binder.timing(jobs[slot].binding), jobs.link(slot).added, since};
  }
};

/// Puts whatever happens to an owned job's progress during its lifetime into the journal.
class ProgressChange {
 public:
  ProgressChange(Workspace& space, Slot slot);
  ProgressChange(const ProgressChange&) = delete;
  ~ProgressChange();

  /// For progress that came from the store: what that holds.
  void expect(Progress stored) const;
  void record(RunRecord record) const;

 private:
  [[nodiscard]] Change& change() const { return batch_->changes[entry_.activity->change_index]; }

  Workspace& space_;
  Entry& entry_;
  Batch* batch_ = nullptr;  ///< Null if no row holds the job's progress.
};

}  // namespace sched::runtime
