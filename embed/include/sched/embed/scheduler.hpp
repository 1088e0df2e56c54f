// A scheduler inside a C++ program: the same one that `sched run` is.
//
//   sched::Scheduler scheduler;
//   scheduler.define("greet", [](const sched::Call& call) { call.print("hello"); });
//   scheduler.plan("every 1 s 3 times do greet");
//   scheduler.wait();
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "sched/functions/host.hpp"
#include "sched/functions/log.hpp"
#include "sched/plan/plan.hpp"
#include "sched/runtime/loop.hpp"
#include "sched/runtime/output.hpp"

namespace sched {

using functions::Call;
using functions::HostFunction;

/// Text that was refused, so that nothing changed. `what()` has every error with its line and caret.
class PlanError : public std::runtime_error {
 public:
  explicit PlanError(Reports reports);
  [[nodiscard]] const Reports& reports() const { return *reports_; }

 private:
  std::shared_ptr<const Reports> reports_;
};

struct SchedulerOptions {
  /// `:memory:`, the path of an SQLite file, or a postgresql:// URL.
  std::string state = ":memory:";
  /// For rules that name none. By default that of `TZ`, else the system's; in a cluster, the cluster's.
  std::string zone;
  /// How many runs may go at once. By default as many as the limit on open files has room for.
  std::size_t max_running = 0;
  /// Takes the scheduler's events. Without it, or if it throws, they go to standard error.
  runtime::Log log;
  /// Takes the jobs' output, which otherwise goes to standard output and error. It must outlive the scheduler.
  runtime::Output* output = nullptr;
  /// Of the log on standard error.
  functions::LogStyle style;
  /// That log also has a line for the start and end of each run that goes well.
  bool log_every_run = false;
  /// Adopt and reap orphaned processes. Only for a program that starts no child of its own.
  bool reap_orphans = false;
  /// In a cluster: retire the jobs of another plan that the schema holds, and change its zone to `zone` if that is set.
  bool replace_plan = false;
  /// The cap on all the output that history keeps, in bytes.
  std::uint64_t max_output = runtime::default_max_output;

  // For a program that does as the command does.

  /// Where the plan is read from. A cluster knows it by that too.
  std::string plan_paths;
  /// Called by `load`. If it throws, nothing is loaded.
  std::function<void(const plan::Plan&, runtime::Store&)> before_load;
  /// Called on any thread, when a state file that was deleted or replaced has been put back.
  std::function<void()> on_state_restored = [] {};
  /// No job runs by its schedule, and the scheduler is done whenever no triggered run is going.
  bool triggers_only = false;
};

struct AddOptions {
  std::string zone;  ///< For a phrase that names none. By default the scheduler's.
  NameMap<std::string> params;
  Duration shortest{};  ///< A phrase with runs closer together than this is refused.
};

/// Jobs run from the moment they are planned. Every member may be called from any thread, and all but `wait` and the
/// destructor from inside a job.
class Scheduler {
 public:
  /// On a thread of its own. Throws runtime::StoreError for state that cannot be opened, and std::runtime_error for
  /// an unknown zone.
  explicit Scheduler(SchedulerOptions options = {});
  /// On the host's context, which any number of threads may run, and which must outlive the scheduler. The context
  /// has work for as long as the scheduler lives.
  explicit Scheduler(asio::io_context& context, SchedulerOptions options = {});
  /// Ends the runs that are still going, within seconds; `stop` and `wait` first to let them end. On a host's context,
  /// call it from `when_done`, or while the context is not running.
  ~Scheduler();
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  /// Makes `name` a step for the texts that are planned afterwards.
  void define(const std::string& name, HostFunction function);

  /// Adds jobs, sets and functions, and returns the jobs' names. A name in use edits that job. Throws PlanError.
  std::vector<std::string> plan(std::string_view text);
  /// Plans a job from parts, so `phrase` may be anybody's: it is read as a schedule and nothing else. A name in use
  /// edits that job. Throws PlanError, whose first report has a `message` and a `hint` for the phrase's author.
  void add(const std::string& name, std::string_view phrase, HostFunction callable, const AddOptions& options = {});
  /// Clears what was planned and adds `text`, in one step. Jobs that keep their names keep their starts and counts,
  /// and runs that are going are left alone. Throws PlanError.
  void replace(std::string_view text);
  /// False if there is no such job, or it has no run left.
  bool remove(const std::string& name);

  /// Begins a backfill, as `sched backfill` does, and returns once it is stored: the job's part, then those of the jobs
  /// downstream. Throws std::runtime_error if it is refused. On a host's context another thread must run that.
  std::vector<runtime::JobBackfill> backfill(const std::string& job, const runtime::BackfillRequest& request);
  /// How far the job's backfills have come: those that are going and the last few, oldest first.
  [[nodiscard]] std::vector<runtime::Backfill> backfills(const std::string& job) const;
  /// Also those that it carried on to. False if none was going. It waits and throws as `backfill` does.
  bool stop_backfill(const std::string& job);

  /// Returns when all jobs are done, or the scheduler has stopped: true unless a run failed or timed out. It also waits
  /// until standard output and error have taken all that was written; after `stop`, only while their reader goes on.
  /// On a host's context another thread must run it. Throws runtime::StoreError if a database refused the scheduler.
  bool wait();
  /// Calls `handler` once, on the scheduler's context, when all jobs are done or the scheduler has stopped.
  void when_done(std::function<void()> handler);
  /// Starts no more runs. Those that are going get `grace`, then TERM and KILL. A second call ends the grace.
  void stop(Duration grace = std::chrono::seconds{30});

  // For a program that does as the command does: loads files, and serves requests about its jobs.

  /// What `plan::load` needs in order to check text for this scheduler, as of now.
  [[nodiscard]] plan::Settings settings() const;
  /// They look up jobs in the scheduler, which must outlive them.
  [[nodiscard]] plan::Definitions definitions() const;
  /// The zone that a scheduler with these options would give to rules that name none. It may ask the database.
  [[nodiscard]] static Zone default_zone(const SchedulerOptions& options, const ZoneDatabase& zones);
  /// A plan with no error, and the database in which its zones were looked up.
  void load(plan::Plan plan, const std::shared_ptr<const ZoneDatabase>& zones, runtime::Loop::Load how);
  /// Why the last attempt to load the plan's files again left the old plan in place; nothing if it did not.
  [[nodiscard]] std::optional<Report> refused_reload() const;
  void set_refused_reload(std::optional<Report> cause);
  /// Adds to the scheduler's log.
  void say(runtime::Event::Kind kind, std::string_view message) const;
  [[nodiscard]] runtime::Loop& loop() const;
  [[nodiscard]] runtime::StoreReader& reader() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sched
