// The jobs that are `after` others: looks up their upstreams, finds cycles, and gives each follower its due times.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "calls.hpp"
#include "job_names.hpp"
#include "sched/plan/plan.hpp"

namespace sched::plan {

class ChainLinker {
 public:
  /// The schedule and the task of the job at a position. The schedule is null for a follower, and if it has a fault.
  using SpecOf = std::function<JobSpec(std::uint32_t)>;

  ChainLinker(Texts& texts, Jobs& jobs, const Definitions& outer, Instant now)
      : texts_{texts}, jobs_{jobs}, outer_{outer}, now_{now} {}

  /// For the job at `position`, which has upstreams.
  void note(std::uint32_t position, const ast::Job& job, std::uint32_t base);
  /// Keeps the uses of a job whose statement has an error from being errors too.
  void stand_in_for(std::string name) { faulty_.emplace(std::move(name), true); }
  /// Once every job has its name, schedule and task.
  void link(const JobNames& names, SpecOf spec_of);
  [[nodiscard]] bool has_upstreams(std::uint32_t position) const;
  /// After `link`: reports the needs of a job that neither its upstreams' results nor its presets meet.
  void check(std::uint32_t position, ParamNeeds needs, const ast::Action& action, Diagnostics& faults);
  /// Gives each job that has upstreams its spec. There must be no error.
  void apply();

  /// Adds a hint to each error about a set that has the name of a job.
  void explain_unknown_sets(const JobNames& names);

 private:
  struct Node;
  struct Edge {
    std::string name;
    Span place;
    Node* upstream = nullptr;  ///< Null if there is no such job.
  };
  struct Node {
    std::string name;
    std::optional<std::uint32_t> position;  ///< Nothing for a job of an earlier text.
    std::vector<Edge> edges;
    bool follows = false;
    JobSpec spec;  ///< With no schedule if that has a fault, which has been reported.
    /// For a follower: the top of its chain. Empty otherwise.
    std::string leader;
    enum class State : std::uint8_t { fresh, open, done } state = State::fresh;
    std::size_t depth = 0;  ///< While it is open: its place on the path.
    std::optional<NameMap<bool>> results;

    [[nodiscard]] const std::string& top() const { return leader.empty() ? name : leader; }
  };
  /// An open node, and how many of its edges have been taken.
  struct Visit {
    Node* node;
    std::size_t taken = 0;
  };

  [[nodiscard]] Node* find(const std::string& name, const JobNames& names);
  void walk_from(Node& start, const JobNames& names);
  void report_unknown(const Edge& edge);
  void report_cycle(const std::vector<Visit>& path, std::size_t first);
  void finish(Node& node);
  /// False, with a report, if the follower can have no due times.
  [[nodiscard]] bool check_due_times(const Node& follower);
  [[nodiscard]] bool same_due_times(const Node& one, const Node& other);
  [[nodiscard]] std::shared_ptr<const Schedule> bare(const std::shared_ptr<const Schedule>& schedule);

  Texts& texts_;
  Jobs& jobs_;
  const Definitions& outer_;
  Instant now_;
  SpecOf spec_of_;
  std::deque<Node> nodes_;
  boost::unordered_flat_map<std::uint32_t, Node*> own_nodes_;
  NameMap<Node*> outer_nodes_;
  NameMap<bool> faulty_;
  std::map<const Schedule*, std::shared_ptr<const Schedule>> without_presets_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, bool> alike_;  ///< By fingerprints.
};

}  // namespace sched::plan
