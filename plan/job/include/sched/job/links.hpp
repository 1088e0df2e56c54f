// What ties a job to the rest of its plan: the jobs that it waits for, and the pools that it uses.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sched {

struct Pool {
  std::string name;  ///< As its `pool` line spells it.
  std::uint32_t size = 1;
  bool operator==(const Pool&) const = default;
};

struct Links {
  /// The jobs that it is `after`: distinct, in the order written, and spelled as their own names are.
  std::vector<std::string> upstreams;
  /// Empty if it has a schedule of its own. Otherwise the job at the top of its chain, whose due times it has: its
  /// schedule is the leader's without presets, and its jitter is the leader's, with the leader's seed.
  std::string leader;
  /// Distinct, and sorted by name, whatever the letter case.
  std::vector<Pool> pools;

  [[nodiscard]] bool follows() const { return !leader.empty(); }
  /// `after extract` or `after [transform prices]`. Empty with no upstreams.
  [[nodiscard]] std::string after_text() const;
  /// What the job says before `do`, if `schedule` is how its due times are spelled.
  [[nodiscard]] std::string head_text(const std::string& schedule) const;
  /// `api (1), db (2)`
  [[nodiscard]] std::string pools_text() const;
  bool operator==(const Links&) const = default;
};
inline const Links no_links;

}  // namespace sched
