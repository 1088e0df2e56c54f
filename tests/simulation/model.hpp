// What a history of loads and triggers must leave behind, worked out with no help from the scheduler.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "simulation/cluster.hpp"

namespace sched::testing {

/// A job as one version of the plan has it.
struct ModelJob {
  Duration period{};  ///< Counted from midnight. A job with none runs once, `delay` after its first load.
  Duration delay{};
  bool jittered = false;  ///< Its period never changes, and each due time is somewhere in the period that it opens.
};

class Model {
 public:
  void loaded(Instant at, const std::map<std::string, ModelJob>& plan);
  void triggered(const std::string& job, Instant at, bool acknowledged) { triggers_[{job, at}] = acknowledged; }

  /// The first broken promise among the occurrences up to `until`, or nothing.
  [[nodiscard]] std::optional<std::string> check(const Cluster& cluster, Instant until) const;

 private:
  struct Life {
    std::vector<std::pair<Instant, ModelJob>> versions;
    std::optional<Instant> removed;
  };

  [[nodiscard]] static std::vector<Instant> occurrences(const Life& life, Instant until);

  std::map<std::string, Life> lives_;
  std::map<std::pair<std::string, Instant>, bool> triggers_;  ///< Whether each was acknowledged.
};

}  // namespace sched::testing
