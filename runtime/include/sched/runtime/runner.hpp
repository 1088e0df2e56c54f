// Carries out one run of a job's action: its steps, timeout and retries. Lives on the reactor.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "sched/job/job.hpp"
#include "sched/runtime/alert.hpp"
#include "sched/runtime/event.hpp"
#include "sched/runtime/record.hpp"

namespace sched::runtime {

class Clock;
class LiveRun;
class Output;
class Reactor;
class Registry;

struct RunRequest {
  std::string job;
  std::uint64_t number = 0;
  Instant due;
  std::shared_ptr<const JobSpec> spec;
  std::uint32_t rule = 0;  ///< Gives the preset and the zone.

  /// What an `on-success` or `on-failure` action is told. It has one attempt, under the job's timeout.
  struct Hook {
    Outcome outcome = Outcome::ok;  ///< `running` for a run that is overdue.
    std::string output;
    std::string detail;
    AlertKind kind = AlertKind::report;
    std::uint64_t unreported = 0;
    std::shared_ptr<Delivery> delivery;  ///< If it is set, the run reads it and adds to it.

    [[nodiscard]] bool is_on_success() const { return outcome == Outcome::ok && kind != AlertKind::recovery; }
    [[nodiscard]] std::string_view outcome_word() const {
      return outcome == Outcome::running ? "overdue" : to_string(outcome);
    }
    /// The last 8 KiB, without NUL bytes.
    [[nodiscard]] std::string output_tail() const;
  };
  /// If set, the action to run is `on-success` or `on-failure`.
  std::optional<Hook> hook;
  /// The scope's, with its files read. The runner sets them at each attempt.
  Variables variables;
  /// The runner also sets this, if the job has a user that the scheduler must switch to.
  std::shared_ptr<const Account> account;

  enum class Rest : std::uint8_t { begins, ends };
  /// Hears of each wait for a retry. If it is set, the next attempt also waits for `Run::resume`.
  std::function<void(Rest)> on_rest;

  ast::Params params;   ///< If there are any, they stand in the place of the rule's preset.
  ast::Params results;  ///< For a hook, those of its run. They win over all other params.
  Instant start;        ///< Of the job.
  PackedJob added;      ///< Of a job in parts, whose task has only the names of its params.
  /// If set, the run keeps its output and steps there, where others can watch them.
  std::shared_ptr<LiveRun> live;
  bool one_off = false;  ///< As in AddedJob.
  /// Hears that `live` has changed, once after each `LiveRun::checkpoint`.
  std::function<void()> on_progress;
  /// Hears that the run has gone on for its `overdue`, with a detail and the output so far.
  std::function<void(RunResult)> on_overdue;

  [[nodiscard]] const Scope& scope() const { return *spec->task->scope; }
  /// In its rule's zone.
  [[nodiscard]] std::string due_text() const { return spec->schedule->zone(rule).iso(due); }
  /// The job's occurrences on either side of `due`, written likewise. Each is empty if the schedule names none.
  [[nodiscard]] std::pair<std::string, std::string> interval_texts() const;
};

/// Destroying one that has not ended kills what it started, and it never reports.
class Run {
 public:
  virtual ~Run() = default;

  enum class Force : std::uint8_t {
    terminate,  ///< TERM now and KILL 10 s later.
    kill,
  };
  /// No further step or attempt starts, and the run ends as `interrupted` with `reason` as its detail.
  virtual void stop(Force force, const std::string& reason) = 0;
  /// Begins the attempt that is due, after a rest has ended.
  virtual void resume() = 0;
  /// This attempt is the last. A run that waits for another ends as the one before did.
  virtual void forgo_retries() = 0;
};

class Runner {
 public:
  virtual ~Runner() = default;

  /// Never blocks. `done` is called once, never from inside `start` or `stop`, and may destroy the Run.
  [[nodiscard]] virtual std::unique_ptr<Run> start(RunRequest request, std::function<void(RunResult)> done) = 0;
};

/// A run keeps the records of this many steps: the first half and the last.
inline constexpr std::size_t kept_steps = 100;

/// The wait after the failure of `attempt`, which counts from 1.
[[nodiscard]] Duration retry_wait(const ast::Retry& retry, std::uint32_t attempt);

/// All four must outlive the runner, and the runner its runs. `log` hears of each retry.
[[nodiscard]] std::unique_ptr<Runner> make_runner(Reactor& reactor, Clock& clock, const Registry& registry,
                                                  Output& output, Log log = {});

}  // namespace sched::runtime
