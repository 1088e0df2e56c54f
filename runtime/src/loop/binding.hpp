// A job's definition tied to its start. Jobs that agree on both share one.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sched/compact/flat_index.hpp"
#include "sched/compact/shared.hpp"
#include "sched/compact/small_text.hpp"
#include "sched/runtime/store.hpp"

namespace sched::runtime {

inline constexpr Instant never = Instant::max();

class Binding {
 public:
  Binding(const Job& job, Instant start, std::shared_ptr<const AddedJob> text);

  [[nodiscard]] const Task& options() const { return *spec->task; }

  // These keep what they work out. Call them under the agenda's lock.
  /// The next due time, or `never`. The first is the same for all the jobs that share the binding.
  [[nodiscard]] Instant due_after(Instant after, const Usage& used) const;
  /// That of `timing`. State in memory seldom needs it.
  [[nodiscard]] std::uint64_t hash() const;
  /// Written out anew at each call, since it is several times the size of all the rest.
  [[nodiscard]] std::shared_ptr<const Timing> timing() const;

  const std::shared_ptr<const JobSpec> spec;
  const Timeline timeline;
  const std::shared_ptr<const AddedJob> added;  ///< Null for a job of the plan.
  const bool runs_at_startup;

 private:
  friend class Binder;
  static constexpr Instant unknown = Instant::min();
  mutable bool hashed_ = false;
  mutable std::uint64_t hash_ = 0;
  mutable Instant first_due_ = unknown;
};

/// Makes the bindings of one load, sharing those that can be.
class Binder {
 public:
  [[nodiscard]] Shared<Binding> bind(const Job& job, Instant start);
  /// Gives `binding`, which is that of the job `name`, another start.
  void move(Shared<Binding>& binding, std::string_view name, Instant start);
  /// What a store is told of the job `name`.
  [[nodiscard]] Definition definition(std::string_view name, const Shared<Binding>& binding, Instant since);

 private:
  /// Written out once for all the jobs that share the binding.
  [[nodiscard]] std::shared_ptr<const Timing> timing(const Shared<Binding>& binding);
  [[nodiscard]] std::optional<std::uint32_t> find(const std::shared_ptr<const JobSpec>& spec, Instant start) const;

  FlatIndex index_;
  std::vector<Shared<Binding>> shared_;
  std::vector<std::shared_ptr<const Timing>> timings_;  ///< Of `shared_`, as far as they were asked for.
};

}  // namespace sched::runtime
