// Finding the processes that descend from one step, wherever they have gone.
#pragma once

#include <set>
#include <unordered_map>
#include <vector>

#include "sched/os/process_list.hpp"

namespace sched::functions {

/// The sessions of a tree, each with a time at which it was known to be the tree's. Once a session has emptied its
/// number may go to another, none of whose members can have started by that time.
using KnownSessions = std::unordered_map<pid_t, Uptime>;

/// The machine's processes at one moment.
class ProcessTable {
 public:
  ProcessTable();

  /// If not, `find_groups` finds only the group that each known session began with.
  [[nodiscard]] bool complete() const { return complete_; }

  /// The process groups in which the tree has a live process. Brings `sessions` up to date.
  ///
  /// A tree starts in a new session, and a session can only be inherited or made. So a tree is made of whole sessions:
  /// the known ones, those with a marked process, and those of the children of any of their members.
  [[nodiscard]] std::set<pid_t> find_groups(ProcessMark mark, KnownSessions& sessions);

 private:
  Uptime taken_ = uptime();
  bool complete_ = false;
  std::unordered_map<pid_t, std::vector<ProcessInfo>> members_;   ///< By session.
  std::unordered_map<pid_t, std::vector<pid_t>> child_sessions_;  ///< By parent.
  std::unordered_map<ProcessMark, std::vector<pid_t>> marked_sessions_;
};

}  // namespace sched::functions
