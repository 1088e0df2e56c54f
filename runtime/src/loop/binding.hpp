// A job's definition tied to its start. Jobs that agree on both share one.
#pragma once

#include <map>
#include <memory>
#include <utility>

#include "sched/runtime/store.hpp"

namespace sched::runtime {

class Binding {
 public:
  Binding(const Job& job, Instant start, std::shared_ptr<const AddedJob> text)
      : spec(job.spec), timeline(job.timeline(start)), added(std::move(text)) {}

  [[nodiscard]] const ast::Options& options() const { return spec->task->action.options; }
  /// Worked out on first use, since state in memory seldom needs it. Call under the agenda's lock.
  [[nodiscard]] const std::shared_ptr<const Timing>& timing() const;

  const std::shared_ptr<const JobSpec> spec;
  const Timeline timeline;
  const std::shared_ptr<const AddedJob> added;  ///< Null for a job of the plan.

 private:
  friend class Binder;
  mutable std::shared_ptr<const Timing> timing_;
};

/// Makes the bindings of one load, sharing those that can be.
class Binder {
 public:
  [[nodiscard]] std::shared_ptr<const Binding> bind(const Job& job, Instant start);
  /// `binding` with another start.
  [[nodiscard]] std::shared_ptr<const Binding> move(const std::string& name,
                                                    const std::shared_ptr<const Binding>& binding, Instant start);

 private:
  std::map<std::pair<const JobSpec*, Instant>, std::shared_ptr<const Binding>> shared_;
};

}  // namespace sched::runtime
