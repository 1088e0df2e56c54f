// Jobs that come in parts: a schedule, params, and a function or an action. No part is ever read as another.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "sched/plan/plan.hpp"

namespace sched::plan {

/// For one state of a plan. The jobs that it makes share their schedules and tasks, and so a task has only the names of
/// its job's params: a run takes the values from the AddedJob. Safe to use from many threads.
class PartsCompiler {
 public:
  PartsCompiler(Settings settings, Definitions definitions);

  /// The job has no name. Nothing if any of the `reports` that it adds is an error.
  [[nodiscard]] std::optional<Job> compile(const AddedJob& added, Reports& reports);
  /// Of its schedule and zone alone. Null if they are refused.
  [[nodiscard]] std::shared_ptr<const Schedule> schedule(const AddedJob& added, Reports& reports) const;
  [[nodiscard]] const std::shared_ptr<const ZoneDatabase>& zones() const;

 private:
  class Schedules;

  [[nodiscard]] std::shared_ptr<const Task> task(const AddedJob& added, Reports& reports);
  [[nodiscard]] std::shared_ptr<const Task> make_task(const AddedJob& added, Reports& reports) const;

  std::shared_ptr<Schedules> schedules_;  ///< Each task's scope holds it too.
  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<const Task>> tasks_;
};

}  // namespace sched::plan
