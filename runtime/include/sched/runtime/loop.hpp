// The event loop: waits for the next due time, claims each run in the store, then starts it. It knows no syntax.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sched/runtime/carry_over.hpp"
#include "sched/runtime/clock.hpp"
#include "sched/runtime/event.hpp"
#include "sched/runtime/live_run.hpp"
#include "sched/runtime/runner.hpp"
#include "sched/runtime/store_reader.hpp"

namespace sched::runtime {

enum class JobState : std::uint8_t { scheduled, running, paused, finished };

/// What holds back the first of a job's waiting runs.
enum class Obstacle : std::uint8_t { none, previous_run, place, store, scheduler, upstream, pool };

/// A run that waits for the jobs that it is `after`.
struct HeldRun {
  std::string job;
  Instant due;
  std::vector<std::string> awaited;  ///< The first few of them that have not ended.
};
inline constexpr std::size_t most_held_in_health = 100;

struct JobStatus {
  std::string name;
  std::shared_ptr<const Timeline> timeline;  ///< Coming runs are `timeline->after(last_due, used)`.
  Duration jitter{};
  std::optional<std::uint64_t> seed;  ///< As in Recurrence.
  Instant last_due;
  Usage used;
  std::optional<Instant> next;
  JobState state = JobState::scheduled;
  bool paused = false;  ///< Also while a run is going.
  bool added = false;
  std::size_t waiting = 0;  ///< Runs that are due or triggered, and wait for a place or for the run before them.
  Obstacle waits_for = Obstacle::none;
  std::optional<Instant> paused_until;
  std::optional<Instant> waiting_due;  ///< Of the first run that waits.
  bool one_off = false;                ///< As in AddedJob.
  std::vector<HeldRun> held;           ///< These count among `waiting`.
  std::shared_ptr<const Links> links;  ///< Null unless it has upstreams, and a scheduler that knows them is up.
  std::string user;                    ///< Empty for the scheduler's own.
  std::vector<std::string> pools;      ///< Those in which a run waits for a place.
  std::vector<Backfill> backfills;
  bool has_history = false;
  PackedJob text;  ///< Of an added job. Its params are for the owner alone.

  /// Needs a `timeline`.
  [[nodiscard]] Recurrence recurrence() const { return {timeline->schedule(), jitter, seed}; }
};

/// Counts of times, by the first of `bounds` that each is within.
struct Histogram {
  std::array<double, 8> bounds{};  ///< In seconds.
  std::array<std::uint64_t, 9> counts{};
  double seconds = 0;

  void add(std::chrono::duration<double> time) {
    ++counts.at(static_cast<std::size_t>(std::ranges::lower_bound(bounds, time.count()) - bounds.begin()));
    seconds += time.count();
  }
};

/// Since the loop was made.
struct Health {
  Instant since;
  std::size_t jobs = 0;
  std::size_t running = 0;
  bool starting = true;  ///< The store has not answered the first load, so some jobs are not there yet.
  bool stopping = false;
  std::optional<std::string> store_failure;
  std::vector<std::string> unusable;  ///< Added jobs that need a name which the plan no longer defines.
  std::vector<AlertStatus> alerts;    ///< Of the jobs with an alert that fails, or a run that is overdue.
  std::vector<HeldRun> held;          ///< Of the first `most_held_in_health` jobs that have any, the first.
  bool store_refused = false;         ///< The first commit failed for good, or the state was upgraded: it has stopped.
  std::uint64_t revision = 0;         ///< Grows whenever a job or its history has changed.
  std::array<std::uint64_t, outcome_count> outcomes{};  ///< Occurrences, by Outcome.
  std::uint64_t cut_short = 0;                          ///< Runs that did not end within the grace of a stop.

  /// From due time to start, of the runs that were neither triggered nor caught up.
  Histogram lateness{{0.0005, 0.001, 0.005, 0.025, 0.1, 1, 10, 60}};
  Histogram durations{{0.1, 1, 10, 60, 300, 1800, 3600, 21600}};

  [[nodiscard]] std::uint64_t count(Outcome outcome) const { return outcomes[static_cast<std::size_t>(outcome)]; }
  [[nodiscard]] bool any_failed() const { return count(Outcome::failed) + count(Outcome::timed_out) > 0; }
};

/// Every member may be called from any thread. The loop itself lives on the reactor.
class Loop {
 public:
  struct Settings {
    std::size_t max_running = 1024;
    /// Commit and compile on threads of the loop's own. Otherwise on the reactor, so that a test's every step is
    /// repeatable.
    bool threads = true;
    /// Only triggered runs start, and the loop is idle whenever none is going.
    bool triggers_only = false;
    Log log;
    /// Checks an added job's text. A job that it gives no name is named by the loop.
    std::function<std::optional<Job>(const AddedJob&, Reports&)> compile;
    /// The warnings about the schedule of a job that is being added. It is not `thorough` for one of a batch.
    std::function<Reports(const AddedJob&, const JobSpec&, Instant now, bool thorough)> lint;
    Restore restore;
    /// For a stored added job: the text that means today what it meant when it was stored.
    std::function<AddedJob(const AddedJob&, const Timing&)> respell;
    /// Called on the reactor whenever `idle` becomes true.
    std::function<void()> on_idle;
    /// Called on the reactor at each renewal of a lease, with the time by which this node's runs must be dead.
    std::function<void(SteadyTime)> on_lease;
  };

  Loop(Reactor& reactor, Clock& clock, Store& store, Runner& runner, Settings settings);
  ~Loop();

  enum class Load : std::uint8_t {
    add,      ///< Beside the jobs that are there. A name in use edits that job, or starts it over if it is done.
    replace,  ///< The whole plan. Added jobs stay.
    fresh,    ///< As `replace`, and each job starts over.
  };
  /// Nothing runs before the first load. A large one holds up no run: it is taken in slices.
  /// For `add`, returns the names that the jobs got.
  std::vector<std::string> load(Jobs jobs, Load how);
  /// Moves every job to newer zone files.
  void rezone(const std::shared_ptr<const ZoneDatabase>& zones);
  /// Compiles every added job again. One that has errors by now goes on with what it had.
  void recompile_added();

  /// `respond` is called on the reactor, once the change is stored.
  void submit(Command command, std::function<void(CommandResult)> respond);
  /// Takes a job of the plan out, as a load without it would. False if there is none, or it is done.
  bool unload(const std::string& name);

  /// Starts no more runs. Those that are going get `grace`, then TERM and KILL. A later call cuts the grace short.
  void stop(Duration grace);
  /// Nothing is running, all is stored, and either no job has an occurrence left or the loop was stopped.
  [[nodiscard]] bool idle() const;

  /// The jobs that this scheduler owns: all of them, unless the store is shared.
  /// With `wanted`, only those whose names pass it. It is called under the loop's lock.
  [[nodiscard]] std::vector<JobStatus> jobs(const std::function<bool(std::string_view)>& wanted = {}) const;
  [[nodiscard]] std::optional<JobStatus> job(const std::string& name) const;
  /// What a job does, whichever node owns it. Null for an added job that another node has.
  [[nodiscard]] std::shared_ptr<const Task> task(const std::string& job) const;
  /// The names of the jobs that are `after` it, whichever nodes own them.
  [[nodiscard]] std::vector<std::string> downstreams(const std::string& job) const;
  /// A job as it was loaded or added, whichever node owns it. Of added jobs, a cluster's node knows only its own.
  [[nodiscard]] std::optional<Job> definition(const std::string& name) const;
  [[nodiscard]] Health health() const;
  /// The pools in which this scheduler holds or wants a place.
  [[nodiscard]] std::vector<PoolLoad> pools() const;
  /// The records of the runs that are going here, as far as they have come, with no output.
  [[nodiscard]] std::vector<RunRecord> going() const;
  /// Null unless that run is going here.
  [[nodiscard]] std::shared_ptr<LiveRun> live_run(const std::string& job, std::uint64_t number) const;

 private:
  class Driver;
  std::shared_ptr<Driver> driver_;
};

}  // namespace sched::runtime
