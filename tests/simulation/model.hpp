// What a history of loads and triggers must leave behind, worked out with no help from the scheduler.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "simulation/cluster.hpp"

namespace sched::testing {

/// A job as one version of the plan has it.
struct ModelJob {
  Duration period{};  ///< Counted from midnight. A job with none runs once, `delay` after its first load.
  Duration delay{};
  bool jittered = false;  ///< Its period never changes, and each due time is somewhere in the period that it opens.
  std::vector<std::string> upstreams;  ///< They never change.
  bool follows = false;                ///< It has no schedule of its own, and the period of `Model::leader`.
};

[[nodiscard]] std::string complaint(const std::string& job, Instant at, std::string_view what);

class Model {
 public:
  /// The one job of a pipeline that has no upstream, and the one that is rerun.
  static constexpr const char* leader = "top";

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

  // pipeline_model.cpp
  /// The due time of the upstream's run that a run due at `due` waits for.
  [[nodiscard]] std::optional<Instant> paired(const std::string& upstream, Instant due) const;
  [[nodiscard]] std::optional<std::string> check_start(const Cluster& cluster, const Cluster::Start& start) const;
  [[nodiscard]] std::optional<std::string> check_skip(const Cluster& cluster, const runtime::RunRecord& record) const;
  [[nodiscard]] std::optional<std::string> check_carried(const Cluster& cluster, const std::string& job) const;
  [[nodiscard]] std::optional<std::string> check_pipeline(const Cluster& cluster) const;

  std::map<std::string, Life> lives_;
  std::map<std::pair<std::string, Instant>, bool> triggers_;  ///< Whether each was acknowledged.
};

}  // namespace sched::testing
