// A job's definition tied to its start. Jobs that agree on both share one.
#pragma once

#include <memory>
#include <vector>

#include "sched/compact/flat_index.hpp"
#include "sched/runtime/store.hpp"

namespace sched::runtime {

inline constexpr Instant never = Instant::max();

class Binding {
 public:
  Binding(const Job& job, Instant start, std::shared_ptr<const AddedJob> text);

  [[nodiscard]] const ast::Options& options() const { return spec->task->action.options; }

  // These two keep what they work out. Call them under the agenda's lock.
  /// The next due time, or `never`. The first is the same for all the jobs that share the binding.
  [[nodiscard]] Instant due_after(Instant after, const Usage& used) const;
  /// State in memory seldom needs it.
  [[nodiscard]] const std::shared_ptr<const Timing>& timing() const;

  const Shared<JobSpec> spec;
  const Timeline timeline;
  const std::shared_ptr<const AddedJob> added;  ///< Null for a job of the plan.
  const bool runs_at_startup;

 private:
  friend class Binder;
  static constexpr Instant unknown = Instant::min();
  mutable Instant first_due_ = unknown;
  mutable std::shared_ptr<const Timing> timing_;
};

/// Makes the bindings of one load, sharing those that can be.
class Binder {
 public:
  [[nodiscard]] Shared<Binding> bind(const Job& job, Instant start);
  /// Gives `binding`, which is that of the job `name`, another start.
  void move(Shared<Binding>& binding, std::string_view name, Instant start);

 private:
  FlatIndex index_;
  std::vector<Shared<Binding>> shared_;
};

}  // namespace sched::runtime
