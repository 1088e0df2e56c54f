#include "guard/process_table.hpp"

#include <algorithm>
#include <csignal>
#include <utility>

namespace sched::functions {

ProcessTable::ProcessTable() {
  const auto processes = list_processes();
  if (!processes) return;
  complete_ = true;
  for (const ProcessInfo& process : *processes) {
    // No tree is in init's session or group, or in one outside this namespace. To `kill`, their numbers mean others.
    if (process.session <= 1 || process.group <= 1) continue;
    members_[process.session].push_back(process);
    child_sessions_[process.parent].push_back(process.session);
    marked_sessions_[process.mark].push_back(process.session);
  }
}

std::set<pid_t> ProcessTable::find_groups(ProcessMark mark, KnownSessions& sessions) {
  std::set<pid_t> groups;
  if (!complete_) {
    std::erase_if(sessions, [](const auto& session) { return kill(-session.first, 0) != 0; });
    for (const auto& session : sessions) groups.insert(session.first);
    return groups;
  }

  std::vector<pid_t> pending = marked_sessions_[mark];
  for (const auto& session : std::exchange(sessions, {})) {
    const auto was_there = [&session](const ProcessInfo& member) { return member.started <= session.second; };
    if (std::ranges::any_of(members_[session.first], was_there)) pending.push_back(session.first);
  }
  while (!pending.empty()) {
    const pid_t session = pending.back();
    pending.pop_back();
    if (!sessions.emplace(session, taken_).second) continue;
    for (const ProcessInfo& member : members_[session]) {
      if (!member.exited) groups.insert(member.group);
      const std::vector<pid_t>& children = child_sessions_[member.pid];
      pending.insert(pending.end(), children.begin(), children.end());
    }
  }
  return groups;
}

}  // namespace sched::functions
