// A job's definition tied to its start. Jobs that agree on both share one.
#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>

#include "sched/runtime/store.hpp"

namespace sched::runtime {

class Binding {
 public:
  Binding(const Job& job, Instant start, std::shared_ptr<const AddedJob> text);

  [[nodiscard]] const ast::Options& options() const { return spec->task->action.options; }

  // These two keep what they work out. Call them under the agenda's lock.
  /// The next due time. The first is the same for all the jobs that share the binding.
  [[nodiscard]] std::optional<Instant> due_after(Instant after, const Usage& used) const;
  /// State in memory seldom needs it.
  [[nodiscard]] const std::shared_ptr<const Timing>& timing() const;

  const std::shared_ptr<const JobSpec> spec;
  const Timeline timeline;
  const std::shared_ptr<const AddedJob> added;  ///< Null for a job of the plan.
  const bool runs_at_startup;

 private:
  friend class Binder;
  mutable std::optional<Instant> first_due_;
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
  using Key = std::pair<const JobSpec*, Instant>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const noexcept {
      return std::hash<const JobSpec*>{}(key.first) + static_cast<std::size_t>(key.second.time_since_epoch().count());
    }
  };
  std::unordered_map<Key, std::shared_ptr<const Binding>, KeyHash> shared_;
};

}  // namespace sched::runtime
