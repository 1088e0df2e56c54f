// Which jobs are `after` which: all that this node knows, whoever owns them.
#pragma once

#include <memory>
#include <set>
#include <string_view>
#include <unordered_map>

#include "loop/entry.hpp"
#include "sched/text/names.hpp"

namespace sched::runtime {

class JobGraph {
 public:
  /// Takes the job's upstreams from its task. Null takes it out. False if nothing has changed.
  bool link(Slot slot, const std::shared_ptr<const Task>& task);

  /// The jobs that name it in their `after`.
  [[nodiscard]] const std::set<Slot>& downstreams(std::string_view job) const;
  [[nodiscard]] bool has_downstreams(std::string_view job) const { return downstreams_.contains(job); }
  [[nodiscard]] bool empty() const { return downstreams_.empty(); }

 private:
  std::unordered_map<Slot, Links> links_;
  NameMap<std::set<Slot>> downstreams_;
};

}  // namespace sched::runtime
