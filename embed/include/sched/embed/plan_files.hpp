// A plan that lives in files, and is loaded again whenever they are saved.
#pragma once

#include <memory>
#include <vector>

#include "sched/embed/scheduler.hpp"

namespace sched::embed {

/// All is checked first and then swapped. A file that is still being written is waited for. On an error, or a file
/// that is empty or missing, the old plan stays, and the scheduler's log and `refused_reload` say why.
class PlanFiles {
 public:
  explicit PlanFiles(std::vector<plan::Input> inputs);
  ~PlanFiles();

  /// Reads and checks the plan for the first time.
  [[nodiscard]] plan::Plan read(const plan::Settings& settings);
  /// From here on saves reach `scheduler`, which must outlive this object; also one made since `read`.
  void watch(Scheduler& scheduler);
  /// Reloads, whether or not a file has changed, on the watch's thread.
  void reload();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sched::embed
