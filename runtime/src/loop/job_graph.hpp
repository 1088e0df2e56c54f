// Which jobs are `after` which: all that this node knows, whoever owns them.
#pragma once

#include <set>
#include <unordered_map>
#include <vector>

#include "loop/job_table.hpp"

namespace sched::runtime {

class JobGraph {
 public:
  explicit JobGraph(const JobTable& jobs) : jobs_(jobs) {}

  /// Takes the job's upstreams from its task, or takes it out if it is gone. False if nothing has changed.
  bool link(Slot slot);

  /// The jobs that name it in their `after`.
  [[nodiscard]] const std::set<Slot>& downstreams(std::string_view job) const;
  [[nodiscard]] const std::set<Slot>& downstreams(Slot slot) const { return downstreams(jobs_[slot].name()); }
  /// The job and all that are downstream of it, each after its upstreams.
  [[nodiscard]] std::vector<Slot> chain_from(Slot first) const;

 private:
  const JobTable& jobs_;
  std::unordered_map<Slot, Links> links_;
  NameMap<std::set<Slot>> downstreams_;
};

}  // namespace sched::runtime
