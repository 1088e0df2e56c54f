// Each job's calls of `on-failure`: which are made, and when those that fail are made again.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "loop/hooks.hpp"

namespace sched::runtime {

/// An alert is stored in the batch that stores its run's end, and stays until it succeeds or its hour is over. So a
/// crash may repeat the step that was going, but loses none.
class Alerts {
 public:
  /// What an alert is about.
  struct Subject {
    Slot slot;
    const BindingPtr& binding;
    const RunRecord& record;
    std::uint32_t rule;
  };

  Alerts(Workspace& space, Hooks& hooks) : space_(space), hooks_(hooks) {}

  /// A record has its outcome. `told` says that `skipping` has been called for it.
  void concluded(const Subject& subject, bool told = false);
  /// Of skips that have no record yet.
  void skipping(Slot slot, Instant due);
  /// Before the claim of a skip for an upstream. The count of skips is not stored, so a new owner looks it up in
  /// the recent records, and has the answer before that skip concludes.
  void recall_skips(Slot slot);
  void looked_up(const std::vector<LookupResult>& results);
  /// The record is `running`, with a detail and the output so far.
  void overdue(const Subject& subject);
  /// At a run's end: adds to its record the steps, output and failure of the alert that it has called while overdue.
  void add_overdue_alert(Slot slot, RunRecord& record);
  /// Takes over what a job's progress holds. `adopted` says that it comes from the store.
  void resume(Slot slot, ast::Box<AlertState> state, bool adopted);

  /// Calls the retries that are due.
  void tick();
  [[nodiscard]] Instant next_retry() const { return retries_.empty() ? never : retries_.begin()->first; }

  /// Whether a `notify`, a `mail` or a request waits to be tried again.
  [[nodiscard]] bool owe_message() const;
  [[nodiscard]] std::vector<AlertStatus> troubles() const;

 private:
  struct Retry {
    std::string job;
    std::uint64_t alert;
  };
  class StateChange;

  void raise_trouble(const Subject& subject, bool recorded);
  void raise(const Subject& subject, AlertState& state, Alert alert);
  void attempt(Slot slot, BindingPtr binding, Alert alert);
  void attempted(Slot slot, Alert& alert, const RunResult& result);
  /// Calls the job's alerts that are neither going nor waiting for their time.
  void start_owed(Slot slot);
  /// Null unless this scheduler owns the job, and it has any.
  [[nodiscard]] const AlertState* state_of(std::string_view job) const;

  Workspace& space_;
  Hooks& hooks_;
  std::multimap<Instant, Retry> retries_;
  std::set<std::uint64_t> tracked_;  ///< The alerts that are going, or among `retries_`.
  std::set<std::string, NameOrder> troubled_;
  std::map<std::pair<Slot, std::uint64_t>, RunResult> overdue_alerts_;  ///< By run, while that is going.
  std::uint64_t raised_ = 0;
};

}  // namespace sched::runtime
