// Turns text and parts into jobs for the loop, and keeps them on the zone files and calendars that are there now.
#pragma once

#include "calendar_keeper.hpp"
#include "sched/functions/library.hpp"
#include "sched/plan/parts.hpp"

namespace sched::embed {

using Zones = std::shared_ptr<const ZoneDatabase>;

/// From any thread. The members that Scheduler also has are described there.
class Planner {
 public:
  struct Neighbours {
    const SchedulerOptions& options;
    functions::Console& console;
    EventLog& log;
    runtime::Store& store;
    functions::Library& library;
    runtime::Loop& loop;  ///< Need not have been constructed yet.
  };
  Planner(const Neighbours& neighbours, Zones zones, Zone zone)
      : around_(neighbours), zones_(std::move(zones)), zone_(std::move(zone)) {}

  [[nodiscard]] Zones zones() const;
  [[nodiscard]] plan::Settings settings() const;
  [[nodiscard]] plan::Definitions definitions(int depth = 0) const;
  [[nodiscard]] const CalendarKeeper& calendars() const { return calendars_; }

  void define(const std::string& name, HostFunction function);
  std::vector<std::string> load_text(std::string_view text, runtime::Loop::Load how);
  void load(plan::Plan plan, const Zones& zones, runtime::Loop::Load how);
  void add(const std::string& name, std::string_view phrase, HostFunction callable, const AddOptions& options);
  /// Loads an empty plan if none has been loaded, so that the added jobs that the state holds run.
  void ensure_started();
  /// For the loop.
  [[nodiscard]] std::optional<Job> compile(const AddedJob& added, Reports& reports);
  /// Once this returns, no change to a file reaches the loop.
  void stop();

 private:
  [[nodiscard]] std::optional<Job> find_job(const std::string& name, int depth) const;
  [[nodiscard]] std::shared_ptr<plan::PartsCompiler> parts_compiler();
  /// Once the zones, the definitions or the host's functions have changed.
  void renew_compiler();
  std::vector<std::string> load_plan(plan::Plan plan, const Zones& zones, runtime::Loop::Load how);
  std::vector<std::string> load_jobs(Jobs jobs, const Zones& used, runtime::Loop::Load how);
  void follow_zones(const Zones& zones);
  void upgrade_zones();

  const Neighbours around_;
  std::mutex plan_mutex_;  ///< One text at a time, so that each sees the definitions of the one before.
  bool has_plan_ = false;
  std::atomic<std::size_t> planned_ = 0;
  std::atomic<bool> upgraded_ = false;

  mutable std::mutex mutex_;  ///< For the four below. Never held during a call to the loop.
  Zones zones_;
  std::size_t zone_files_followed_ = 0;
  Zone zone_;
  plan::Definitions definitions_;

  std::mutex compiler_mutex_;
  std::shared_ptr<plan::PartsCompiler> compiler_;  ///< Null until it is needed.
  FileFollower zone_files_{"zone files", around_.log, [this] { upgrade_zones(); }};
  CalendarKeeper calendars_{around_.log, [this] { around_.loop.recompile_added(); }};
};

}  // namespace sched::embed
