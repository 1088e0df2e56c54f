// Keeps the names of a plan's jobs distinct, and makes up those that are missing.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <vector>

#include "sched/job/job.hpp"

namespace sched::plan {

/// For a list that is complete, so that its table is made once and no larger than it need be.
class JobNames {
 public:
  /// The positions of a job, and of an earlier one of the same name.
  struct Clash {
    std::size_t again;
    std::size_t first;
  };

  explicit JobNames(Jobs& jobs);

  /// Claims the names that the plan gives. Call it first, so that no made-up name takes one.
  [[nodiscard]] std::vector<Clash> claim_given();
  /// Names the job at `position` after `tokens`, the hash of its statement. Call it in the jobs' order.
  void make_up(std::size_t position, std::uint64_t tokens);

 private:
  /// Hashes and compares positions by the names of their jobs.
  struct ByName {
    const Jobs* jobs;
    std::size_t operator()(std::uint32_t at) const { return hash_name((*jobs)[at].name); }
    bool operator()(std::uint32_t a, std::uint32_t b) const { return same_name((*jobs)[a].name, (*jobs)[b].name); }
  };

  /// The position of the job that holds this one's name from now on.
  std::size_t claim(std::size_t position);

  Jobs& jobs_;
  boost::unordered_flat_set<std::uint32_t, ByName, ByName> claimed_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> copies_;  ///< How many jobs have had each statement.
};

}  // namespace sched::plan
