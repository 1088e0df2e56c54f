// What an edit does to a job's action and options. No value that may be a secret is shown.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sched/job/job.hpp"

namespace sched {

struct TaskChange {
  std::string part;  ///< `action`, `timeout`, `with days`, `env TOKEN`, `function pack`, `after`, `uses`, …
  /// Nothing on a side that lacks the part. The two are alike if the change is in what is not shown.
  std::optional<std::string> before;
  std::optional<std::string> after;
};

/// Compares the tasks of two plans, and works out once what many have in common.
class TaskComparer {
 public:
  [[nodiscard]] const std::vector<TaskChange>& changes(const Task& before, const Task& after);

 private:
  struct ScopeChanges {
    std::vector<TaskChange> parts;  ///< Variables, the folder and the user.
    bool reach_actions = false;     ///< The defaults or the functions differ.
  };
  [[nodiscard]] const ScopeChanges& scope_changes(const Scope& before, const Scope& after);

  std::map<std::pair<const Scope*, const Scope*>, ScopeChanges> scopes_;
  std::optional<bool> same_functions_;
  std::pair<const Task*, const Task*> latest_;
  std::vector<TaskChange> changes_;  ///< Of those.
};

}  // namespace sched
