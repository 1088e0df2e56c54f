#include "loop/job_graph.hpp"

namespace sched::runtime {

bool JobGraph::link(Slot slot) {
  const Entry& entry = jobs_[slot];
  const bool waits = entry.current() && entry.has_upstreams();
  const auto old = links_.find(slot);
  if (old == links_.end() ? !waits : waits && old->second == entry.links()) return false;
  if (old != links_.end()) {
    for (const std::string& upstream : old->second.upstreams) {
      const auto found = downstreams_.find(upstream);
      found->second.erase(slot);
      if (found->second.empty()) downstreams_.erase(found);
    }
    links_.erase(old);
  }
  if (!waits) return true;
  links_.emplace(slot, entry.links());
  for (const std::string& upstream : entry.links().upstreams) downstreams_[upstream].insert(slot);
  return true;
}

const std::set<Slot>& JobGraph::downstreams(std::string_view job) const {
  static const std::set<Slot> none;
  const auto found = downstreams_.find(job);
  return found == downstreams_.end() ? none : found->second;
}

std::vector<Slot> JobGraph::chain_from(Slot first) const {
  std::unordered_map<Slot, std::size_t> unlisted_upstreams;
  std::vector<Slot> chain{first};
  for (std::size_t index = 0; index < chain.size(); ++index) {
    for (const Slot next : downstreams(chain[index])) {
      if (unlisted_upstreams[next]++ == 0 && next != first) chain.push_back(next);
    }
  }
  chain.resize(1);
  for (std::size_t index = 0; index < chain.size(); ++index) {
    for (const Slot next : downstreams(chain[index])) {
      if (--unlisted_upstreams[next] == 0 && next != first) chain.push_back(next);
    }
  }
  return chain;
}

}  // namespace sched::runtime
