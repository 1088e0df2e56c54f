#include "loop/job_graph.hpp"

namespace sched::runtime {

bool JobGraph::link(Slot slot, const std::shared_ptr<const Task>& task) {
  const bool waits = task && !task->links().upstreams.empty();
  const auto old = links_.find(slot);
  if (old == links_.end() ? !waits : waits && old->second == task->links()) return false;
  if (old != links_.end()) {
    for (const std::string& upstream : old->second.upstreams) {
      const auto found = downstreams_.find(upstream);
      found->second.erase(slot);
      if (found->second.empty()) downstreams_.erase(found);
    }
    links_.erase(old);
  }
  if (!waits) return true;
  links_.emplace(slot, task->links());
  for (const std::string& upstream : task->links().upstreams) downstreams_[upstream].insert(slot);
  return true;
}

const std::set<Slot>& JobGraph::downstreams(std::string_view job) const {
  static const std::set<Slot> none;
  const auto found = downstreams_.find(job);
  return found == downstreams_.end() ? none : found->second;
}

}  // namespace sched::runtime
